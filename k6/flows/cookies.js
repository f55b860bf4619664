// A user's cookies, by RFC 6265, as in the other engines' interpreters. k6's own jar drops or requotes unusual values.

/** @typedef {{ name: string, value: string, path: string, domain: string, isHostOnly: boolean, isSecure: boolean, endMs: number | null }} Cookie */

/** k6 joins a reply's Set-Cookie headers with commas, which dates and values hold too. */
const BEFORE_NAME = /, (?=[^\s;,=]+=)/;
const URL_PARTS = /^(\w+):\/\/(\[.*?\]|[^/:]*)[^/]*([^?]*)/;

/** @param {string} url */
function partsOf(url) {
  const [, scheme, host = '', path] = URL_PARTS.exec(url) ?? [];
  return { isSecure: scheme === 'https', host: host.toLowerCase(), path: path || '/' };
}

/** @param {string} text */
function nameAndValue(text) {
  const [name = '', ...rest] = text.split('=');
  return /** @type {const} */ ([name.trim(), rest.join('=').trim()]);
}

/**
 * @param {Pick<Cookie, 'domain' | 'isHostOnly'>} cookie
 * @param {string} host
 */
const isFor = ({ domain, isHostOnly }, host) => host === domain || (!isHostOnly && host.endsWith(`.${domain}`));

/** @param {string} value */
export const unquoted = (value) => value.replace(/^"(.*)"$/, '$1');

/**
 * The cookies that a reply sets.
 * @param {import('./reply.js').Response} response
 * @param {string} url
 * @returns {(Cookie & { isForeign: boolean })[]}
 */
export function cookiesIn(response, url) {
  const joined = response.headers['Set-Cookie'];
  if (!joined) return [];
  const wholeValues = Object.values(response.cookies).flatMap((cookies) => cookies.map(({ value }) => value));
  /** @type {string[]} */
  const headers = [];
  for (const piece of joined.split(BEFORE_NAME)) {
    const soFar = nameAndValue(headers.at(-1) ?? '')[1].replace(/^"/, '');
    const continues = headers.length > 0 && wholeValues.some((value) => value.startsWith(`${soFar}, ${piece[0]}`));
    headers.push(continues ? `${headers.pop()}, ${piece}` : piece);
  }
  const { host, path: requested } = partsOf(url);
  return headers.flatMap((header) => {
    const [pair = '', ...rest] = header.split(';');
    const [name, value] = nameAndValue(pair);
    if (!name || !pair.includes('=')) return [];
    const given = new Map(rest.map(nameAndValue).map(([key, text]) => [key.toLowerCase(), text]));
    const [path = '', domain = '', maxAge = '', expires = ''] = ['path', 'domain', 'max-age', 'expires'].map((key) =>
      given.get(key),
    );
    const endMs = /^-?\d+$/.test(maxAge) ? Date.now() + Number(maxAge) * 1000 : Date.parse(expires.replace(/-/g, ' '));
    const scope = { domain: domain.toLowerCase().replace(/^\./, '') || host, isHostOnly: domain === '' };
    return {
      ...scope,
      name,
      value,
      path: path.startsWith('/') ? path : requested.slice(0, requested.lastIndexOf('/')) || '/',
      isSecure: given.has('secure'),
      endMs: Number.isNaN(endMs) ? null : endMs,
      isForeign: !isFor(scope, host),
    };
  });
}

/**
 * Puts cookies into a jar, and gives those whose values are new to it.
 * @param {Cookie[]} jar
 * @param {ReturnType<typeof cookiesIn>} cookies
 */
export function keep(jar, cookies) {
  const fresh = cookies.filter(({ value }) => !jar.some((kept) => kept.value === value));
  for (const { isForeign, ...cookie } of cookies) {
    if (isForeign) continue;
    const index = jar.findIndex(
      ({ name, path, domain }) => name === cookie.name && path === cookie.path && domain === cookie.domain,
    );
    jar[index < 0 ? jar.length : index] = cookie;
  }
  return fresh;
}

/**
 * A request's headers, with the jar's cookies after those of a Cookie header.
 * @param {Record<string, string>} headers
 * @param {Cookie[]} jar
 * @param {string} url
 */
export function withCookies(headers, jar, url) {
  if (jar.length === 0) return headers;
  const to = partsOf(url);
  const pairs = jar
    .filter((cookie) => isFor(cookie, to.host))
    .filter(({ isSecure, endMs }) => (to.isSecure || !isSecure) && (endMs === null || endMs > Date.now()))
    .filter(({ path }) => to.path === path || to.path.startsWith(path.replace(/\/?$/, '/')))
    .sort((one, other) => other.path.length - one.path.length)
    .map(({ name, value }) => `${name}=${value}`);
  if (pairs.length === 0) return headers;
  const name = Object.keys(headers).find((each) => each.toLowerCase() === 'cookie') ?? 'Cookie';
  return { ...headers, [name]: [headers[name], ...pairs].filter(Boolean).join('; ') };
}
