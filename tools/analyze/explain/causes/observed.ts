import type { Role } from '../../../model/roles.js';
import type { Load } from '../../../model/run-facts.js';
import type { Run } from '../../../model/run.js';
import { valuesOf } from '../../../model/server.js';
import type { MachineUse } from '../../measure/generator.js';
import type { Bucket } from '../../measure/samples/traffic.js';
import type { ServerFigures } from '../../measure/server.js';
import { known, mean, median, type Series, sum } from '../../numbers.js';
import { type Stretch, within } from '../../stretches.js';

/** What was seen of a run, or of one label's requests in it. */
export interface Observed extends ServerFigures, Pick<Run, 'summary' | 'timeline' | 'bursts' | 'errors' | 'episodes'> {
  buckets: readonly Bucket[];
  /** The search along time ruled out a lasting rise. */
  isLatencySteady: boolean;
  machine: MachineUse | null;
  model: Load['model'];
  /** What a request takes when it waits for nothing: each label's quickest success, weighted by its requests. */
  unloadedMs: number;
  hasStacks: boolean;
  /** A probe, or the runner for it, said that something of the service went unwatched. */
  hasProbeProblem?: boolean;
  label?: string;
}

export const shortestSeconds = 3;
/** From this percentage on, a CPU, a pool or an event loop is full. */
export const fullPercent = 85;

export const countSeconds = (stretches: readonly Stretch[], { timeline }: Observed): number =>
  sum(stretches.map(({ from, to }) => to - from)) * timeline.bucketSeconds;

/** The server's series of a role; empty when it was not recorded. */
export const recorded = (figures: ServerFigures, role: Role): Series => valuesOf(figures, role) ?? [];

/** Of what the server can use: its processors, or one core for a process that runs one thread at a time. */
export const cpuPercentAt = (observed: Observed, bucket: number) =>
  Math.max(recorded(observed, 'cpu')[bucket] ?? 0, recorded(observed, 'core')[bucket] ?? 0);

/** For a server that is confined to some of the cores, it is enough that other programs could have taken half of those. */
export function isMachineFull({ machine, server, serverCores }: Observed, bucket: number): boolean {
  if (!machine?.sharedWithServer) return false;
  const processors = server?.processors ?? machine.cores;
  const others = (machine.busyCores[bucket] ?? 0) - (machine.generatorCores[bucket] ?? 0) - (serverCores[bucket] ?? 0);
  return machine.isFull[bucket]! || (processors < machine.cores && others >= processors / 2);
}

/** The machine is full, and mostly of work that is not the service's, its database's or its other programs'. */
export function isCrowdedOut(observed: Observed, bucket: number): boolean {
  const own = (observed.serverCores[bucket] ?? 0) + (observed.machine?.dependencyCores?.[bucket] ?? 0);
  return isMachineFull(observed, bucket) && 2 * own < observed.machine!.busyCores[bucket]!;
}

/** The figures of whatever takes requests: a pool of threads, or an event loop. */
export const listTakers = (observed: Observed): Series[] => [
  observed.standingQueue,
  ...(['busy-workers', 'loop-busy', 'loop-delay'] as const).map((role) => recorded(observed, role)),
];

/** Only of a service that was watched where it serves requests does it mean anything that nothing showed. */
export const wasWatched = (observed: Observed) =>
  !observed.hasProbeProblem && listTakers(observed).some((series) => known(series).length > 0);

export const meanIn = (series: Series | undefined, stretches: readonly Stretch[]) =>
  mean(known(within(series ?? [], stretches)));

/** The median of a server figure over the stretches; null when under two thirds of them have a reading. */
export function typicalIn(series: Series, stretches: readonly Stretch[]): number | null {
  const values = within(series, stretches);
  return 3 * known(values).length >= 2 * values.length ? median(values) : null;
}
