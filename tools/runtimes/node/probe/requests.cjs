// When the handling of each route began, in shared memory. A sample that was taken inside Node's call of a handler
// belongs to the request that began last.
const { subscribe } = require('node:diagnostics_channel');

const MOST_ROUTES = 200;
const ENTRIES = 32_768;
const UNKNOWN = -1;
/** Any other part of a path may be an id, a token or an address. */
const WORD = /^([a-z][a-z._-]{0,29}\d?)?$/i;

const clock = process.hrtime.bigint;
const nowMicroseconds = () => Number(clock() / 1000n);

/** @typedef {{ count: Int32Array, times: Float64Array, routes: Int16Array }} RequestLog A ring. */

/** @returns {RequestLog} */
const newRequestLog = () => ({
  count: new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT)),
  times: new Float64Array(new SharedArrayBuffer(ENTRIES * Float64Array.BYTES_PER_ELEMENT)),
  routes: new Int16Array(new SharedArrayBuffer(ENTRIES * Int16Array.BYTES_PER_ELEMENT)),
});

/** @param {import('node:http').IncomingMessage} request */
function routeOf({ method, url = '' }) {
  const segments = url.replace(/[?#].*/s, '').split('/');
  return `${method} ${segments.map((segment) => (WORD.test(segment) ? segment : ':id')).join('/')}`;
}

/**
 * @param {RequestLog} log
 * @param {(route: string) => void} onNewRoute Routes are numbered in this order.
 */
function logRequests({ count, times, routes }, onNewRoute) {
  /** @type {Map<string, number>} */
  const ids = new Map();
  let last = UNKNOWN;
  subscribe('http.server.request.start', (message) => {
    const { request } = /** @type {{ request?: import('node:http').IncomingMessage }} */ (message ?? {});
    if (typeof request?.url !== 'string') return;
    const route = routeOf(request);
    if (!ids.has(route) && ids.size < MOST_ROUTES) {
      ids.set(route, ids.size);
      onNewRoute(route);
    }
    const id = ids.get(route) ?? UNKNOWN;
    if (id === last) return;
    const at = Atomics.load(count, 0) & (ENTRIES - 1);
    times[at] = nowMicroseconds();
    routes[at] = last = id;
    Atomics.add(count, 0, 1);
  });
}

/**
 * The number of the route that had begun last at this time, if the ring still has it.
 * @param {RequestLog} log
 * @param {number} microseconds
 */
function routeAt({ count, times, routes }, microseconds) {
  const end = Atomics.load(count, 0);
  // The older half may be overwritten during the search.
  const oldest = end - ENTRIES / 2;
  let [low, high] = [oldest, end];
  while (low < high) {
    const middle = Math.floor((low + high) / 2);
    if (Number(times[middle & (ENTRIES - 1)]) <= microseconds) low = middle + 1;
    else high = middle;
  }
  const at = (low - 1) & (ENTRIES - 1);
  return low > oldest && times[at] ? Number(routes[at]) : UNKNOWN;
}

module.exports = { logRequests, newRequestLog, nowMicroseconds, routeAt };
