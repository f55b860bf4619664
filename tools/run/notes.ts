// What the bundled scripts and plans note beside their results: failures, and secrets that the server gave.
// The notes hold secrets, so they stay in the scratch folder, and only masked parts of them are shown or kept.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { lineGatherer } from '../process/log.js';
import { knownSecrets } from '../process/secrets.js';
import { tail } from '../process/tail.js';
import { isSwitch } from '../scenario/plan/secrets.js';

/** What stands for a secret, and its value. */
export type Secret = [shown: string, value: string];

export interface Failure {
  label: string;
  cause: string;
  flow?: string | null;
  isLogin?: boolean;
  sent?: { method: string; url: string; headers: Record<string, string>; body: string };
  reply?: { status: number; headers?: Record<string, string>; body: string } | null;
  secrets?: Secret[];
}

/** Each note is base64 of JSON, since k6 can only write it inside a line of its log. */
const NOTE = /loadlab-(failure|secrets):([A-Za-z\d+/=]*)/;

/** Every cookie is noted, also one that holds a setting such as "true" or "orders". */
export const isWorthMasking = ([shown, value]: Secret): boolean =>
  !isSwitch(value) && !(shown === '***' && /^[a-z]{1,10}$/.test(value));

/** Follows the notes of one start of an engine. Each secret in them becomes a known one. */
export function followNotes(scratchFolder: string) {
  const file = join(scratchFolder, 'notes.txt');
  writeFileSync(file, '');
  const secrets = knownSecrets();
  const failures: Failure[] = [];
  /** Whatever else a script wrote to its console, which belongs in its log. */
  const printed: string[] = [];

  function take(line: string): void {
    const [, kind, text = ''] = NOTE.exec(line) ?? [];
    if (!kind) return void printed.push(`${line}\n`);
    try {
      const note: unknown = JSON.parse(Buffer.from(text, 'base64').toString());
      if (kind === 'failure') failures.push(note as Failure);
      else for (const [shown, text] of (note as Secret[]).filter(isWorthMasking)) secrets.capture({ text, shown });
    } catch {
      // The last note of an engine that was killed is cut off.
    }
  }

  const gather = lineGatherer({ longest: Infinity });
  const catchUp = tail(file, (chunk) =>
    gather(chunk.toString('latin1'))
      .match(/[^\r\n]+/g)
      ?.forEach(take),
  );
  return { file, catchUp, failures, printed };
}
