// Outgoing requests. Every usual client stands on undici, as `fetch` does, or on node:http.
const { subscribe } = require('node:diagnostics_channel');
const http = require('node:http');
const https = require('node:https');
const { syncBuiltinESMExports } = require('node:module');
const { isIPv6 } = require('node:net');
const { guarded } = require('./events.cjs');
const { beginHttp } = require('./record.cjs');
const { wrap } = require('./wrap.cjs');

function watchUndici() {
  /** @type {WeakMap<object, import('./record.cjs').End | undefined>} */
  const ends = new WeakMap();
  /**
   * @param {string} event
   * @param {(request: any) => void} action
   */
  const on = (event, action) =>
    subscribe(`undici:request:${event}`, (/** @type {any} */ message) => guarded(() => action(message.request)));
  on('create', (request) => {
    // The tunnel to a proxy, and a WebSocket, are no calls that end.
    if (request.method === 'CONNECT' || request.upgrade) return;
    ends.set(request, beginHttp(request.method, new URL(request.origin).origin, request.path));
  });
  on('trailers', (request) => ends.get(request)?.());
  on('error', (request) => ends.get(request)?.(true));
}

/**
 * @param {import('node:http').ClientRequest} request
 * @param {any[]} args A URL, options, or both. The request does not keep its port.
 */
function followRequest(request, [first, second]) {
  const { method, protocol, host, path } = request;
  if (method === 'CONNECT') return;
  const port = second?.port || (typeof first === 'string' ? new URL(first) : first)?.port;
  const end = beginHttp(method, `${protocol}//${isIPv6(host) ? `[${host}]` : host}${port ? `:${port}` : ''}`, path);
  if (!end) return;
  wrap(request, 'emit', (emit, self, args) => {
    if (['error', 'upgrade', 'close'].includes(args[0])) end(args[0] === 'error');
    // The body has arrived when null is pushed, whether or not the service reads it.
    if (args[0] === 'response') guarded(() => wrap(args[1], 'push', endAtLastPush));
    return Reflect.apply(emit, self, args);
  });
  /** @type {Parameters<typeof wrap>[2]} */
  const endAtLastPush = (push, response, args) => {
    if (args[0] === null) end();
    return Reflect.apply(push, response, args);
  };
}

function watchHttpClients() {
  watchUndici();
  for (const client of [http, https]) {
    for (const name of ['request', 'get']) {
      wrap(client, name, (original, self, args) => {
        const request = Reflect.apply(original, self, args);
        guarded(() => followRequest(request, args));
        return request;
      });
    }
  }
  syncBuiltinESMExports();
}

module.exports = { watchHttpClients };
