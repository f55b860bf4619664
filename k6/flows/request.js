// What a step sends, and where a redirect leads.
import { baseUrl } from './input.js';
import { fill, fillBody } from './values.js';

/** @typedef {import('../../tools/scenario/flows/journeys.js').Step} Step */
/** @typedef {{ method: string, url: string, headers: Record<string, string>, body: string | ArrayBuffer | null, hops: number }} Request */

const MOST_REDIRECTS = 10;
const LOCATION = /^(?:([a-z][\w+.-]*):)?(?:\/\/([^/?#]*))?([^?#]*)(\?[^#]*)?/i;
const NOT_OF_A_URL = /%(?![\da-f]{2})|[^\w%!$&'()*+,./:;=?@~-]/giu;

/**
 * @param {Step} step
 * @param {import('./values.js').Known} user
 * @returns {Request}
 */
export const requestFor = ({ method, server, path, headers, body }, user) => ({
  method,
  url: (server ? fill(server, user) : baseUrl) + fill(path, user),
  headers: Object.fromEntries(headers.map(([name, value]) => [name, fill(value, user).trim()])),
  body: body && fillBody(body, user),
  hops: 0,
});

/** @param {string} url */
function split(url) {
  const [, scheme, host, path = '', query = ''] = LOCATION.exec(url) ?? [];
  return { scheme, host, path, query };
}

/** @param {{ scheme?: string | undefined, host?: string | undefined }} url */
const origin = ({ scheme, host }) =>
  `${scheme}://${host}`.toLowerCase().replace(/^(http:.*):80$|^(https:.*):443$/, '$1$2');

/**
 * By RFC 3986.
 * @param {string} location
 * @param {string} base
 */
function resolve(location, base) {
  const [to, from] = [split(location), split(base)];
  const isWhole = to.host !== undefined || to.path.startsWith('/');
  const path = isWhole ? to.path : to.path ? from.path.replace(/[^/]*$/, '') + to.path : from.path;
  /** @type {string[]} */
  const segments = [];
  for (const segment of path
    .replace(/\/\.\.?$/, '$&/')
    .replace(/^\//, '')
    .split('/')) {
    if (segment === '..') segments.pop();
    else if (segment !== '.') segments.push(segment);
  }
  const query = to.query || (isWhole || to.path ? '' : from.query);
  const host = to.host ?? (to.scheme ? '' : from.host);
  return { server: origin({ scheme: to.scheme ?? from.scheme, host }), rest: `/${segments.join('/')}${query}` };
}

/**
 * The request that follows a redirect, as a browser makes it; or why none does.
 * @param {Request} request
 * @param {import('./reply.js').Response} response
 * @returns {Request | string}
 */
export function redirected({ method, url, headers, body, hops }, { status, headers: { Location } }) {
  if (!Location) return `HTTP ${status}, marked as failed`;
  const { server, rest } = resolve(Location, url);
  const stays = server === origin(split(url));
  if (!stays && server !== origin(split(baseUrl))) return `HTTP ${status} to another server`;
  if (hops === MOST_REDIRECTS) return `more than ${MOST_REDIRECTS} redirects`;
  const becomesGet = status === 303 ? method !== 'HEAD' : status < 303 && method === 'POST';
  // A login's own server may lead on to the target, which gets none of the secrets that were for that server.
  const kept = Object.entries(headers).filter(([name]) => (/^content-/i.test(name) ? !becomesGet : stays));
  return {
    method: becomesGet ? 'GET' : method,
    url: server + rest.replace(NOT_OF_A_URL, encodeURIComponent),
    headers: Object.fromEntries(kept),
    body: becomesGet ? null : body,
    hops: hops + 1,
  };
}
