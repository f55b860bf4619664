// An open load: requests arrive at a planned rate, however slowly the server answers.
// On its own:  k6 run -o json=result.json -e APIPATH=Registration/ThreadSleep k6/spike.js
import encoding from 'k6/encoding';
import execution from 'k6/execution';
import http from 'k6/http';
import { Trend } from 'k6/metrics';

// Requests a second. Each stage ramps to its target from where the one before ended, the first from zero.
// loadlab also derives JMeter's schedule from these.
const STAGES = [
  { duration: '20s', target: 600 },
  { duration: '10s', target: 0 },
];

// Memory that is never used, so that k6 collects garbage less often. loadlab gives its size.
if (__VU === 1) Object.assign(globalThis, { loadlabBallast: new ArrayBuffer(Number(__ENV.LOADLAB_BALLAST ?? 0)) });

export const timeoutSeconds = Number(__ENV.TIMEOUT_SECONDS ?? 60);
// Longer than the time-out, or k6 would abandon the slowest requests and record nothing of them.
export const gracefulStop = `${timeoutSeconds + 5}s`;

const stages = __ENV.STAGES ? __ENV.STAGES.split(',').map(parseStage) : STAGES;
const peakRate = Math.max(1, ...stages.map((stage) => stage.target));
// Each waiting request holds a VU, and k6 drops arrivals while it makes more. These cover seven seconds of the peak.
const vus = Number(__ENV.VUS ?? Math.min(peakRate * 7, 10000));

/** @type {import('k6/options').Options} */
export const options = {
  discardResponseBodies: true,
  scenarios: {
    load: {
      executor: 'ramping-arrival-rate',
      startRate: 0,
      stages,
      preAllocatedVUs: vus,
      maxVUs: __ENV.VUS ? vus : vus * 3,
      gracefulStop,
    },
  },
};

export default requestSender('POST', 'Registration/TaskDelay', '{"LotteryUid":"lottery-1"}');

/**
 * Makes the function that sends one request. The environment, which loadlab sets from the scenario, overrides the
 * defaults given here.
 * @param {string} method
 * @param {string} path
 * @param {string} [body]
 */
export function requestSender(method, path, body = '') {
  const given = __ENV.BODY_FILE ? open(__ENV.BODY_FILE) : __ENV.BODY;
  const request = { method: __ENV.METHOD ?? method, path: __ENV.APIPATH ?? path, body: given ?? body };
  const url = `${__ENV.BASE_URL ?? 'http://127.0.0.1:5080'}/${request.path.replace(/^\//, '')}`;
  /** @type {number[]} */
  const okStatuses = JSON.parse(__ENV.OK_STATUSES ?? '[]');
  const params = {
    headers: JSON.parse(__ENV.HEADERS ?? (request.body ? '{"Content-Type":"application/json"}' : '{}')),
    timeout: `${timeoutSeconds}s`,
    // A redirect could take the load to another host. Nor is it a success: a quick 302 to a login page would flatter.
    redirects: 0,
    responseCallback: http.expectedStatuses({ min: 200, max: 299 }, ...okStatuses),
    responseType: /** @type {'text' | 'none'} */ (__ENV.LOADLAB_NOTES ? 'text' : 'none'),
    tags: { name: __ENV.LABEL ?? `${request.method} ${request.path.split('?')[0]}` },
  };
  return () => {
    const startMs = nowMs();
    const response = http.request(request.method, url, request.body || null, params);
    noteIfResent(response, startMs);
    const { status } = response;
    if (__ENV.LOADLAB_NOTES && status >= 300 && !okStatuses.includes(status)) noteFailure(params.tags.name, response);
    if (status >= 200 && (status < 300 || okStatuses.includes(status))) noteSize(response, request.method, params.tags);
  };
}

// k6 sends a GET again that the server dropped, and records one success. A point of this metric names it by its latency.
const resent = new Trend('loadlab_resent', true);
/** @type {typeof execution.instance | undefined} */
let instance;

/** Finer than Date.now(). It stands at 0 during set-up. */
const nowMs = () => (instance ??= execution.instance).currentTestRunDuration;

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

// k6 does not record how large a reply is. A point of this metric does, for a sample of the successful ones.
const replyBytes = new Trend('loadlab_reply_bytes');
let successes = 0;

/**
 * Takes every 13th of all VUs together, and the first of the first VUs.
 * @param {import('k6/http').Response} response
 * @param {string} method
 * @param {{ name: string }} tags
 */
function noteSize(response, method, tags) {
  const count = successes++;
  if (!__ENV.LOADLAB_NOTES || ((count + __VU) % 13 > 0 && (count > 0 || __VU > 13))) return;
  const body = /** @type {string | null} */ (response.body);
  // A text's length is not in bytes, and its base64 has four characters for three.
  replyBytes.add(Math.floor(0.75 * encoding.b64encode(body ?? '', 'rawstd').length), { ...tags, method });
}

const noted = new Set();

/**
 * Hands loadlab the first reply with each status that fails.
 * @param {string} label
 * @param {import('k6/http').Response} response
 */
function noteFailure(label, { status, body }) {
  if (noted.has(status)) return;
  noted.add(status);
  const cause = `HTTP ${status}${status < 400 ? ', marked as failed' : ''}`;
  const note = { label, cause, reply: { status, body: String(body ?? '').slice(0, 8000) } };
  console.log(`loadlab-failure:${encoding.b64encode(JSON.stringify(note))}`);
}

/** @param {string} text such as "20s:600" */
function parseStage(text) {
  const [duration = '', target] = text.trim().split(':');
  return { duration, target: Number(target) };
}
