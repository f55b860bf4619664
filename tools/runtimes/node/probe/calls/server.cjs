// The requests that the service gets, over HTTP, HTTPS, or HTTP/2 with the 'request' event.
const { Server } = require('node:net');
const { runInContext } = require('./context.cjs');
const { begin, guarded } = require('./events.cjs');
const { endOnEvents, wrap } = require('./wrap.cjs');

/** A timer or a socket that a request left behind does not work for that request for ever. */
const AFTER_REPLY_MS = 1000;

/** @param {import('./context.cjs').Request} request */
const expire = (request) => (request.traces = null);

/** @type {WeakSet<object>} A server may hand a request on to another. */
const seen = new WeakSet();

/**
 * @param {import('node:http').IncomingMessage} incoming
 * @param {import('node:http').ServerResponse} response
 */
function beginRequest(incoming, response) {
  const { headers, method, url = '' } = incoming;
  const route = `${method} ${url.replace(/[?#].*/s, '')}`;
  const { id, end } = begin('request', { label: headers['loadlab-label'] ?? null, route });
  /** @type {import('./context.cjs').Request} */
  const request = { id, traces: new WeakMap() };
  const context = { request };
  const finish = () => {
    end();
    runInContext(undefined, setTimeout, null, [expire, AFTER_REPLY_MS, request]).unref();
  };
  endOnEvents(finish, response, ['finish', 'close'], context);
  // The body arrives in the context of the connection.
  wrap(incoming, 'emit', (emit, self, args) => runInContext(context, emit, self, args));
  return context;
}

/** @param {() => void} onRequest */
function watchRequests(onRequest) {
  wrap(Server.prototype, 'emit', (emit, server, args) => {
    const [event, incoming, response] = args;
    if (event !== 'request' || !incoming?.headers || !response?.emit || seen.has(incoming)) {
      return Reflect.apply(emit, server, args);
    }
    seen.add(incoming);
    guarded(onRequest);
    const context = guarded(() => beginRequest(incoming, response));
    return runInContext(context, emit, server, args);
  });
}

module.exports = { watchRequests };
