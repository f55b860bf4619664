import type { Readable } from 'node:stream';
import { fromBytes } from '../text/escapes.js';
import type { Masker } from '../text/masks.js';
import { maskedFile } from './masked-file.js';
import { knownSecrets } from './secrets.js';

const KEPT_LINES = 8;
const KEPT_LINE_LENGTH = 400;
/** A longer line is passed on in parts, so that memory stays bounded whatever a program prints. */
const LONGEST_LINE = 65_536;

/** Masks a text as the output of a program would be masked here. */
export const maskOutput = (text: string): string => knownSecrets().mask(text);

/** Gives whole lines where it can, so that two pipes do not mix within one. A part of a line never ends inside a secret. */
export function lineGatherer({ secrets, longest = LONGEST_LINE }: { secrets?: Masker; longest?: number } = {}): (
  bytes: string,
  isLast?: boolean,
) => string {
  let rest = '';
  return (bytes, isLast) => {
    const text = rest + bytes;
    const end = isLast ? text.length : Math.max(text.lastIndexOf('\n'), text.lastIndexOf('\r')) + 1;
    rest = text.slice(end);
    if (rest.length <= longest) return text.slice(0, end);
    const [part, open] = secrets?.maskBytes(rest, true) ?? [rest, ''];
    rest = open;
    return text.slice(0, end) + part;
  };
}

const linesOf = (text: string): string[] => text.match(/[^\r\n]+/g) ?? [];

export interface Log {
  /** The last lines, indented to follow a message; empty if there were none. */
  lastOutput(): string;
  /** Adds a line of loadlab's own to the file. */
  note(line: string): void;
  /** Writes what is still held back, once the pipes have ended. */
  close(): void;
}

/** Follows a program's pipes. `onLine` gets their lines unmasked; the file and `lastOutput` get them masked. */
export function followOutput(
  pipes: Readable[],
  { logFile, onLine, unlogged }: { logFile?: string; onLine?: (line: string) => void; unlogged?: RegExp | undefined },
): Log {
  const secrets = knownSecrets();
  const mask = (bytes: string): string => secrets.maskBytes(bytes)[0];
  const file = logFile ? maskedFile(logFile, secrets, mask) : undefined;
  let lastLines: string[] = [];

  const sinks = pipes.map((pipe) => {
    const [forLog, forListener] = [lineGatherer({ secrets }), lineGatherer()];
    function sink(bytes: string, isLast?: boolean): void {
      if (onLine) for (const line of linesOf(forListener(bytes, isLast))) onLine(fromBytes(line));
      const lines = forLog(bytes, isLast);
      const logged = unlogged ? lines.replace(unlogged, '') : lines;
      if (!logged) return;
      lastLines = [...lastLines, ...linesOf(logged).filter((line) => line.trim())].slice(-KEPT_LINES);
      file?.write(logged);
    }
    pipe.setEncoding('latin1').on('data', sink);
    return sink;
  });

  return {
    lastOutput() {
      secrets.catchUp();
      return lastLines.map((line) => `\n  | ${fromBytes(mask(line)).slice(0, KEPT_LINE_LENGTH)}`).join('');
    },
    note: (line) => file?.write(`${line}\n`),
    close() {
      for (const sink of sinks) sink('', true);
      file?.close();
    },
  };
}
