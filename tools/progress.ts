import { stripVTControlCharacters } from 'node:util';
import { createLogUpdate } from 'log-update';

const PLAIN_INTERVAL_MS = 10_000;
const live = process.stderr.isTTY ? createLogUpdate(process.stderr, { showCursor: true }) : undefined;
let lastLineMs = Date.now();

/** Text from files and other programs must not drive the terminal. */
function printable(text: string): string {
  return stripVTControlCharacters(text).replace(/(?![\n\t])\p{Cc}/gu, ' ');
}

/** Writes a line that stays, to stderr. */
export function say(text: string): void {
  live?.clear();
  process.stderr.write(`${printable(text)}\n`);
  lastLineMs = Date.now();
}

/** Shows what is going on: one line that changes on a terminal, and elsewhere a plain line now and then. */
export function showProgress(text: string): void {
  if (live) live(printable(text));
  else if (Date.now() - lastLineMs >= PLAIN_INTERVAL_MS) say(text);
}

export function clearProgress(): void {
  live?.clear();
}
