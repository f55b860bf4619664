// Sends one step and judges its reply.
import { check } from 'k6';
import encoding from 'k6/encoding';
import http from 'k6/http';
import { Trend } from 'k6/metrics';
import { cookiesIn, keep, unquoted, withCookies } from './cookies.js';
import { baseUrl, environment, journeys, parameter } from './input.js';
import { failureIn } from './reply.js';
import { noteIfResent, nowMs } from './resent.js';
import { noteSize } from './size.js';
import { fill, fillBody } from './values.js';

/** @typedef {import('../../tools/scenario/flows/journeys.js').Step} Step */
/** @typedef {import('./user.js').User} User */
/** @typedef {import('./reply.js').Response} Response */

// k6 has recorded a request before its body can be judged. A point of this metric names that request by its latency.
const stepFailed = new Trend('loadlab_step_failed', true);
// By these tags loadlab tells a request that is not load.
const SET_UP = { group: '::setup', scenario: 'setup' };
const KEPT_CHARACTERS = 8000;

/** @type {Map<Step, ReturnType<typeof http.expectedStatuses>>} */
const statusJudges = new Map();
const toldOf = new Set();

/**
 * Gives whether it succeeded.
 * @param {Step} step
 * @param {User} user
 * @param {string | null} flow Null for the login.
 */
export async function take(step, user, flow) {
  const url = baseUrl + fill(step.path, user);
  const headers = Object.fromEntries(step.headers.map(([name, value]) => [name, fill(value, user).trim()]));
  const body = step.body && fillBody(step.body, user);
  const tags = { name: step.name, ...(flow === null ? SET_UP : { flow }) };
  const responseCallback = statusJudges.get(step) ?? http.expectedStatuses(...step.okStatuses);
  statusJudges.set(step, responseCallback);

  /** @type {Response | undefined} */
  let response;
  let cause;
  try {
    // Without `throw`, k6 would log the URL of a request that fails, with any token in it.
    const params = { tags, timeout: `${step.timeoutSeconds}s`, redirects: 0, throw: true, responseCallback };
    // An empty jar keeps k6's own out of it.
    const cookies = { headers: withCookies(headers, user.cookies, url), jar: new http.CookieJar() };
    const options = { ...params, ...cookies, responseType: /** @type {const} */ ('text') };
    const startMs = nowMs();
    response = await http.asyncRequest(step.method, url, body, options);
    noteIfResent(response, startMs);
  } catch (error) {
    cause = String(error).replace(/^.*?"https?:\/\/\S+": /, '');
  }
  if (response) {
    const fresh = keep(user.cookies, cookiesIn(response, url));
    cause = judge(step, user, response, tags);
    if (cause === undefined) noteSize(response, step.method, tags);
    if (__ENV.LOADLAB_NOTES) noteSecrets(step, user, fresh);
  }
  if (cause === undefined) return true;

  // Every failed login is told, since each takes a user out of the load.
  if (__ENV.LOADLAB_NOTES && (flow === null || parameter('TRIAL') || !toldOf.has(cause))) {
    if (flow !== null) toldOf.add(cause);
    const sentBody = body instanceof ArrayBuffer ? `(${body.byteLength} bytes)` : (body ?? '');
    const sent = { method: step.method, url, headers, body: sentBody.slice(0, KEPT_CHARACTERS) };
    const reply = response && {
      status: response.status,
      headers: response.headers,
      body: (response.body ?? '').slice(0, KEPT_CHARACTERS),
    };
    const record = {
      label: step.name,
      flow,
      isLogin: flow === null,
      cause,
      sent,
      reply,
      secrets: secretsOf(user),
    };
    note('failure', record);
  }
  return false;
}

/**
 * @param {Step} step
 * @param {User} user
 * @param {Response} response
 * @param {Record<string, string>} tags
 */
function judge(step, user, response, tags) {
  const { status, timings } = response;
  if (!step.okStatuses.includes(status)) return `HTTP ${status}${status < 400 ? ', marked as failed' : ''}`;
  const error = failureIn(step.checks, response, user);
  if (error !== undefined) stepFailed.add(timings.duration + timings.blocked, { ...tags, error });
  // For k6's own summary, when it runs without loadlab.
  if (step.checks.length > 0 && journeys.parameters) check(error, { [step.name]: () => error === undefined }, tags);
  return error;
}

/**
 * For loadlab, which keeps these lines out of the log.
 * @param {'failure' | 'secrets'} kind
 * @param {unknown} content
 */
function note(kind, content) {
  console.log(`loadlab-${kind}:${encoding.b64encode(JSON.stringify(content))}`);
}

/**
 * The server may write them to its own log, which is kept with the run.
 * @param {Step} step
 * @param {User} user
 * @param {User['cookies']} cookies
 */
function noteSecrets({ checks }, { captured }, cookies) {
  const names = checks.flatMap(({ captureAs = '' }) =>
    journeys.secretCaptures.includes(captureAs) ? [captureAs] : [],
  );
  const secrets = [
    ...names.map((name) => [`{{${name}}}`, captured[name]?.text ?? '']),
    ...cookies.map(({ value }) => ['***', unquoted(value)]),
  ];
  if (secrets.length > 0) note('secrets', secrets);
}

/** @param {User} user */
function secretsOf({ row, captured, cookies }) {
  return [
    ...journeys.secretColumns.map((column) => [`{{${column}}}`, row[column]]),
    ...Object.entries(captured).map(([name, { text }]) => [`{{${name}}}`, text]),
    ...Object.entries(environment).map(([name, value]) => [`\${${name}}`, value]),
    ...cookies.map(({ value }) => ['***', unquoted(value)]),
  ];
}
