import type { Load } from '../../model/run-facts.js';
import type { Clock } from './samples/clock.js';

type RatePoints = Load['ratePoints'];

/** The area under the planned rate, up to a time. */
function arrivalsBy(points: RatePoints, seconds: number): number {
  let arrivals = 0;
  for (let index = 1; index < points.length; index++) {
    const from = points[index - 1]!;
    const to = points[index]!;
    const elapsed = Math.min(seconds, to.atSeconds) - from.atSeconds;
    if (elapsed <= 0) continue;
    const slope = (to.perSecond - from.perSecond) / (to.atSeconds - from.atSeconds);
    arrivals += elapsed * (from.perSecond + (slope * elapsed) / 2);
  }
  return arrivals;
}

/** A load that starts above zero sends at once; one that rises from zero waits until a whole arrival is due. */
export function firstArrivalMs(points: RatePoints): number {
  if (points.length === 0 || points[0]!.perSecond > 0) return 0;
  let earlyMs = 0;
  let lateMs = Math.ceil(points.at(-1)!.atSeconds * 1000);
  while (lateMs - earlyMs > 1) {
    const middleMs = Math.floor((earlyMs + lateMs) / 2);
    if (arrivalsBy(points, middleMs / 1000) >= 1) lateMs = middleMs;
    else earlyMs = middleMs;
  }
  return lateMs;
}

export function plannedRates(points: RatePoints, { bucketCount, bucketSeconds }: Clock): number[] | null {
  if (points.length < 2) return null;
  const by = (bucket: number) => arrivalsBy(points, bucket * bucketSeconds);
  return Array.from({ length: bucketCount }, (_, bucket) => (by(bucket + 1) - by(bucket)) / bucketSeconds);
}
