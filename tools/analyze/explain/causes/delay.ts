import type { LatencyStats } from '../../../model/run.js';
import { lowest, median, sum } from '../../numbers.js';
import type { Bucket } from '../../measure/samples/traffic.js';
import { joined, type Stretch, stretchesOf, within } from '../../stretches.js';
import { secondsOf, shortestSeconds, type Observed, type Seen } from './observed.js';

type Client = Pick<Seen, 'buckets' | 'timeline' | 'summary' | 'model' | 'unloadedMs'>;

/** When the client's requests took much longer than they can, and what they take otherwise. */
interface Delay {
  stretches: Stretch[];
  calmMs: number;
}

/** Smaller rises come from scheduling and garbage collection. */
const noticeableMs = 20;
const fewestForMedian = 5;
const fewestForPeriod = 20;

const successesOf = (bucket: Bucket) => bucket.sent - bucket.sentAndFailed;

function stretchesWhere(client: Client, isSlow: (figures: LatencyStats, successes: number) => boolean): Stretch[] {
  const flags = client.buckets.map((bucket) => bucket.latencyMs && isSlow(bucket.latencyMs, successesOf(bucket)));
  // Latency is filed under a request's start, but the wait lasts until its end.
  const untilAnswered = ({ from, to }: Stretch) => {
    const waited = Math.floor(client.buckets[to - 1]!.latencyMs!.p50 / 1000 / client.timeline.bucketSeconds);
    return { from, to: Math.min(client.buckets.length, to + waited) };
  };
  return stretchesOf(flags)
    .filter((stretch) => sum(within(client.buckets, [stretch]).map(successesOf)) >= fewestForPeriod)
    .map(untilAnswered)
    .filter((stretch) => secondsOf([stretch], client) >= shortestSeconds);
}

/** The typical latency of each period that is just long enough to hold a fair number of successes. */
function periodMedians(buckets: readonly Bucket[]): number[] {
  const medians: number[] = [];
  let period: Bucket[] = [];
  for (const bucket of buckets) {
    if (bucket.latencyMs) period.push(bucket);
    if (sum(period.map(successesOf)) < fewestForPeriod) continue;
    medians.push(median(period.map(({ latencyMs }) => latencyMs?.p50))!);
    period = [];
  }
  return medians;
}

/** The median rose to three times that of the run's calm periods. */
function riseInMedian(client: Client): Delay | null {
  const medians = periodMedians(client.buckets).sort((a, b) => a - b);
  // A burst has no calm second; its quickest request stands in.
  const calmMs = client.model === 'burst' ? client.unloadedMs : medians[Math.floor(medians.length / 10)];
  if (calmMs === undefined) return null;
  return { calmMs, stretches: stretchesWhere(client, ({ p50 }) => p50 >= 3 * calmMs + noticeableMs) };
}

/** A queue that formed at the start and stayed: even the quickest later request is slower than the first ones. */
function riseInFloor(client: Client): Delay | null {
  const firstAt = client.buckets.findIndex((bucket) => successesOf(bucket) >= fewestForMedian);
  const first = client.buckets[firstAt]?.latencyMs;
  if (!first) return null;
  const calmMs = lowest(client.buckets.slice(0, firstAt + 1).map(({ latencyMs }) => latencyMs?.min))!;
  const stretches = stretchesWhere(client, ({ min, p90 }, successes) => {
    // Where all wait alike, as in a queue, the very first requests are a safe reference even if their median waited too.
    const waitAlike = successes >= fewestForMedian && p90 <= 1.5 * min;
    return min >= 1.4 * (waitAlike ? calmMs : first.p50) + noticeableMs;
  });
  const isCommon = sum(within(client.buckets, joined(stretches, 0)).map(successesOf)) >= client.summary.succeeded / 3;
  return isCommon ? { calmMs, stretches } : null;
}

export function withDelay(client: Seen): Observed {
  const found = [riseInMedian(client), riseInFloor(client)].flatMap((delay) =>
    delay?.stretches.length ? [delay] : [],
  );
  const stretches = found.flatMap((delay) => delay.stretches).sort((a, b) => a.from - b.from);
  const calmMs = lowest(found.map((delay) => delay.calmMs)) ?? client.unloadedMs;
  return { ...client, delay: joined(stretches, 1), calmMs };
}
