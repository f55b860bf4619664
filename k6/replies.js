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

/**
 * @param {string} name
 * @param {(result: never, startMs: number) => unknown} watch
 */
function watchCalls(name, watch) {
  const send = Reflect.get(http, name);
  Reflect.set(http, name, (/** @type {unknown[]} */ ...args) => {
    const startMs = nowMs();
    return watch(/** @type {never} */ (send(...args)), startMs);
  });
}

/**
 * @param {import('k6/http').Response} response
 * @param {number} startMs
 */
function noteOne(response, startMs) {
  noteIfResent(response, startMs);
  return note(response);
}

for (const name of ['get', 'head', 'post', 'put', 'patch', 'del', 'options', 'request']) watchCalls(name, noteOne);
watchCalls('asyncRequest', (/** @type {Promise<import('k6/http').Response>} */ pending, startMs) =>
  pending.then((response) => noteOne(response, startMs)),
);
watchCalls(
  'batch',
  (responses) => (Object.values(responses).forEach((each) => note(/** @type {never} */ (each))), responses),
);
