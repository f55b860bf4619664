// In the extra run, loadlab runs a user's own script after this one, which has each request tell the probe its label.
import http from 'k6/http';

const LONGEST_LABEL = 300;
const target = __ENV.BASE_URL;

/**
 * @param {unknown} url Text, or what `http.url` made.
 * @param {{ headers?: object, tags?: { name?: unknown } } | null | undefined} params
 */
function withLabel(url, params) {
  const address = String(Object(url).url ?? url);
  const origin = /^\w+:\/\/[^/]*/.exec(target ?? '')?.[0];
  if (origin && !`${address}/`.startsWith(`${origin}/`)) return params;
  const label = String(params?.tags?.name ?? Object(url).name ?? address).replace(origin ?? '', '');
  const header = encodeURIComponent([...label].slice(0, LONGEST_LABEL).join(''));
  return { ...params, headers: { ...params?.headers, 'Loadlab-Label': header } };
}

/**
 * @param {unknown[]} args
 * @param {number} urlAt
 * @param {number} paramsAt
 */
function labelled(args, urlAt, paramsAt) {
  const params = withLabel(args[urlAt], /** @type {never} */ (args[paramsAt]));
  return [...Array.from({ length: paramsAt }, (_, at) => args[at] ?? null), params];
}

/**
 * @param {string} name
 * @param {(args: never[]) => unknown[]} change
 */
function changeCalls(name, change) {
  const send = Reflect.get(http, name);
  Reflect.set(http, name, (/** @type {never[]} */ ...args) => send(...change(args)));
}

/** @param {unknown} request */
function labelledInBatch(request) {
  if (Array.isArray(request)) return labelled(request, 1, 3);
  if (typeof request === 'string') return labelled(['GET', request], 1, 3);
  const given = Object(request);
  return { ...given, params: withLabel(given.url, given.params) };
}

if (__ENV.LOADLAB_LABELS) {
  for (const name of ['get', 'head']) changeCalls(name, (args) => labelled(args, 0, 1));
  for (const name of ['post', 'put', 'patch', 'del', 'options']) changeCalls(name, (args) => labelled(args, 0, 2));
  for (const name of ['request', 'asyncRequest']) changeCalls(name, (args) => labelled(args, 1, 3));
  changeCalls('batch', (args) => {
    const requests = Object(args[0]);
    const entries = Object.entries(requests).map(([key, request]) => [key, labelledInBatch(request)]);
    return [Array.isArray(requests) ? entries.map(([, request]) => request) : Object.fromEntries(entries)];
  });
}
