// Fills templates, escaping each value for where it lands.
import encoding from 'k6/encoding';
import { data, environment } from './input.js';

/** @typedef {import('../../tools/scenario/flows/journeys.js').Template} Template */
/** @typedef {{ text: string, isJson?: boolean }} Value `isJson`: a number, boolean, list or object, as JSON. */
/** @typedef {Pick<import('./user.js').User, 'row' | 'captured'>} Known */

const BARE = /^(-?(0|[1-9]\d*)(\.\d+)?|true|false)$/;

/** @type {Record<import('../../tools/scenario/flows/journeys.js').Escape, (value: Value) => string>} */
const ESCAPES = {
  text: ({ text }) => text,
  // Dots alone would climb the path.
  url: ({ text }) => (/^\.\.?$/.test(text) ? text.replace(/\./g, '%2E') : encodeURIComponent(text)),
  header: ({ text }) => text.replace(/[^ -~]+/g, encodeURIComponent),
  xml: ({ text }) => text.replace(/[&<>"']/g, (sign) => `&#${sign.charCodeAt(0)};`),
  json: ({ text }) => JSON.stringify(text).slice(1, -1),
  'json-value': ({ text, isJson }) => (isJson ? text : JSON.stringify(text)),
  'json-bare': ({ text, isJson }) => (isJson || BARE.test(text) ? text : JSON.stringify(text)),
};

/**
 * @param {import('../../tools/scenario/flows/journeys.js').Value} piece
 * @param {Known} user
 * @returns {Value}
 */
function valueOf(piece, { row, captured }) {
  if ('variable' in piece) return { text: environment[piece.variable] ?? '' };
  if ('uuid' in piece) return { text: crypto.randomUUID() };
  if ('timestamp' in piece) {
    if (piece.timestamp === 'iso') return { text: new Date().toISOString() };
    return { text: String(Math.floor(Date.now() / (piece.timestamp === 's' ? 1000 : 1))), isJson: true };
  }
  if ('name' in piece)
    return (Object.hasOwn(captured, piece.name) && captured[piece.name]) || { text: row[piece.name] ?? '' };
  const [least, most] = piece.random;
  return { text: String(least + Math.floor(Math.random() * (most - least + 1))), isJson: true };
}

/**
 * @param {Template} template
 * @param {Known} user
 */
export function fill(template, user) {
  return template
    .map((piece) => (typeof piece === 'string' ? piece : ESCAPES[piece.as](valueOf(piece, user))))
    .join('');
}

/**
 * Text, unless a file is among its pieces.
 * @param {import('../../tools/scenario/flows/journeys.js').Body} body
 * @param {Known} user
 */
export function fillBody(body, user) {
  if (!body.some((piece) => typeof piece !== 'string' && 'file' in piece))
    return fill(/** @type {Template} */ (body), user);
  const parts = body.map((piece) => {
    const isFile = typeof piece !== 'string' && 'file' in piece;
    return new Uint8Array(
      encoding.b64decode(isFile ? (data.files[piece.file] ?? '') : encoding.b64encode(fill([piece], user))),
    );
  });
  const bytes = new Uint8Array(parts.reduce((length, part) => length + part.length, 0));
  parts.reduce((offset, part) => (bytes.set(part, offset), offset + part.length), 0);
  return bytes.buffer;
}
