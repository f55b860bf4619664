// The median along time, and what counts as a drift in it.
import { limits } from '../../../model/limits.js';
import { logOf } from '../../numbers.js';
import type { Stretch } from '../../stretches.js';
import type { Cell } from '../samples/courses.js';
import { findPercentile } from '../samples/sorted.js';
import {
  bestRise,
  type Estimate,
  type Figure,
  fit,
  estimateNoise,
  parts,
  type Point,
  pooled,
  type Shape,
  together,
  withError,
} from './search.js';

/** The logarithm of each slice's median, less their mean: so a changing mix of labels changes nothing. */
export function takeMedians(course: readonly Cell[], percentile = 50): Point[] {
  const points = course.map(({ successes }) => ({
    value: successes.count && logOf(findPercentile([successes], percentile)),
    weight: successes.count,
  }));
  const mean = pooled(points).value;
  return points.map(({ value, weight }) => ({ value: value - mean, weight }));
}

/** Parts can agree by luck, and the more so the shorter they are. So some noise is always assumed. */
function estimate(points: Point[], shape: Shape, sliceSeconds: number): Estimate {
  const rise = fit(points, shape);
  const slices = points.filter(({ weight }) => weight > 0).length;
  const assumed = (limits.assumedWander ** 2 * pooled(points).weight) / (slices * sliceSeconds);
  return withError(rise, slices >= parts ? estimateNoise(rise.residuals) + assumed : Infinity);
}

/** A straight climb from the first slice with requests to the last. */
const fitClimb = (points: Point[]): Shape => ({
  from: points.findIndex(({ weight }) => weight > 0),
  to: points.findLastIndex(({ weight }) => weight > 0),
  lasts: true,
});

/** It reaches its height after the first part, and begins before the last one and `leastSeconds` before the end. */
function likeliest(points: Point[], sliceSeconds: number, leastSeconds = 0) {
  const climb = fitClimb(points);
  const part = (climb.to + 1 - climb.from) / parts;
  const latest = climb.to + 1 - Math.max(part, leastSeconds / sliceSeconds - 1);
  const rise = estimate(points, bestRise(points, true, climb.from + part, latest), sliceSeconds);
  // Amid noise, a climb can look like a lower step.
  return { ...rise, isLarge: Math.max(rise.size, fit(points, climb).size) >= Math.log(limits.driftFactor) };
}

export const median = (sliceSeconds: number): Figure => ({
  estimate: (points, shape) => estimate(points, shape, sliceSeconds),
  search: (points, errors) =>
    [likeliest(points, sliceSeconds, limits.steadySeconds)].filter(
      ({ isLarge, size, error }) => isLarge && size >= errors * error,
    ),
});

/** Where a long warm-up ends: seen backwards from a third into the steady load, it is a drift. */
export function warmUpEnd(medians: Point[][], { from, to }: Stretch, sliceSeconds: number): number {
  const third = from + Math.ceil((to - from) / 3);
  const [fall] = median(sliceSeconds).search(together(medians).slice(from, third).reverse(), limits.riseErrors);
  return fall ? third - fall.from : from;
}

/** A step in the last slices, which is too late to be called a drift. */
function latest(points: Point[], sliceSeconds: number) {
  const { from, to } = fitClimb(points);
  const step = estimate(points, bestRise(points, true, to + 1 - (to + 1 - from) / parts, to), sliceSeconds);
  return { ...step, isLarge: step.size >= Math.log(limits.driftFactor) && step.size >= limits.riseErrors * step.error };
}

/** A climb by a third would have been found, or is ruled out for a label, and no shape comes near a drift, in the median or in `tails`. */
export function rulesOutDrift(
  withWarmUp: Point[][],
  steady: Point[][],
  tails: Point[][],
  sliceSeconds: number,
): boolean {
  const third = Math.log(4 / 3);
  const climbIn = (points: Point[]) => estimate(points, fitClimb(points), sliceSeconds);
  const whole = climbIn(together(steady));
  return (
    limits.riseErrors * whole.error <= third &&
    whole.size < third / 3 &&
    // A label that is sent for a moment only has no course.
    steady.map(climbIn).every(({ size, error }) => !Number.isFinite(error) || size + 3 * error < third) &&
    [together(steady), together(withWarmUp), together(tails), ...steady]
      .flatMap((points) => [likeliest(points, sliceSeconds), latest(points, sliceSeconds)])
      .every(({ isLarge, size, error }) => !isLarge || size < 2 * error)
  );
}
