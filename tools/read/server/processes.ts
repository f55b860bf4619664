import type { Span } from '../span.js';

export type Reading = { timeMs: number; pid: number } & Record<string, unknown>;

/** A process with less of the busiest one's work is a launcher or a supervisor. */
const LEAST_SHARE = 0.05;

const totalOf = (reading: Reading | undefined, key: string) => Number(reading?.[key] ?? NaN);

/** The readings of each process. An id is another process where its totals start again, as in a container. */
function processesOf(readings: Reading[]): Reading[][] {
  const processes: Reading[][] = [];
  const living = new Map<number, Reading[]>();
  const probed = new Set(readings.flatMap(({ pid, outside }) => (outside ? [] : pid)));
  for (const reading of readings.sort((a, b) => a.timeMs - b.timeMs)) {
    if (reading.outside && probed.has(reading.pid)) continue;
    const before = living.get(reading.pid)?.at(-1);
    const fell = (key: string) => totalOf(reading, key) < totalOf(before, key) / 2;
    if (!before || fell('completedWorkItems') || fell('cpuSeconds')) {
      processes.push([]);
      living.set(reading.pid, processes.at(-1)!);
    }
    living.get(reading.pid)!.push(reading);
  }
  return processes;
}

function workOf(readings: Reading[], run: Span) {
  const during = readings.filter(({ timeMs }) => timeMs >= run.startMs - 1000 && timeMs <= run.endMs + 1000);
  const growth = (key: string) => totalOf(during.at(-1), key) - totalOf(during[0], key) || 0;
  const distanceMs = Math.max(0, readings[0]!.timeMs - run.endMs, run.startMs - readings.at(-1)!.timeMs);
  return { readings, cpu: growth('cpuSeconds'), items: growth('completedWorkItems'), count: during.length, distanceMs };
}

/** A file can hold a launcher, a restart or earlier runs. The server is the processes that worked during the run. */
export function serversAmong(readings: Reading[], run: Span): Reading[][] {
  const candidates = processesOf(readings).map((each) => workOf(each, run));
  // A launcher that has just built the server can still be using the CPU, but its pool is idle.
  const measure = candidates.some(({ items }) => items > 0) ? 'items' : 'cpu';
  // In a very short run none may seem to work. A shell that is watched from outside is then not the server.
  const isOutside = (each: (typeof candidates)[number]) => Number(Boolean(each.readings[0]!.outside));
  candidates.sort(
    (a, b) =>
      b[measure] - a[measure] || isOutside(a) - isOutside(b) || b.count - a.count || a.distanceMs - b.distanceMs,
  );
  const least = LEAST_SHARE * (candidates[0]?.[measure] ?? 0);
  return candidates.filter((each, place) => place === 0 || each[measure] > least).map((each) => each.readings);
}

export function mostAtOnce(processes: Reading[][]): number {
  const changes = processes.flatMap((readings) => [
    { timeMs: readings[0]?.timeMs ?? 0, by: 1 },
    { timeMs: readings.at(-1)?.timeMs ?? 0, by: -1 },
  ]);
  let living = 0;
  return changes.sort((a, b) => a.timeMs - b.timeMs).reduce((most, { by }) => Math.max(most, (living += by)), 0);
}
