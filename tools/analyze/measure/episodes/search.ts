// The one search along time: which rise fits a series best, and how far it stands out from the series' own noise.
import { sum } from '../../numbers.js';
import { evenParts, type Stretch } from '../../stretches.js';

/** A figure of one slice of time, and how many requests it rests on. */
export interface Point {
  value: number;
  weight: number;
}

/** A lasting rise climbs through the stretch, or in one step if that is empty, and stays up. Another is up for the stretch only. */
export interface Shape extends Stretch {
  lasts: boolean;
}

export interface Rise extends Shape {
  size: number;
  /** The size's variance is the noise divided by this. */
  precision: number;
  /** What the shape leaves unexplained. */
  residuals: Point[];
}

/** Neighbouring slices are alike, so noise is measured between this many longer parts. */
export const parts = 12;

export function pooled(points: readonly Point[]): Point {
  const total = { value: 0, weight: 0 };
  for (const { value, weight } of points) {
    total.value += value * weight;
    total.weight += weight;
  }
  return { value: total.value / total.weight || 0, weight: total.weight };
}

export const together = (series: readonly Point[][]): Point[] =>
  series[0]!.map((_, at) => pooled(series.map((points) => points[at]!)));

/** The same series, in which the stretches count for nothing. */
export const without = (points: readonly Point[], stretches: readonly Stretch[]): Point[] =>
  points.map((point, at) =>
    stretches.some(({ from, to }) => at >= from && at < to) ? { ...point, weight: 0 } : point,
  );

/** By weighted least squares. */
export function fit(points: readonly Point[], { from, to, lasts }: Shape): Rise {
  const heightAt = (at: number) =>
    at < from ? 0 : at >= to ? Number(lasts) : lasts ? (at - from + 1) / (to - from + 1) : 1;
  const middle = pooled(points.map(({ weight }, at) => ({ value: heightAt(at), weight }))).value;
  const mean = pooled(points).value;
  const precision = sum(points.map(({ weight }, at) => weight * (heightAt(at) - middle) ** 2));
  const size =
    sum(points.map(({ value, weight }, at) => weight * (value - mean) * (heightAt(at) - middle))) / precision;
  const residuals = points.map(({ value, weight }, at) => ({
    value: value - mean - (size || 0) * (heightAt(at) - middle),
    weight,
  }));
  return { from, to, lasts, size: size || 0, precision, residuals };
}

/** Tries every shape that begins before `latest` and ends after `earliest`, on running totals. */
export function bestRise(points: readonly Point[], lasts: boolean, earliest = 0, latest = points.length): Rise {
  const { value: mean, weight: total } = pooled(points);
  const best = { from: 0, to: 0, lasts, gain: 0 };
  let [weightLeft, excessLeft] = [total, 0];
  for (let from = 0; from < latest; from++) {
    // Of the points in the stretch: weights and excesses over the mean, also times their step in it, and its square.
    let [weights, bySteps, bySquares, excesses, excessesBySteps] = [0, 0, 0, 0, 0];
    for (let to = from; to <= points.length && points[from]!.weight > 0; to++) {
      const steps = to - from + 1;
      const heights = lasts ? bySteps / steps + weightLeft - weights : weights;
      const squares = lasts ? bySquares / steps ** 2 + weightLeft - weights : weights;
      const excess = lasts ? excessesBySteps / steps + excessLeft - excesses : excesses;
      const precision = squares - heights ** 2 / total;
      if (to >= earliest && excess > 0 && precision > 1e-6 && excess ** 2 > best.gain * precision * (1 + 1e-9))
        Object.assign(best, { from, to, gain: excess ** 2 / precision });
      if (to === points.length) break;
      const { value, weight } = points[to]!;
      weights += weight;
      bySteps += weight * steps;
      bySquares += weight * steps ** 2;
      excesses += weight * (value - mean);
      excessesBySteps += weight * (value - mean) * steps;
    }
    weightLeft -= points[from]!.weight;
    excessLeft -= points[from]!.weight * (points[from]!.value - mean);
  }
  return fit(points, best);
}

/** The variance that one request adds to a long mean, with all that requests have in common. A shape takes four figures to fit. */
export function noiseOf(points: readonly Point[]): number {
  const used = points.filter(({ weight }) => weight > 0);
  const mean = pooled(used).value;
  const means = evenParts({ from: 0, to: used.length }, parts).map(({ from, to }) => pooled(used.slice(from, to)));
  return sum(means.map(({ value, weight }) => weight * (value - mean) ** 2)) / (parts - 4);
}

/** A rise, with the standard error of its size. */
export type Estimate = Rise & { error: number };

export interface Figure {
  /** The rises that are large enough and stand `errors` standard errors out. */
  search(points: Point[], errors: number): Estimate[];
  /** How far a series shows a shape that was found in another. */
  estimate(points: Point[], shape: Shape): Estimate;
}

export const withError = (rise: Rise, noise: number): Estimate => ({
  ...rise,
  error: Math.sqrt(noise / rise.precision),
});
