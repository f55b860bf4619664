import { limits } from '../../../model/limits.js';
import type { Load } from '../../../model/run-facts.js';
import type { Run } from '../../../model/run.js';
import type { Role } from '../../../model/roles.js';
import { valuesOf } from '../../../model/server.js';
import type { MachineUse } from '../../measure/generator.js';
import { highest, known, lowest, median, type Series } from '../../numbers.js';
import type { Bucket } from '../../measure/samples/traffic.js';
import type { ServerFigures } from '../../measure/server.js';
import type { Threads } from '../stacks/threads.js';
import { joined, type Stretch, stretchesOf, within } from '../../stretches.js';
import { duration } from '../../../text/words.js';

/** What was seen of a run, or of one label's requests in it. */
export interface Seen extends ServerFigures, Pick<Run, 'summary' | 'timeline' | 'bursts' | 'errors' | 'episodes'> {
  buckets: readonly Bucket[];
  /** The search along time ruled out a lasting rise. */
  isLatencySteady: boolean;
  machine: MachineUse | null;
  model: Load['model'];
  /** What a request takes when it waits for nothing: each label's quickest success, weighted by its requests. */
  unloadedMs: number;
  /** Null without stacks. */
  threads: Threads[] | null;
  /** A probe, or the runner for it, said that something of the service went unwatched. */
  hasProbeProblem?: boolean;
  label?: string;
  /** The labels with the most time, each as if it were the whole run. */
  byLabel: Observed[];
}

/** All that a diagnosis may draw on. */
export interface Observed extends Seen {
  /** When the client's requests took much longer than they can. */
  delay: Stretch[];
  /** What a request takes outside those. */
  calmMs: number;
}

export const shortestSeconds = 3;

export function secondsOf(stretches: readonly Stretch[], { timeline }: Pick<Observed, 'timeline'>): number {
  return stretches.reduce((total, { from, to }) => total + to - from, 0) * timeline.bucketSeconds;
}

/** The stretches in which a sign lasts, across lapses of one bucket. */
export function lasting(observed: Observed, shows: (observed: Observed, bucket: number) => boolean): Stretch[] {
  const flags = observed.buckets.map((_, bucket) => shows(observed, bucket));
  return joined(stretchesOf(flags), 1).filter(
    (stretch) => within(flags, [stretch]).filter(Boolean).length * observed.timeline.bucketSeconds >= shortestSeconds,
  );
}

/** The server's series of a role; empty when it was not recorded. */
export function recorded(figures: ServerFigures, role: Role): Series {
  return valuesOf(figures, role) ?? [];
}

/** The figures of whatever takes requests: a pool of threads, or an event loop. */
export const takersOf = (observed: Observed): Series[] => [
  observed.standingQueue,
  recorded(observed, 'busy-workers'),
  recorded(observed, 'loop-busy'),
  recorded(observed, 'loop-delay'),
];

/** Only of a service that was watched where it serves requests does it mean anything that nothing showed. */
export const wasWatched = (observed: Observed) =>
  !observed.hasProbeProblem && takersOf(observed).some((series) => known(series).length > 0);

export const notWatchedInWords = 'Not all the threads or event loops that serve requests were watched.';

/** A busy, healthy pool has a queue too, but clears it far sooner than this. */
const longQueueSeconds = 0.05;

export function hasStandingQueue(observed: Observed, bucket: number): boolean {
  const workPerSecond = recorded(observed, 'work')[bucket] ?? 0;
  return (observed.standingQueue[bucket] ?? 0) >= Math.max(2, longQueueSeconds * workPerSecond);
}

/** From this percentage on, a CPU or an event loop is full. */
export const fullPercent = 85;

/** Then nothing but less computing helps: threads that stand still mostly wait behind one that lost its core. */
export const usesAllCores = (observed: Observed, bucket: number) =>
  (recorded(observed, 'cpu')[bucket] ?? 0) >= fullPercent;

const answeredPerMs = ({ buckets, timeline }: Observed, bucket: number) =>
  buckets[bucket]!.succeeded / timeline.bucketSeconds / 1000;

/** Little's law: how many requests the answers of the moment would keep in flight if none waited. */
export const unloadedInFlight = (observed: Observed, bucket: number) =>
  answeredPerMs(observed, bucket) * observed.unloadedMs;

/** Whether so many waiting requests mean that each waits this long. */
export const waitAtLeast = (observed: Observed, bucket: number, waiting: number, leastWaitMs: number) =>
  waiting >= answeredPerMs(observed, bucket) * leastWaitMs;

export function isBackedUp(observed: Observed, bucket: number, leastWaitMs: number): boolean {
  const { meanInFlight } = observed.buckets[bucket]!;
  const waiting = meanInFlight - 1.25 * unloadedInFlight(observed, bucket);
  return meanInFlight >= 2 && waitAtLeast(observed, bucket, waiting, leastWaitMs);
}

/** Work waits for a thread. Where no queue is recorded, requests wait before the server while all its threads are busy. */
export function isPoolTaken(observed: Observed, bucket: number): boolean {
  if (recorded(observed, 'queue').length > 0) return hasStandingQueue(observed, bucket);
  const most = recorded(observed, 'maximum-workers')[bucket] ?? Infinity;
  // The reading is a bucket's peak, and the stacks give its mean.
  const busy = observed.threads?.[bucket]!.all ?? recorded(observed, 'busy-workers')[bucket] ?? 0;
  return 100 * busy >= fullPercent * most && isBackedUp(observed, bucket, 10);
}

export const isLoopTaken = (observed: Observed, bucket: number) =>
  (recorded(observed, 'loop-busy')[bucket] ?? 0) >= fullPercent;

export const areThreadsTaken = (observed: Observed, bucket: number) =>
  isPoolTaken(observed, bucket) || isLoopTaken(observed, bucket);

/** Whether so many waiting threads are a large part of the requests in flight, not counting the queue behind them. */
export function holdsUp(observed: Observed, bucket: number, waiters: number): boolean {
  const { meanInFlight, latencyMs } = observed.buckets[bucket]!;
  const busy = observed.threads?.[bucket]!.all ?? recorded(observed, 'busy-workers')[bucket] ?? meanInFlight;
  const served = areThreadsTaken(observed, bucket) ? busy : meanInFlight;
  const isFelt = meanInFlight >= 1 && (latencyMs?.p99 ?? Infinity) >= limits.slowLineMs;
  return isFelt && waiters >= Math.max(0.5, limits.holdingShare * served);
}

const leastCoverage = 2 / 3;

/** The median of a server figure over the stretches; null when the readings cover too little of them to speak for them. */
export function typicalIn(series: Series, stretches: readonly Stretch[]): number | null {
  const values = within(series, stretches);
  return known(values).length >= leastCoverage * values.length ? median(values) : null;
}

export function latencyEvidence(stretches: readonly Stretch[], observed: Observed, referenceMs: number): string[] {
  const worst = highest(within(observed.timeline.p50Ms, stretches));
  if (worst === null) return [];
  // Where service times vary, the quickest request is far below any median, and a calm second says more.
  const calmest = lowest(
    observed.buckets.map(({ sent, sentAndFailed, latencyMs }) => (sent - sentAndFailed >= 5 ? latencyMs?.p50 : null)),
  );
  const bestMs = calmest !== null && calmest > 2 * referenceMs && calmest <= worst / 2 ? calmest : referenceMs;
  if (bestMs === 0 || worst < 1.25 * bestMs) return [];
  return [`The median latency reached ${duration(worst)}, against ${duration(bestMs)} at best.`];
}
