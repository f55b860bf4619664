import { appendFileSync } from 'node:fs';
import { say } from '../caller.js';
import { messageOf } from '../errors.js';
import { counted } from '../text/words.js';
import type { Secrets } from './secrets.js';

/** A server can print a token before the engine has had the reply that holds it. */
const HOLD_MS = 2000;
const MOST_HELD_BYTES = 32 * 2 ** 20;

export interface MaskedFile {
  /** Takes bytes, a character for each, so that any encoding reaches the file as it was. */
  write(bytes: string): void;
  close(): void;
}

/** A file that no known secret reaches. While secrets are being captured, what it is given waits a moment for them. */
export function maskedFile(file: string, secrets: Secrets, mask: (bytes: string) => string): MaskedFile {
  const held: { bytes: string; dueMs: number }[] = [];
  let [heldBytes, lostBytes, cause] = [0, 0, ''];
  let timer: NodeJS.Timeout | undefined;

  function writeUntil(nowMs: number): void {
    clearTimeout(timer);
    secrets.catchUp();
    const waiting = held.findIndex(({ dueMs }) => dueMs > nowMs);
    const due = held.splice(0, waiting < 0 ? held.length : waiting).reduce((all, { bytes }) => all + bytes, '');
    heldBytes -= due.length;
    timer = held.length > 0 ? setTimeout(() => writeUntil(performance.now()), HOLD_MS / 4) : undefined;
    try {
      // A blocking write makes a program that prints faster than the disk takes it wait, instead of filling memory.
      if (due) appendFileSync(file, mask(due), 'latin1');
    } catch (error) {
      // A log that cannot be written must not end the run.
      lostBytes += due.length;
      cause = (error as NodeJS.ErrnoException).code ?? messageOf(error);
    }
  }

  return {
    write(bytes) {
      held.push({ bytes, dueMs: performance.now() + HOLD_MS });
      heldBytes += bytes.length;
      if (secrets.captures.size === 0 || heldBytes > MOST_HELD_BYTES) writeUntil(Infinity);
      else if (!timer) writeUntil(performance.now());
    },
    close() {
      writeUntil(Infinity);
      if (lostBytes > 0) say(`    Up to ${counted(lostBytes, 'byte')} could not be written to ${file} (${cause}).`);
    },
  };
}
