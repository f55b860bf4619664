// The one rule that needs no figure of the server: when the client's requests took much longer than they can.
import { limits } from '../../../model/limits.js';
import { duration } from '../../../text/words.js';
import type { Bucket } from '../../measure/samples/traffic.js';
import { highest, lowest, median, sum } from '../../numbers.js';
import { joined, type Stretch, stretchesOf, within } from '../../stretches.js';
import { countSeconds, type Observed, shortestSeconds } from './observed.js';

export interface Delay {
  stretches: Stretch[];
  /** What a request takes outside them. */
  calmMs: number;
}

/** Smaller rises come from scheduling and garbage collection. */
const leastRiseMs = 20;
const fewestForMedian = 5;

const countSuccesses = (buckets: readonly Bucket[]) => sum(buckets.map((each) => each.sent - each.sentAndFailed));

/** The median of the run's calmest tenth, in periods that are just long enough to hold a fair number of successes. */
function findCalmMedian(buckets: readonly Bucket[]): number | undefined {
  const medians: number[] = [];
  let period: Bucket[] = [];
  for (const bucket of buckets) {
    if (bucket.latencyMs) period.push(bucket);
    if (countSuccesses(period) < limits.fewestRequests) continue;
    medians.push(median(period.map(({ latencyMs }) => latencyMs?.p50))!);
    period = [];
  }
  return medians.sort((a, b) => a - b)[Math.floor(medians.length / 10)];
}

/**
 * A second is delayed when its median is three times the calm one. A queue that forms at once leaves no calm second,
 * but makes all requests wait alike: then 1.4 times what the very first ones took is enough.
 */
export function findDelay(observed: Observed): Delay {
  const { buckets, unloadedMs } = observed;
  const calmMs = (observed.model === 'burst' ? unloadedMs : findCalmMedian(buckets)) ?? Infinity;
  const isFilled = (bucket: Bucket) => countSuccesses([bucket]) >= fewestForMedian;
  const first = buckets.slice(0, buckets.findIndex(isFilled) + 1);
  const firstMs = Math.max(unloadedMs, lowest(first.map(({ latencyMs }) => latencyMs?.min)) ?? Infinity);
  const isQueued = (bucket: Bucket, { min, p90 } = bucket.latencyMs!) =>
    isFilled(bucket) && p90 <= 1.5 * min && min >= 1.4 * firstMs + leastRiseMs;
  const queued = buckets.filter((bucket) => bucket.latencyMs && isQueued(bucket));
  const stands = countSuccesses(queued) >= countSuccesses(buckets) / 3;
  const flags = buckets.map(
    (bucket) => bucket.latencyMs && (bucket.latencyMs.p50 >= 3 * calmMs + leastRiseMs || (stands && isQueued(bucket))),
  );
  // Latency is filed under a request's start, but the wait lasts until its end.
  const untilAnswered = ({ from, to }: Stretch) => {
    const waited = Math.floor(buckets[to - 1]!.latencyMs!.p50 / 1000 / observed.timeline.bucketSeconds);
    return { from, to: Math.min(buckets.length, to + waited) };
  };
  const stretches = stretchesOf(flags)
    .filter((stretch) => countSuccesses(within(buckets, [stretch])) >= limits.fewestRequests)
    .map(untilAnswered)
    .filter((stretch) => countSeconds([stretch], observed) >= shortestSeconds);
  return { stretches: joined(stretches, 1), calmMs: stands ? Math.min(firstMs, calmMs) : calmMs };
}

export function describeRise(observed: Observed, stretches: Stretch[], referenceMs = observed.unloadedMs): string[] {
  const worst = highest(within(observed.timeline.p50Ms, stretches));
  if (worst === null) return [];
  // Where service times vary, the quickest request is far below any median, and a calm second says more.
  const calmest = findCalmMedian(observed.buckets) ?? 0;
  const bestMs = calmest > 2 * referenceMs && calmest <= worst / 2 ? calmest : referenceMs;
  if (bestMs === 0 || worst < limits.clearFactor * bestMs) return [];
  return [`The median latency reached ${duration(worst)}, against ${duration(bestMs)} at best.`];
}
