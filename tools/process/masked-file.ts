import { appendFileSync, statSync, truncateSync } from 'node:fs';
import { say } from '../caller.js';
import { messageOf } from '../errors.js';
import { counted } from '../text/words.js';
import type { Secrets } from './secrets.js';

/** A server can print a token before the engine has had the reply that holds it. */
const HOLD_MS = 2000;
const MOST_HELD_BYTES = 32 * 2 ** 20;
/** A slow reply can bring a token later still, so this much of the file's end is masked again. */
const REVISED_BYTES = 256 * 2 ** 10;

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
  let last = { bytes: '', endsAt: 0, secrets: 0 };

  function append(bytes: string): void {
    // A blocking write makes a program that prints faster than the disk takes it wait, instead of filling memory.
    appendFileSync(file, bytes, 'latin1');
    if (secrets.captures.size === 0) return;
    const endsAt = statSync(file).size;
    // Another program's lines may lie between.
    const all = endsAt === last.endsAt + bytes.length ? last.bytes + bytes : bytes;
    last = {
      ...last,
      endsAt,
      bytes: all.slice(all.length > REVISED_BYTES ? all.indexOf('\n', all.length - REVISED_BYTES) + 1 : 0),
    };
  }

  function revise(): void {
    if (!last.bytes || last.secrets === secrets.size) return;
    last.secrets = secrets.size;
    const masked = mask(last.bytes);
    if (masked === last.bytes || statSync(file).size !== last.endsAt) return;
    last = { ...last, bytes: '', endsAt: last.endsAt - last.bytes.length };
    truncateSync(file, last.endsAt);
    append(masked);
  }

  function writeUntil(nowMs: number): void {
    clearTimeout(timer);
    secrets.catchUp();
    const waiting = held.findIndex(({ dueMs }) => dueMs > nowMs);
    const due = held.splice(0, waiting < 0 ? held.length : waiting).reduce((all, { bytes }) => all + bytes, '');
    heldBytes -= due.length;
    try {
      revise();
      if (due) append(mask(due));
    } catch (error) {
      // A log that cannot be written must not end the run.
      lostBytes += due.length;
      cause = (error as NodeJS.ErrnoException).code ?? messageOf(error);
    }
    const isWaiting = held.length > 0 || (last.bytes !== '' && secrets.captures.size > 0);
    timer = isWaiting ? setTimeout(() => writeUntil(performance.now()), HOLD_MS / 4) : undefined;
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
      clearTimeout(timer);
      if (lostBytes > 0) say(`    Up to ${counted(lostBytes, 'byte')} could not be written to ${file} (${cause}).`);
    },
  };
}
