// Tells loadlab of failures, and of the secrets that a server gave.
import encoding from 'k6/encoding';
import { unquoted } from './cookies.js';
import { environment, journeys, parameter } from './input.js';

/** @typedef {import('../../tools/scenario/flows/journeys.js').Step} Step */
/** @typedef {import('./user.js').User} User */

const KEPT_CHARACTERS = 8000;
const toldOf = new Set();

/**
 * @param {{ label: string, flow: string | null, cause: string }} failure
 * @param {User} user
 * @param {import('./request.js').Request} request
 * @param {import('./reply.js').Response | undefined} response
 */
export function noteFailure(failure, user, { method, url, headers, body }, response) {
  const isLogin = failure.flow === null;
  // Every failed login is told, since each takes a user out of the load.
  if (!isLogin && !parameter('TRIAL') && toldOf.has(failure.cause)) return;
  if (!isLogin) toldOf.add(failure.cause);
  const sentBody = body instanceof ArrayBuffer ? `(${body.byteLength} bytes)` : (body ?? '');
  const sent = { method, url, headers, body: sentBody.slice(0, KEPT_CHARACTERS) };
  const reply = response && {
    status: response.status,
    headers: response.headers,
    body: (response.body ?? '').slice(0, KEPT_CHARACTERS),
  };
  note('failure', { ...failure, isLogin, sent, reply, secrets: secretsOf(user) });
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
export function noteSecrets({ checks }, { captured }, cookies) {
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
