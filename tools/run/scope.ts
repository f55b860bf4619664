import { temporaryFolder } from '../process/temporary.js';

export interface Scope {
  /** Removed afterwards, so it may hold secrets. */
  scratchFolder: string;
  /** Registers something to stop, in reverse order, however the work ends. */
  onStop(stop: () => Promise<void>): void;
}

export async function inScope<Value>(work: (scope: Scope) => Promise<Value>): Promise<Value> {
  const { folder: scratchFolder, remove } = await temporaryFolder('loadlab-');
  const stops = [remove];
  const errors: unknown[] = [];
  const keep = (error: unknown): void => void errors.push(error);
  const value = await work({ scratchFolder, onStop: (stop) => stops.unshift(stop) }).catch(keep);
  // A stop that fails, as on a full disk, must not leave the rest running. The first error is the cause.
  for (const stop of stops) await stop().catch(keep);
  if (errors.length > 0) throw errors[0];
  return value as Value;
}
