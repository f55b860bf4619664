import { execa, type ResultPromise } from 'execa';
import { bundledPath } from '../paths.js';
import type { StopMessage } from './kill.js';
import type { Started } from './tree.js';

/** A child to end, or a temporary folder to remove. */
export type Guarded = (Started & { stopMessage?: StopMessage | undefined }) | { folder: string };

const WATCHDOG = bundledPath('dist', 'process', 'watchdog.js');
const OPTIONS = { detached: true, cleanup: false, stdout: 'ignore', stderr: 'ignore', reject: false } as const;
const guarded = new Set<string>();
let shared: ResultPromise<typeof OPTIONS> | undefined;

/** Has something cleared away if loadlab ends first. Returns the function that lets it go; the watchdog goes with the last. */
export function guard(what: Guarded): () => Promise<void> {
  const watchdog = (shared ??= execa(process.execPath, [WATCHDOG], OPTIONS));
  const line = JSON.stringify(what);
  guarded.add(line);
  watchdog.stdin.write(`+${line}\n`);
  return async () => {
    if (!guarded.delete(line)) return;
    if (guarded.size > 0) return void watchdog.stdin.write(`-${line}\n`);
    shared = undefined;
    watchdog.kill('SIGKILL');
    await watchdog;
  };
}
