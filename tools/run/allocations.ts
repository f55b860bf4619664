// Tracing allocations slows a service many times over. So the probes begin only when a leak has been found.
import { writeFile } from 'node:fs/promises';
import { setTimeout } from 'node:timers/promises';
import { unlessInterrupted } from '../caller.js';
import { RunError } from '../errors.js';
import { tail } from '../process/tail.js';

const POLL_MS = 100;
const LONGEST_WAIT_MS = 20_000;
/** For so long after a reply, a probe may hold on to its request. */
const QUIET_MS = 1200;

async function waitFor(isMet: () => boolean): Promise<boolean> {
  for (const endMs = Date.now() + LONGEST_WAIT_MS; !isMet(); await unlessInterrupted(setTimeout(POLL_MS))) {
    if (Date.now() > endMs) return false;
  }
  return true;
}

/** Has the probes trace while `send` repeats the load, and until the service rests. Gives when the load began. */
export async function traceAllocations(callsFile: string, send: () => Promise<unknown>): Promise<number | undefined> {
  let [busyMs, countedMs] = [0, 0];
  const look = tail(callsFile, (chunk) => {
    if (/"type": ?"end"/.test(`${chunk}`)) busyMs = Date.now();
    if (/"type": ?"kept"/.test(`${chunk}`)) countedMs = Date.now();
  });
  // A probe looks for this file at each collection, and answers with its first count.
  await writeFile(`${callsFile}.trace`, '');
  if (!(await waitFor(() => (look(), countedMs > 0)))) return undefined;
  const fromMs = Date.now();
  try {
    await send();
  } catch (error) {
    // The leak may have ended the service. What was recorded before still stands.
    if (error instanceof RunError) return undefined;
    throw error;
  }
  await waitFor(() => (look(), countedMs > busyMs + QUIET_MS));
  return fromMs;
}
