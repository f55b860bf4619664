// Holds a reply to a step's expectations, and takes its captures.
import { parseHTML } from 'k6/html';
import { unquoted } from './cookies.js';
import { fill } from './values.js';

/** @typedef {import('k6/http').RefinedResponse<'text'>} Response */
/** @typedef {{ response: Response, cookies: import('./cookies.js').Cookie[] }} Reply With all that its step has set. */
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
 * @param {unknown} node
 * @param {(string | number | null)[]} path
 * @param {number} chance From 0 to 1. It picks the item of `[*]`.
 * @returns {unknown}
 */
function find(node, [key, ...rest], chance) {
  if (key === undefined) return node;
  if (!Array.isArray(node)) {
    const has = typeof key === 'string' && typeof node === 'object' && node !== null && Object.hasOwn(node, key);
    return has ? find(Reflect.get(node, key), rest, chance) : undefined;
  }
  if (key !== null) return typeof key === 'number' ? find(node.at(key), rest, chance) : undefined;
  const first = chance * node.length;
  for (let offset = 0; offset < node.length; offset++) {
    const found = find(node[(Math.floor(first) + offset) % node.length], rest, first % 1);
    if (found !== undefined && found !== null) return found;
  }
  return undefined;
}

/**
 * @param {unknown} found
 * @returns {Value | undefined}
 */
function asValue(found) {
  if (found === undefined) return undefined;
  if (typeof found === 'string' && !found.startsWith(MARK)) return { text: found };
  return { text: JSON.stringify(found).replace(MARKED, '$1'), isJson: true };
}

/** @param {string} escapes */
function percentDecoded(escapes) {
  try {
    return decodeURIComponent(escapes);
  } catch {
    return '\uFFFD';
  }
}

/** @type {Record<'html' | 'url', (text: string) => string>} */
const DECODERS = {
  html: (text) => text.replace(/&#?\w+;/g, (reference) => parseHTML(`<p>${reference}`).text()),
  url: (text) => text.replace(/(%[89a-f][\da-f])+|%[0-7][\da-f]/gi, percentDecoded),
};

/**
 * Gives the first failure, if there is one.
 * @param {import('../../tools/scenario/flows/journeys.js').Check[]} checks
 * @param {Reply} reply
 * @param {import('./values.js').Known} user
 */
export function failureIn(checks, { response, cookies }, user) {
  const chance = Math.random();
  const body = () => (response.body ?? '').replace(/^\uFEFF/, '');
  const root = checks.some(({ source }) => source.json) ? parse(body()) : undefined;

  /** @param {import('../../tools/scenario/flows/journeys.js').Source} source */
  function valueAt({ json, header, cookie, status, pattern, decode }) {
    if (json) return asValue(find(root, json, chance));
    const ofHeader = () =>
      Object.entries(response.headers).find(([name]) => name.toLowerCase() === header?.toLowerCase())?.[1];
    const ofCookie = () => cookies.flatMap(({ name, value }) => (name === cookie ? unquoted(value) : [])).at(-1);
    const whole = header ? ofHeader() : cookie ? ofCookie() : status ? String(response.status) : body();
    const match = pattern && whole !== undefined ? new RegExp(pattern).exec(whole) : null;
    const text = pattern ? (match?.[1] ?? match?.[0]) : whole;
    return text === undefined ? undefined : /** @type {Value} */ ({ text: decode ? DECODERS[decode](text) : text });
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
