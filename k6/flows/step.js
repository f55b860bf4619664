// Takes one step: sends its request, then each redirect and further try, and judges the replies.
import { check } from 'k6';
import http from 'k6/http';
import { Trend } from 'k6/metrics';
import { cookiesIn, keep, withCookies } from './cookies.js';
import { journeys } from './input.js';
import { noteFailure, noteSecrets } from './notes.js';
import { failureIn } from './reply.js';
import { redirected, requestFor } from './request.js';
import { noteIfResent, nowMs } from './resent.js';
import { noteSize } from './size.js';

/** @typedef {import('../../tools/scenario/flows/journeys.js').Step} Step */
/** @typedef {import('./user.js').User} User */
/** @typedef {import('./reply.js').Response} Response */
/** @typedef {import('./request.js').Request} Request */

// k6 has recorded a request before its body can be judged. A point of this metric names that request by its latency.
const stepFailed = new Trend('loadlab_step_failed', true);
// By these tags loadlab tells a request that is not load.
const SET_UP = { group: '::setup', scenario: 'setup' };

/** @type {Map<Step, ReturnType<typeof http.expectedStatuses>>} */
const statusJudges = new Map();

/** @param {readonly [number, number]} range */
export const anyOf = ([least, most]) => least + Math.random() * (most - least);
/** @param {number} milliseconds */
export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, Math.max(0, milliseconds)));

/**
 * Gives the reply, or why none came.
 * @param {Step} step
 * @param {Request} request
 * @param {User} user
 * @param {{ name: string }} tags
 * @returns {Promise<Response | string>}
 */
async function send(step, { method, url, headers, body }, user, tags) {
  const responseCallback =
    statusJudges.get(step) ?? http.expectedStatuses(...step.okStatuses, ...(step.redirects ?? []));
  statusJudges.set(step, responseCallback);
  try {
    // Without `throw`, k6 would log the URL of a request that fails, with any token in it.
    const params = { tags, timeout: `${step.timeoutSeconds}s`, redirects: 0, throw: true, responseCallback };
    // An empty jar keeps k6's own out of it.
    const cookies = { headers: withCookies(headers, user.cookies, url), jar: new http.CookieJar() };
    const options = { ...params, ...cookies, responseType: /** @type {const} */ ('text') };
    const startMs = nowMs();
    const response = await http.asyncRequest(method, url, body, options);
    noteIfResent(response, startMs);
    return response;
  } catch (error) {
    return String(error).replace(/^.*?"https?:\/\/\S+": /, '');
  }
}

/**
 * Gives the redirect to follow, why the step failed, or else whether it is done.
 * @param {Step} step
 * @param {User} user
 * @param {Request} request
 * @param {import('./reply.js').Reply} reply
 * @param {{ leftMs: number, pauseMs: number }} time What is left for `until`, and the pause before its next try.
 * @returns {Request | string | boolean}
 */
function judge(step, user, request, reply, { leftMs, pauseMs }) {
  const { status } = reply.response;
  if (step.redirects?.includes(status)) return redirected(request, reply.response);
  if (!step.okStatuses.includes(status)) return `HTTP ${status}${status < 400 ? ', marked as failed' : ''}`;
  const awaited = step.until && failureIn(step.until.checks, reply, user);
  if (awaited) return pauseMs >= leftMs && awaited;
  if (step.until && leftMs <= 0) return step.until.checks[0]?.failure ?? '';
  return failureIn(step.checks, reply, user) ?? true;
}

/**
 * Gives whether it succeeded.
 * @param {Step} step
 * @param {User} user
 * @param {string | null} flow Null for the login.
 */
export async function take(step, user, flow) {
  const deadlineMs = Date.now() + step.timeoutSeconds * 1000;
  const ofStep = { name: step.name, ...(flow === null ? SET_UP : { flow }) };
  /** @type {User['cookies']} */
  const cookies = [];
  for (let request = requestFor(step, user), tags = ofStep; ; tags = { ...ofStep, ...{ loadlab_repeat: 'true' } }) {
    const response = await send(step, request, user, tags);
    if (typeof response === 'string') {
      if (__ENV.LOADLAB_NOTES) noteFailure({ label: step.name, flow, cause: response }, user, request, undefined);
      return false;
    }
    const set = cookiesIn(response, request.url);
    const fresh = keep(user.cookies, set);
    cookies.push(...set);
    const pauseMs = step.until ? anyOf(step.until.pauseMs) : 0;
    const next = judge(step, user, request, { response, cookies }, { leftMs: deadlineMs - Date.now(), pauseMs });
    if (__ENV.LOADLAB_NOTES) noteSecrets(step, user, fresh);
    // For k6's own summary, when it runs without loadlab.
    if (journeys.parameters && next && typeof next !== 'object' && (step.checks.length > 0 || step.until))
      check(next, { [step.name]: () => next === true }, tags);
    if (typeof next === 'string') {
      const { status, timings } = response;
      const isRecordedAsSuccess = step.okStatuses.includes(status) || step.redirects?.includes(status);
      if (isRecordedAsSuccess) stepFailed.add(timings.duration + timings.blocked, { ...tags, error: next });
      if (__ENV.LOADLAB_NOTES) noteFailure({ label: step.name, flow, cause: next }, user, request, response);
      return false;
    }
    noteSize(response, request.method, tags);
    if (next === true) return true;
    if (!next) await pause(pauseMs);
    request = next || requestFor(step, user);
  }
}
