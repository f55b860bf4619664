// An ordinary site: tokens that expire, escaped hidden fields, jobs to poll and redirects. It keeps what it saw.
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import http from 'node:http';
import https from 'node:https';
import { text } from 'node:stream/consumers';
import { setTimeout } from 'node:timers/promises';
import { drips } from './trouble-server.js';

export const ITEMS = [11, 12, 13, 14];

/** With TLS options it speaks HTTPS. `tokens` has when each was issued, and can be shared with another server. */
export async function siteServer(t, { tls, tokens = new Map(), host = '127.0.0.1' } = {}) {
  const received = [];
  const looks = [];
  function issue() {
    const token = `${randomBytes(9).toString('hex')}+é/&=`;
    tokens.set(token, Date.now());
    return token;
  }
  const redirect = ({ query }) => [
    Number(query.get('status') ?? 302),
    '',
    { Location: query.get('to') ?? '/here', ...(query.has('set') && { 'Set-Cookie': `${query.get('set')}; Path=/` }) },
  ];
  const setCookies = ({ query }) => [200, {}, { 'Set-Cookie': JSON.parse(query.get('cookies')) }];
  const routes = {
    '/token': () => [200, { token: issue() }, { 'Set-Cookie': `session=${randomBytes(6).toString('hex')}` }],
    '/me': ({ body }) => [tokens.has(JSON.parse(body).token) ? 200 : 401, {}],
    '/csrf-cookie': () => [200, {}, { 'Set-Cookie': `XSRF-TOKEN=${encodeURIComponent(issue())}; Path=/elsewhere` }],
    '/form': () => {
      const escaped = issue()
        .replace('&', '&amp;')
        .replace('+', '&#x2B;')
        .replace('é', '&eacute;')
        .replace('/', '&#47;');
      return [200, `<input name="state" value="${escaped}"><a href="/?a=1&copy=2&amp;b=%2B+%zz">`];
    },
    '/items': () => [
      200,
      { items: ITEMS.map((id) => ({ id, name: `item ${id}` })), shelves: [[], [{}, { id: 7 }], [{ id: null }]] },
    ],
    '/jobs': () => [202, { id: looks.push(0) - 1 }],
    '/job': ({ query }) => [200, { state: ++looks[query.get('id')] >= 3 ? 'done' : 'running' }],
    '/set': setCookies,
    '/shop/set': setCookies,
    // These serve the trial at once, and nobody after it.
    '/stuck': ({ query }) => [seen('/stuck').length === 1 || ++looks[query.get('id')] >= 3 ? 200 : 202, {}],
    async '/late'({ query }) {
      if (seen('/late').length > 1 && ++looks[query.get('id')] === 1) return [202, {}];
      return setTimeout(seen('/late').length > 1 ? 1600 : 0, [200, {}]);
    },
    '/away': (request) => (seen('/away').length > 1 ? redirect(request) : [200, {}]),
    '/loop': () => (seen('/loop').length > 1 ? [302, '', { Location: '?again' }] : [200, {}]),
    '/shop/cart/moved': redirect,
    '/moved': redirect,
  };
  const seen = (wanted) => received.filter(({ path }) => path === wanted);
  async function respond(incoming, response) {
    const { method, url, headers, socket } = incoming;
    const { pathname: path, searchParams: query } = new URL(`http://localhost${url}`);
    const client = socket.getPeerCertificate?.().subject?.CN;
    const request = { method, url, path, query, headers, client, body: await text(incoming), timeMs: Date.now() };
    received.push(request);
    const drip = seen(path).length > 1 && drips[path.slice(1)];
    if (drip) return (request.wasAnswered = await drip(socket));
    const [status, body, more] = (await routes[path]?.(request)) ?? [200, { path }];
    response.writeHead(status, more).end(typeof body === 'string' ? body : JSON.stringify(body));
  }
  const server = tls ? https.createServer(tls, respond) : http.createServer(respond);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.after(() => server.close().closeAllConnections());
  return { url: `${tls ? 'https' : 'http'}://${host}:${server.address().port}`, received, seen, tokens };
}
