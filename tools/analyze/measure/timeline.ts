import { namedIn } from '../../model/labels.js';
import { type LatencyMetric, latencyMetrics } from '../../model/metrics.js';
import type { BySecond, CustomMetric, Recording } from '../../model/recording.js';
import type { Load } from '../../model/run-facts.js';
import type { Run, Timeline } from '../../model/run.js';
import { compareText, highest, roundedSeries, type Series } from '../numbers.js';
import { plannedRates } from './planned.js';
import { bucketAt, type Clock, clockFor, eachBucket } from './samples/clock.js';
import type { Measured } from './samples/measure.js';
import type { Bucket } from './samples/traffic.js';

export const mostCustomMetrics = 20;

/** Each second goes to the bucket of its middle; one that only touches the run goes to the nearest. */
function intoBuckets<Value, Total>(
  seconds: BySecond<Value>,
  clock: Clock,
  nothing: Total,
  add: (total: Total, value: Value) => Total,
): Total[] {
  const buckets = eachBucket(clock, () => nothing);
  for (const [second, value] of seconds) {
    if ((second + 1) * 1000 <= clock.originMs || bucketAt(clock, second * 1000) >= clock.bucketCount) continue;
    const bucket = Math.min(Math.max(0, bucketAt(clock, second * 1000 + 500)), clock.bucketCount - 1);
    buckets[bucket] = add(buckets[bucket]!, value);
  }
  return buckets;
}

/** Some engines count their users only when a sample ends, so the count stands while requests are in flight. */
function countUsers(users: BySecond<number>, buckets: readonly Bucket[], clock: Clock): Series | null {
  let last: number | null = null;
  const series = intoBuckets(users, clock, null as number | null, (most, count) => Math.max(most ?? 0, count)).map(
    (most, bucket) => (last = most ?? (buckets[bucket]!.peakInFlight > 0 ? last : null)),
  );
  return highest(series) === null ? null : series;
}

const meanings = { counter: 'per second', gauge: 'mean', rate: 'share that was true', trend: 'mean' };

function customSeries({ name, type, seconds }: CustomMetric, clock: Clock): Timeline['custom'][number] {
  const totals = intoBuckets(seconds, clock, { sum: 0, count: 0 }, (total, { sum, count }) => ({
    sum: total.sum + sum,
    count: total.count + count,
  }));
  const values = totals.map(({ sum, count }) =>
    type === 'counter' ? sum / clock.bucketSeconds : count === 0 ? null : sum / count,
  );
  return { name, meaning: meanings[type], values: roundedSeries(values) };
}

export function buildTimeline(
  { timeResolutionMs = 1, dropped = null, hasConnectTimes, users = new Map(), customMetrics = [] }: Partial<Recording>,
  buckets: readonly Bucket[],
  clock: Clock,
  load: Load | null,
): Timeline {
  const series = (readValue: (bucket: Bucket) => number | null | undefined) => roundedSeries(buckets.map(readValue));
  const perSecond = (counts: number[]) => roundedSeries(counts.map((count) => count / clock.bucketSeconds));
  const planned = plannedRates(load?.ratePoints ?? [], clock);
  // Whole-second timestamps make all of a second's requests seem to be in flight together. Their mean stays true.
  const isCoarse = timeResolutionMs >= 1000;
  const ofAll = (metric: LatencyMetric) => series((bucket) => (bucket.withFailuresMs ?? bucket.latencyMs)?.[metric]);
  return {
    bucketSeconds: clock.bucketSeconds,
    plannedPerSecond: planned && roundedSeries(planned),
    sentPerSecond: perSecond(buckets.map((bucket) => bucket.sent)),
    succeededPerSecond: perSecond(buckets.map((bucket) => bucket.succeeded)),
    failedPerSecond: perSecond(buckets.map((bucket) => bucket.failed)),
    droppedPerSecond: dropped && perSecond(intoBuckets(dropped, clock, 0, (total, count) => total + count)),
    inFlight: series((bucket) => (isCoarse ? Math.ceil(bucket.meanInFlight) : bucket.peakInFlight)),
    p50Ms: series((bucket) => bucket.latencyMs?.p50),
    p90Ms: series((bucket) => bucket.latencyMs?.p90),
    p95Ms: series((bucket) => bucket.latencyMs?.p95),
    p99Ms: series((bucket) => bucket.latencyMs?.p99),
    maxMs: series((bucket) => bucket.latencyMs?.max),
    meanMs: series((bucket) => bucket.latencyMs?.mean),
    ...(buckets.some((bucket) => bucket.withFailuresMs) && {
      withFailuresMs: Object.fromEntries(latencyMetrics.map((metric) => [metric, ofAll(metric)])) as Record<
        LatencyMetric,
        Series
      >,
    }),
    errorRate: buckets.map(({ sent, sentAndFailed }) => (sent ? Number((sentAndFailed / sent).toPrecision(6)) : null)),
    connectMs: hasConnectTimes ? series((bucket) => bucket.meanConnectMs) : null,
    users: countUsers(users, buckets, clock),
    custom: customMetrics
      .toSorted((a, b) => compareText(a.name, b.name))
      .slice(0, mostCustomMetrics)
      .map((metric) => customSeries(metric, clock)),
  };
}

export function withFullTimelines(
  measured: Measured,
  isFollowed?: (label: string) => boolean,
): Pick<Run, 'labels' | 'urls'> {
  const labels = namedIn(measured).map((label, position) => {
    const own = isFollowed?.(label.name) && measured.followLabel(position);
    return own ? { ...label, fullTimeline: buildTimeline({}, own.buckets, own.clock, null) } : label;
  });
  const urls = labels.splice(measured.labels.length);
  return { labels, ...(urls.length > 0 && { urls }) };
}

export function emptyTimeline(): Timeline {
  const instant = clockFor({ originMs: 0, firstStartMs: 0, lastStartMs: 0, lastEndMs: 0 });
  return buildTimeline({}, [], { ...instant, bucketCount: 0 }, null);
}

/** Arrivals a second, whether or not the engine managed to send them. */
export function offeredRates({ sentPerSecond, droppedPerSecond }: Timeline): number[] {
  return sentPerSecond.map((sent, bucket) => (sent ?? 0) + (droppedPerSecond?.[bucket] ?? 0));
}
