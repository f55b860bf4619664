import { readFileSync } from 'node:fs';
import { statfs } from 'node:fs/promises';
import { arch, availableParallelism, cpus, totalmem, type } from 'node:os';
import type { Machine, RunFacts } from '../model/run-facts.js';
import { every, usageReader } from '../process/usage.js';

// Stopping this early leaves room for the report. An engine that cannot write loses requests and still exits 0.
const SPARE_DISK_BYTES = 8 * 2 ** 20;

export const DISK_FULL = 'The disk is full. Free some space, or choose another place with --out.';

export function describeMachine(): Machine {
  return {
    system: `${type()} ${arch()}`,
    cpu: cpus()[0]?.model.trim() ?? 'unknown',
    cores: availableParallelism(),
    memoryGb: Math.round(totalmem() / 2 ** 30),
  };
}

export async function isDiskFull(folder: string): Promise<boolean> {
  const { bavail, bsize, blocks } = await statfs(folder);
  // Some network file systems report no size at all.
  return blocks > 0 && bavail * bsize < SPARE_DISK_BYTES;
}

/** Records how busy a load generator, its machine and what the service depends on are. Returns the function that ends the recording. */
export function watchCpu(
  pid: number,
  withDescendants = false,
  dependencies: number[] = [],
): () => Promise<RunFacts['cpu']> {
  const readUsage = usageReader(pid, { withDescendants });
  const readDependencies = dependencies.map((each) => usageReader(each, { withDescendants: true }));
  const readings: RunFacts['cpu'] = [];
  let before: Record<'timeMs' | 'generatorMs' | 'dependencyMs' | 'machineMs' | 'stolenMs', number> | undefined;

  const stop = every(1000, async () => {
    const [usage, ...others] = await Promise.all([readUsage, ...readDependencies].map((read) => read()));
    if (!usage) return;
    const now = {
      timeMs: Date.now(),
      generatorMs: usage.cpuSeconds * 1000,
      dependencyMs: others.reduce((sum, each) => sum + (each?.cpuSeconds ?? 0) * 1000, 0),
      machineMs: busyMs(),
      stolenMs: process.platform === 'linux' ? usablePart(stolenMsIn(readFileSync('/proc/stat', 'utf8'))) : 0,
    };
    if (before) {
      const { timeMs, generatorMs, dependencyMs, machineMs, stolenMs } = before;
      const cores = (usedMs: number): number => Number((usedMs / (now.timeMs - timeMs)).toFixed(3));
      readings.push({
        timeMs: now.timeMs,
        generatorCores: cores(now.generatorMs - generatorMs),
        ...(others.length > 0 && { dependencyCores: Math.max(0, cores(now.dependencyMs - dependencyMs)) }),
        machineCores: cores(now.machineMs - machineMs),
        stolenCores: cores(now.stolenMs - stolenMs),
      });
    }
    before = now;
  });
  return () => stop().then(() => readings);
}

/** All time but idle time, since Node's own counts leave out soft interrupts, which is where network work goes. */
function busyMs(): number {
  return usablePart(cpus().reduce((sum, { times }) => sum + performance.now() - times.idle, 0));
}

/** The time that a virtual machine wanted and its host did not give: the eighth figure, in hundredths of a second. */
export function stolenMsIn(procStat: string): number {
  return Number(procStat.split(/\s+/, 9)[8]) * 10;
}

/** A container sees every core of its host, so a total is scaled to the cores that it may use. */
function usablePart(allCoresMs: number): number {
  return (allCoresMs * availableParallelism()) / Math.max(1, cpus().length);
}
