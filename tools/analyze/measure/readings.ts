import type { Points, RecordedSeries } from '../../model/server.js';
import { highest, median, type Series } from '../numbers.js';
import { bucketAt, type Clock, eachBucket } from './samples/clock.js';

type Readings = Pick<RecordedSeries, 'kind' | 'points'>;

/**
 * The readings taken during the run, by bucket. A bucket without one repeats the reading before,
 * unless the recording had paused or ended.
 */
export function gaugeByBucket(points: Points, clock: Clock): number[][] {
  const intervalMs = median(points.slice(1).map((point, index) => point.timeMs - points[index]!.timeMs)) ?? 1000;
  const own = eachBucket(clock, (): Points => []);
  for (const point of points) {
    if (point.timeMs >= clock.originMs && point.timeMs <= clock.lastEndMs) {
      own[bucketAt(clock, point.timeMs)]?.push(point);
    }
  }
  let last = points.findLast((point) => point.timeMs < clock.originMs);
  return eachBucket(clock, (fromMs, _, bucket) => {
    const readings = own[bucket]!;
    last = readings.at(-1) ?? last;
    if (readings.length > 0) return readings.map((point) => point.value);
    return last && fromMs - last.timeMs <= 2 * intervalMs ? [last.value] : [];
  });
}

/**
 * How fast a total grew up to a reading. The reading after the last response also holds what followed the run, such as
 * closing every connection, so the run's last moments count at no more than the pace before them.
 */
function measurePace(points: Points, index: number, clock: Clock): number {
  const [before, after] = [points[index - 1]!, points[index]!];
  const perMs = (after.value - before.value) / (after.timeMs - before.timeMs);
  const endsRun = after.timeMs > clock.lastEndMs && (points[index - 2]?.timeMs ?? -Infinity) >= clock.originMs;
  return endsRun ? Math.min(perMs, measurePace(points, index - 1, clock)) : perMs;
}

/** What a figure gained in each bucket, spread evenly between its readings, and how much of the bucket they cover. */
export function growthByBucket({ kind, points }: Readings, clock: Clock): { amount: number; seconds: number }[] {
  let next = 1;
  return eachBucket(clock, (fromMs, bucketEndMs) => {
    const toMs = Math.min(bucketEndMs, clock.lastEndMs);
    const growth = { amount: 0, seconds: 0 };
    while (next < points.length && points[next]!.timeMs <= fromMs) next++;
    for (let index = next; index < points.length && points[index - 1]!.timeMs < toMs; index++) {
      const before = points[index - 1]!;
      const after = points[index]!;
      const overlapMs = Math.min(toMs, after.timeMs) - Math.max(fromMs, before.timeMs);
      const perMs = kind === 'total' ? measurePace(points, index, clock) : after.value / 1000;
      // A total that falls belongs to a process that restarted.
      if (overlapMs <= 0 || perMs < 0) continue;
      growth.amount += perMs * overlapMs;
      growth.seconds += overlapMs / 1000;
    }
    return growth;
  });
}

/** One value a bucket: the peak of a gauge, the growth a second of a total, the mean of means. */
export function byBucket(readings: Readings, clock: Clock): Series {
  if (readings.kind === 'gauge') return gaugeByBucket(readings.points, clock).map(highest);
  return growthByBucket(readings, clock).map(({ amount, seconds }) => (seconds > 0 ? amount / seconds : null));
}
