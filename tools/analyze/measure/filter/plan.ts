import type { Load } from '../../../model/run-facts.js';

type RatePoints = Load['ratePoints'];

function rateAt(points: RatePoints, seconds: number): number {
  const next = points.findIndex(({ atSeconds }) => atSeconds > seconds);
  if (next <= 0) return points.at(next)!.perSecond;
  const [from, to] = [points[next - 1]!, points[next]!];
  return (
    from.perSecond + ((to.perSecond - from.perSecond) * (seconds - from.atSeconds)) / (to.atSeconds - from.atSeconds)
  );
}

/** The part of a plan between two times, counted from the first. `share` of the run's arrivals fell in it. */
export function loadBetween(load: Load, fromSeconds: number, toSeconds: number, share: number): Load {
  const planned = load.planned === null ? null : Math.round(load.planned * share);
  const points = load.ratePoints;
  if (points.length === 0) return { ...load, planned };
  const at = (atSeconds: number) => ({ atSeconds, perSecond: rateAt(points, atSeconds) });
  const ratePoints = [
    at(fromSeconds),
    ...points.filter(({ atSeconds }) => atSeconds > fromSeconds && atSeconds <= toSeconds),
    ...(toSeconds < points.at(-1)!.atSeconds ? [at(toSeconds)] : []),
  ].map(({ atSeconds, perSecond }) => ({ atSeconds: atSeconds - fromSeconds, perSecond }));
  return { ...load, planned, ratePoints };
}
