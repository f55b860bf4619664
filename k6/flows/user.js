// A user: a row of data, cookies, and what was captured.
import { data, journeys, parameter } from './input.js';
import { anyOf, pause, take } from './step.js';

/**
 * @typedef {object} User
 * @property {Record<string, string>} row
 * @property {Record<string, import('./values.js').Value>} captured
 * @property {import('./cookies.js').Cookie[]} cookies
 * @property {boolean} isIn
 * @property {number} loginMs When their latest login began.
 */

/**
 * @param {number} index
 * @param {string} [saved] The user as their login left them.
 * @returns {User}
 */
export function newUser(index, saved = '{}') {
  return { row: data.rows[index] ?? {}, captured: {}, cookies: [], isIn: true, loginMs: 0, ...JSON.parse(saved) };
}

/** @param {User} user */
export const save = ({ isIn, captured, cookies, loginMs }) => JSON.stringify({ isIn, captured, cookies, loginMs });

/**
 * Gives whether every step that was taken succeeded.
 * @param {import('../../tools/scenario/flows/journeys.js').Step[]} steps
 * @param {User} user
 * @param {string | null} flow Null for the login.
 * @param {number} endMs No step starts after it.
 */
async function takeAll(steps, user, flow, endMs) {
  for (const [index, step] of steps.entries()) {
    if (Date.now() >= endMs) break;
    const succeeded = await take(step, user, flow);
    // A failure keeps the pauses of the steps that it skips too, or a server that fails would get more load.
    const thinkMs = (succeeded ? [step] : steps.slice(index)).reduce((sum, each) => sum + anyOf(each.thinkMs), 0);
    const pauseMs = Math.min(thinkMs, endMs - Date.now());
    if (pauseMs > 0 && !parameter('TRIAL')) await pause(pauseMs);
    if (!succeeded) return false;
  }
  return true;
}

/** @param {User} user */
export async function logIn(user) {
  Object.assign(user, { captured: {}, cookies: [], loginMs: Date.now() });
  user.isIn = await takeAll(journeys.login, user, null, Infinity);
}

/** @param {User} user */
export const isLoginDue = ({ isIn, loginMs }) =>
  isIn && Date.now() - loginMs >= (journeys.loginEverySeconds ?? Infinity) * 1000;

/**
 * @param {User} user
 * @param {(typeof journeys.flows)[number] | undefined} flow
 * @param {number} endMs
 */
export async function makeJourney(user, flow, endMs) {
  if (user.isIn && flow) await takeAll(flow.steps, user, flow.name, endMs);
}
