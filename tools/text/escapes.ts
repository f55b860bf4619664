// Undoes the escaping of URLs, forms, JSON and HTML, however often and in whatever order it was applied.
// A secret and a text that repeats it then read alike. Both are bytes here, a character for each.
import { decodeHTMLStrict } from 'entities/decode';

const ESCAPE = /(?:\\+u[\da-fA-F]{4})+|\\+(?:x[\da-fA-F]{2}|[nrt])?|%[\da-fA-F]{2}|&#?\w{2,8};|\+/g;
const SIGNS: Record<string, string> = { n: '\n', r: '\r', t: '\t', '+': ' ', '\\': '' };
const MOST_LAYERS = 8;

const isAscii = (text: string): boolean => Buffer.byteLength(text) === text.length;
export const toBytes = (text: string): string => (isAscii(text) ? text : Buffer.from(text).toString('latin1'));
export const fromBytes = (bytes: string): string => (isAscii(bytes) ? bytes : Buffer.from(bytes, 'latin1').toString());

function meaningOf(escape: string): string {
  if (escape.startsWith('&')) return toBytes(decodeHTMLStrict(escape));
  const codes = escape.match(/[\da-f]{2,4}/gi)?.map((digits) => String.fromCharCode(parseInt(digits, 16)));
  if (!codes) return SIGNS[escape.at(-1)!]!;
  return escape.includes('u') ? toBytes(codes.join('')) : codes[0]!;
}

/** Where an escape stood, and where its meaning stands. */
interface Edit {
  from: number;
  to: number;
  newFrom: number;
  newTo: number;
}

function lastWhere(edits: Edit[], holds: (edit: Edit) => boolean): Edit | undefined {
  let [low, high] = [0, edits.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (holds(edits[middle]!)) low = middle + 1;
    else high = middle;
  }
  return edits[low - 1];
}

function spanBefore([start, end]: [number, number], edits: Edit[]): [number, number] {
  const first = lastWhere(edits, ({ newFrom }) => newFrom <= start);
  const last = lastWhere(edits, ({ newFrom }) => newFrom < end);
  return [
    !first ? start : start < first.newTo ? first.from : first.to + start - first.newTo,
    !last ? end : last.to + Math.max(0, end - last.newTo),
  ];
}

export function unescaped(bytes: string) {
  const layers: Edit[][] = [];
  while (layers.length < MOST_LAYERS) {
    const edits: Edit[] = [];
    let saved = 0;
    bytes = bytes.replace(ESCAPE, (escape, from: number) => {
      const meaning = meaningOf(escape);
      const newFrom = from - saved;
      if (meaning !== escape) edits.push({ from, to: from + escape.length, newFrom, newTo: newFrom + meaning.length });
      saved += escape.length - meaning.length;
      return meaning;
    });
    if (edits.length === 0) break;
    layers.push(edits);
  }
  return {
    bytes,
    /** Where a stretch of `bytes` stood in the given text. */
    spanIn: (start: number, end: number) => layers.reduceRight(spanBefore, [start, end] as [number, number]),
  };
}
