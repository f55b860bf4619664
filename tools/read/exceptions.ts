// Counts the exceptions that a server's log has under one load, and did not have before the service was ready.
import { createReadStream } from 'node:fs';
import { stripVTControlCharacters } from 'node:util';
import type { Run } from '../model/run.js';
import { logMarks, parseMark, toKind } from '../model/server-log.js';
import { redact } from '../text/redact.js';
import type { Span } from './span.js';

const MOST_SEARCHED = 1000;
const MOST_SHOWN = 200;
const MOST_KINDS = 1000;
const MOST_KEPT = 10;

const ENDINGS = 'Error|Exception|Timeout|Violation|DoesNotExist';
/** Rules out nearly every line of an access log, quickly. */
const MAY_HAVE = new RegExp(`${ENDINGS}|error: `);
/** A type, as the runtimes print it before the message or on a line alone. The driver pg calls its own "error". */
const TYPE = String.raw`(?<![\w.$])[\w.$]*(?:${ENDINGS})`;
const EXCEPTION = new RegExp(String.raw`(?:${TYPE}|^error)(?: \[\w+\]| \(0x\w+\))?: .*|^${TYPE}$`);
/** Source text and frames in a stack trace. */
const OF_TRACE = /^[\s|]*(?:except|raise|throw|at|File) /;
/** Where a line of JSON, or an ORM, goes on with something else. */
const AFTER_MESSAGE = /\\n|"[,}]\s*(?:"|$)|\] with root cause| \[(?:SQL|parameters):| \(Background on/;
/** What may be a user's data: e-mail addresses, quoted text, a key's value and long numbers. */
const VALUES =
  /[^\s@()<>"'=]+@[\w.-]+|(?<=: )(["'])(?!\w+' object)[^]*?\1$|(?<!\w)(["'])(?:(?!\2).)+\2(?!\w)|(?<=\)=\().*(?=\))|\b\d{7,}\b/g;
/** A quoted word is kept where the message says that it is a name in the code or the schema. */
const BEFORE_NAME = /\b(?:relation|table|column|constraint|index|attribute|property|reading|named|because) $/i;

function maskValue(value: string, at: number, text: string): string {
  const isName = BEFORE_NAME.test(text.slice(0, at)) || text.startsWith(' object', at + value.length);
  return isName && /^["'][a-z_][\w.]*["']$/i.test(value) ? value : '…';
}

function findException(line: string): string | undefined {
  if (!MAY_HAVE.test(line)) return undefined;
  const plain = stripVTControlCharacters(line.slice(0, MOST_SEARCHED)).trimEnd();
  const [text] = (!OF_TRACE.test(plain) && EXCEPTION.exec(plain)) || [];
  const message = text && redact(text.split(AFTER_MESSAGE)[0]!.replaceAll('\\"', '"'));
  return message?.replace(VALUES, (value, _, __, at: number) => maskValue(value, at, message));
}

/** Of a long line only the start is sure to be there, so that no log can fill the memory. */
async function* readLineStarts(path: string): AsyncIterable<string> {
  let rest = '';
  for await (const chunk of createReadStream(path, 'utf8')) {
    const lines = (rest + (chunk as string)).split(/\r\n?|\n/);
    rest = lines.pop()!.slice(0, MOST_SEARCHED);
    yield* lines;
  }
  yield rest;
}

export async function readExceptions(path: string, run: Span): Promise<Run['exceptions']> {
  const old = new Set<string>();
  const found = new Map<string, { words: string[]; count: number }>();
  let state = '';
  const inTrace = new Set<string>();
  for await (const line of readLineStarts(path)) {
    const { mark, timeMs } = parseMark(line) ?? {};
    // The steps of a search share a log.
    if (mark !== undefined) state = timeMs! > run.endMs ? logMarks.ends : mark;
    if (mark && state === logMarks.begins) found.clear();
    const text = (state === '' || state === logMarks.begins) && findException(line);
    // A trace goes on while its lines are indented, and may quote one exception several times.
    if (/^\S/.test(line)) inTrace.clear();
    if (!text || inTrace.has(text)) continue;
    if (inTrace.size < MOST_KEPT) inTrace.add(text);
    const [kind, words] = [toKind(text), text.split(' ')];
    const seen = found.get(kind);
    if (state === '' && old.size < MOST_KINDS) old.add(kind);
    else if (seen) {
      seen.words = seen.words.map((word, at) => (word === words[at] ? word : '…'));
      seen.count++;
    } else if (state !== '' && !old.has(kind) && found.size < MOST_KINDS) found.set(kind, { words, count: 1 });
  }
  return [...found.values()]
    .sort((a, b) => b.count - a.count)
    .slice(0, MOST_KEPT)
    .map(({ words, count }) => ({ text: words.join(' ').slice(0, MOST_SHOWN), count }));
}
