// Holds a reply to a step's expectations, and takes its captures.
import { cookiesIn, unquoted } from './cookies.js';
import { fill } from './values.js';

/** @typedef {import('k6/http').RefinedResponse<'text'>} Response */
/** @typedef {import('./values.js').Value} Value */

// An id of 16 digits or more would lose its last ones as a number, so it is carried as marked text.
const MARK = 'loadlab-digits:';
const STRING_OR_NUMBER = /"(?:[^"\\]|\\.)*"|-?\d[\d.eE+-]*/g;
const MARKED = new RegExp(`"${MARK}(-?\\d+)"`, 'g');

/** @param {string} text */
function parse(text) {
  const mark = (/** @type {string} */ token) => (/^-?\d{16,}$/.test(token) ? `"${MARK}${token}"` : token);
  try {
    return JSON.parse(/(^|[:,[])\s*-?\d{16}/.test(text) ? text.replace(STRING_OR_NUMBER, mark) : text);
  } catch {
    return undefined;
  }
}

/**
 * @param {unknown} root
 * @param {(string | number)[]} path
 * @returns {Value | undefined}
 */
function jsonAt(root, path) {
  const found = path.reduce((/** @type {unknown} */ node, key) => {
    if (Array.isArray(node)) return typeof key === 'number' ? node.at(key) : undefined;
    const has = typeof key === 'string' && typeof node === 'object' && node !== null && Object.hasOwn(node, key);
    return has ? Reflect.get(node, key) : undefined;
  }, root);
  if (found === undefined) return undefined;
  if (typeof found === 'string' && !found.startsWith(MARK)) return { text: found };
  return { text: JSON.stringify(found).replace(MARKED, '$1'), isJson: true };
}

/**
 * Gives the first failure, if there is one.
 * @param {import('../../tools/scenario/flows/journeys.js').Check[]} checks
 * @param {Response} response
 * @param {import('./values.js').Known} user
 */
export function failureIn(checks, response, user) {
  const body = () => (response.body ?? '').replace(/^\uFEFF/, '');
  const root = checks.some(({ source }) => source.json) ? parse(body()) : undefined;

  /** @param {import('../../tools/scenario/flows/journeys.js').Source} source */
  function valueAt({ json, header, cookie, pattern }) {
    if (json) return jsonAt(root, json);
    const ofHeader = () =>
      Object.entries(response.headers).find(([name]) => name.toLowerCase() === header?.toLowerCase())?.[1];
    const ofCookie = () =>
      cookiesIn(response, response.url)
        .flatMap(({ name, value }) => (name === cookie ? unquoted(value) : []))
        .at(-1);
    const whole = header ? ofHeader() : cookie ? ofCookie() : body();
    const match = pattern && whole !== undefined ? new RegExp(pattern).exec(whole) : null;
    const text = pattern ? (match?.[1] ?? match?.[0]) : whole;
    return text === undefined ? undefined : /** @type {Value} */ ({ text });
  }

  for (const { source, failure, equals, contains, captureAs } of checks) {
    const value = valueAt(source);
    if (!value || (captureAs && value.isJson && value.text === 'null')) return failure;
    if (equals && value.text !== fill(equals, user)) return failure;
    if (contains && !value.text.includes(fill(contains, user))) return failure;
    if (captureAs) user.captured[captureAs] = value;
  }
  return undefined;
}
