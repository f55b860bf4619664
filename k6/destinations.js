// loadlab runs a user's own script after this one. k6 records no address for a request that has a name, so this adds the
// server wherever it is not the target. The path and any password stay out, as the name was there to hide them.
import execution from 'k6/execution';
import http from 'k6/http';

const target = __ENV.BASE_URL;

/** @param {unknown} url Text, or what `http.url` made. */
function otherServerOf(url) {
  const address = String(Object(url).url ?? url).split(/[?#]/)[0];
  if (`${address}/`.startsWith(`${target}/`)) return undefined;
  const [, scheme, host] = /^(\w+:\/\/)(?:[^/]*@)?([^/]*)(.*)/.exec(address ?? '') ?? [];
  return host ? `${scheme}${host}/` : undefined;
}

/**
 * @param {string} name
 * @param {number} urlAt
 */
function watchCalls(name, urlAt) {
  const send = Reflect.get(http, name);
  Reflect.set(http, name, (/** @type {unknown[]} */ ...args) => {
    const server = otherServerOf(args[urlAt]);
    if (!server) return send(...args);
    const { metadata } = execution.vu.metrics;
    metadata.loadlab_url = server;
    try {
      return send(...args);
    } finally {
      delete metadata.loadlab_url;
    }
  });
}

/**
 * The requests of a batch share their metadata, so here it is a tag.
 * @param {unknown} request
 */
function tagged(request) {
  const given = Object(request);
  const [url, params] = Array.isArray(given) ? [given[1], given[3]] : [given.url, given.params];
  const server = params?.tags?.name && otherServerOf(url);
  if (!server) return request;
  const more = { ...params, tags: { ...params.tags, loadlab_url: server } };
  return Array.isArray(given) ? [...given.slice(0, 3), more] : { ...given, params: more };
}

if (target) {
  for (const name of ['get', 'head', 'post', 'put', 'patch', 'del', 'options']) watchCalls(name, 0);
  for (const name of ['request', 'asyncRequest']) watchCalls(name, 1);
  const batch = Reflect.get(http, 'batch');
  Reflect.set(http, 'batch', (/** @type {never} */ requests) => {
    const entries = Object.entries(requests).map(([key, request]) => [key, tagged(request)]);
    return batch(Array.isArray(requests) ? entries.map(([, request]) => request) : Object.fromEntries(entries));
  });
}
