// loadlab runs a user's own script after this one, which hands over the first reply with each status that fails.
import encoding from 'k6/encoding';
import execution from 'k6/execution';
import http from 'k6/http';
import { Trend } from 'k6/metrics';

// Memory that is never used, so that k6 collects garbage less often. loadlab gives its size.
if (__VU === 1) Object.assign(globalThis, { loadlabBallast: new ArrayBuffer(Number(__ENV.LOADLAB_BALLAST ?? 0)) });

// k6 sends a GET again that the server dropped, and records one success. A point of this metric names it by its latency.
const resent = new Trend('loadlab_resent', true);
/** @type {typeof execution.instance | undefined} */
let instance;

/** Finer than Date.now(). It stands at 0 during set-up, and k6 refuses it in tear-down and in the summary. */
const nowMs = () => (__VU === 0 ? 0 : (instance ??= execution.instance).currentTestRunDuration);

/**
 * The second connection's time is counted twice, so the timings add up to more than the time that has passed.
 * @param {import('k6/http').Response} response
 * @param {number} startMs
 */
function noteIfResent(response, startMs) {
  const passedMs = nowMs() - startMs;
  const { blocked, connecting, sending, duration } = response.timings;
  if (startMs > 0 && connecting === 0 && sending > blocked && duration + blocked > passedMs)
    resent.add(duration + blocked);
}

const noted = new Set();

/** @param {import('k6/http').Response} response */
function note(response) {
  const { status } = response;
  if (status >= 400 && typeof response.body === 'string' && !noted.has(status)) {
    noted.add(status);
    const failure = { label: '', cause: `HTTP ${status}`, reply: { status, body: response.body.slice(0, 8000) } };
    console.log(`loadlab-failure:${encoding.b64encode(JSON.stringify(failure))}`);
  }
  return response;
}

// k6 does not record how large a reply is. A point of this metric does, for a sample of the successful ones.
const replyBytes = new Trend('loadlab_reply_bytes');
/** @type {Map<string, number>} */
const counts = new Map();
const MOST_COUNTED_NAMES = 200;

/**
 * Undefined where the script discards a body whose length the server does not give.
 * @param {import('k6/http').Response} response
 */
function countBytes({ body, headers, status, request }) {
  if (status === 204 || status === 304 || request.method === 'HEAD') return 0;
  if (headers['Content-Length']) return Number(headers['Content-Length']);
  // A text's length is not in bytes, and its base64 has four characters for three.
  return body == null ? undefined : Math.floor(0.75 * encoding.b64encode(body, 'rawstd').length);
}

/**
 * Takes each VU's first reply under a name, and then every 13th. The point is named as k6 names the request.
 * @param {import('k6/http').Response} response
 * @param {unknown} url Text, or what `http.url` made.
 * @param {unknown} params
 */
function noteSize(response, url, params) {
  const { tags } = Object(params);
  const name = tags?.name ?? Object(url).name ?? response.url;
  const key = counts.size < MOST_COUNTED_NAMES || counts.has(name) ? name : '';
  const { status } = response;
  if (__VU === 0 || status < 200 || status >= 400) return;
  const count = counts.get(key) ?? 0;
  counts.set(key, count + 1);
  // k6 takes a password out of a URL, and this point would bring it back.
  if (count % 13 > 0 || /\/\/[^/]*@/.test(name)) return;
  const bytes = countBytes(response);
  if (bytes !== undefined)
    replyBytes.add(bytes, { name, ...execution.vu.metrics.tags, ...tags, method: response.request.method });
}

/**
 * @param {string} name
 * @param {(result: never, startMs: number, args: unknown[]) => unknown} watch
 */
function watchCalls(name, watch) {
  const send = Reflect.get(http, name);
  Reflect.set(http, name, (/** @type {unknown[]} */ ...args) => {
    const startMs = nowMs();
    return watch(/** @type {never} */ (send(...args)), startMs, args);
  });
}

/**
 * @param {number} urlAt
 * @param {number} paramsAt
 * @returns {(response: import('k6/http').Response, startMs: number, args: unknown[]) => unknown}
 */
const noteOne = (urlAt, paramsAt) => (response, startMs, args) => {
  noteIfResent(response, startMs);
  noteSize(response, args[urlAt], args[paramsAt]);
  return note(response);
};

for (const name of ['get', 'head']) watchCalls(name, noteOne(0, 1));
for (const name of ['post', 'put', 'patch', 'del', 'options']) watchCalls(name, noteOne(0, 2));
watchCalls('request', noteOne(1, 3));
watchCalls('asyncRequest', (/** @type {Promise<import('k6/http').Response>} */ pending, startMs, args) =>
  pending.then((response) => noteOne(1, 3)(response, startMs, args)),
);
watchCalls('batch', (responses, _, [requests]) => {
  for (const [key, response] of Object.entries(responses)) {
    const given = Object(Object(requests)[key]);
    const [url, params] = Array.isArray(given) ? [given[1], given[3]] : [given.name ? given : given.url, given.params];
    noteSize(/** @type {never} */ (response), url, params);
    note(/** @type {never} */ (response));
  }
  return responses;
});
