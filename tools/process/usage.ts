import pidusage from 'pidusage';
import { treeIn, treeOf } from './tree.js';
import { windowsTable } from './windows-table.js';

export interface Usage {
  /** Since the processes started. */
  cpuSeconds: number;
  memoryBytes: number;
}

async function readingsOf(pid: number, withDescendants: boolean) {
  if (process.platform === 'win32')
    return treeIn(await windowsTable(), { pid }).slice(0, withDescendants ? undefined : 1);
  const pids = new Set([pid, ...(withDescendants ? await treeOf({ pid }) : [])]);
  const readings = await Promise.all([...pids].map((each) => pidusage(each).catch(() => null)));
  return readings.flatMap((each) => (each ? { pid: each.pid, cpuMs: each.ctime, memoryBytes: each.memory } : []));
}

/** Makes a function that reads the CPU and memory of a process, or null once it has gone. */
export function usageReader(
  pid: number,
  { withDescendants }: { withDescendants: boolean },
): () => Promise<Usage | null> {
  // Kept for each process, so that the total does not fall when one ends.
  const cpuMsByPid = new Map<number, number>();
  return async () => {
    const alive = await readingsOf(pid, withDescendants);
    if (alive.length === 0) return null;
    for (const reading of alive) cpuMsByPid.set(reading.pid, reading.cpuMs);
    return {
      cpuSeconds: [...cpuMsByPid.values()].reduce((sum, cpuMs) => sum + cpuMs, 0) / 1000,
      memoryBytes: alive.reduce((sum, reading) => sum + reading.memoryBytes, 0),
    };
  };
}

/** Makes a function that gives the CPU seconds that a process and its descendants have used since this call, if they still run. */
export async function countCpuFromNow(pid: number): Promise<() => Promise<number | undefined>> {
  const read = usageReader(pid, { withDescendants: true });
  const before = await read();
  return async () => {
    const after = await read();
    return before && after ? Number((after.cpuSeconds - before.cpuSeconds).toFixed(3)) : undefined;
  };
}

/** Calls `work` now and then every `intervalMs`, never twice at once. Returns the function that stops it. */
export function every(intervalMs: number, work: () => Promise<void>): () => Promise<void> {
  let pending: Promise<void> | undefined;
  const tick = (): void => {
    // A reading that fails is a gap in a chart, and no reason to end a run.
    pending ??= work()
      .catch(() => {})
      .finally(() => (pending = undefined));
  };
  tick();
  const timer = setInterval(tick, intervalMs);
  return async () => {
    clearInterval(timer);
    await pending;
    pidusage.clear();
  };
}
