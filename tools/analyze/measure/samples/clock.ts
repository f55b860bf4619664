import { toSeconds } from '../../numbers.js';

/** A run's time axis: buckets for the charts, each cut into ticks for what is in flight. */
export interface Clock {
  /** Epoch milliseconds of second 0. */
  originMs: number;
  firstStartMs: number;
  lastStartMs: number;
  lastEndMs: number;
  bucketSeconds: number;
  bucketCount: number;
  tickMs: number;
  /** Multiplying is quicker than dividing. A hair above 1 / tickMs, so that a time on a tick's edge falls in it. */
  ticksPerMs: number;
}

export const ticksPerBucket = 1000;
/** For a loop's own copy. V8 divides quickly by a constant, and in a bundle no module's variable is one. */
export type TicksPerBucket = typeof ticksPerBucket;
const mostBuckets = 900;
const roundSeconds = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1800, 3600];

export function clockFor(times: Pick<Clock, 'originMs' | 'firstStartMs' | 'lastStartMs' | 'lastEndMs'>): Clock {
  const spanMs = times.lastEndMs - times.originMs;
  const shortest = spanMs / 1000 / mostBuckets;
  const bucketSeconds = roundSeconds.find((seconds) => seconds > shortest) ?? (Math.floor(shortest / 3600) + 1) * 3600;
  const tickMs = (bucketSeconds * 1000) / ticksPerBucket;
  const ticksPerMs = (1 + 1e-12) / tickMs;
  return {
    ...times,
    ticksPerMs,
    bucketSeconds,
    tickMs,
    bucketCount: Math.floor(Math.floor(spanMs * ticksPerMs) / ticksPerBucket) + 1,
  };
}

export function secondsInto(clock: Clock, timeMs: number): number {
  return toSeconds(timeMs - clock.originMs);
}

/** May lie outside the run. */
export function bucketAt(clock: Clock, timeMs: number): number {
  return Math.floor((timeMs - clock.originMs) / (clock.bucketSeconds * 1000));
}

export function eachBucket<Value>(clock: Clock, readValue: (fromMs: number, toMs: number, bucket: number) => Value) {
  const widthMs = clock.bucketSeconds * 1000;
  return Array.from({ length: clock.bucketCount }, (_, bucket) => {
    const fromMs = clock.originMs + bucket * widthMs;
    return readValue(fromMs, fromMs + widthMs, bucket);
  });
}
