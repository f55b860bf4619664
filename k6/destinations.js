// loadlab runs a user's own script after this one. k6 records no address for a request that has a name, so this adds it
// wherever it is not the target's.
import execution from 'k6/execution';
import http from 'k6/http';

const target = __ENV.BASE_URL;

/**
 * @param {unknown} request An address, one that `http.url` made, or an entry of a batch.
 * @returns {string}
 */
function addressOf(request) {
  if (typeof request !== 'object' || request === null) return String(request).split(/[?#]/)[0] ?? '';
  return addressOf(Array.isArray(request) ? request[1] : Reflect.get(request, 'url'));
}

/**
 * @param {string} name
 * @param {(args: unknown[]) => unknown[]} requestsIn
 */
function watchCalls(name, requestsIn) {
  const send = Reflect.get(http, name);
  Reflect.set(http, name, (/** @type {unknown[]} */ ...args) => {
    const addresses = requestsIn(args).map(addressOf);
    // The requests of a batch share their metadata.
    if (addresses.some((address) => `${address}/`.startsWith(`${target}/`))) return send(...args);
    const { metadata } = execution.vu.metrics;
    metadata.loadlab_url = addresses[0] ?? '';
    try {
      return send(...args);
    } finally {
      delete metadata.loadlab_url;
    }
  });
}

if (target) {
  for (const name of ['get', 'head', 'post', 'put', 'patch', 'del', 'options']) watchCalls(name, ([url]) => [url]);
  for (const name of ['request', 'asyncRequest']) watchCalls(name, ([, url]) => [url]);
  watchCalls('batch', ([requests]) => Object.values(Object(requests)));
}
