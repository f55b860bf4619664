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

interface Rise extends Shape {
  size: number;
  /** The size's variance is the noise divided by this. */
  precision: number;
  /** What the shape leaves unexplained. */
  residuals: Point[];
}

/** Neighbouring slices are alike, so noise is measured between this many longer parts. */
export const parts = 12;

export function pooled(points: readonly Point[]): Point {
  let total = 0;
  let weight = 0;
  for (let at = 0; at < points.length; at++) {
    total += points[at]!.value * points[at]!.weight;
    weight += points[at]!.weight;
  }
  return { value: total / weight || 0, weight };
}

export const together = (series: readonly Point[][]): Point[] =>
  series[0]!.map((_, at) => pooled(series.map((points) => points[at]!)));

/** The same series, in which the stretches count for nothing. */
export const without = (points: readonly Point[], stretches: readonly Stretch[]): Point[] =>
  stretches.reduce((left, { from, to }) => left.fill({ value: 0, weight: 0 }, from, to), [...points]);

/** By weighted least squares. */
export function fit(points: readonly Point[], { from, to, lasts }: Shape): Rise {
  const heights = points.map(({ weight }, at) => ({
    value: at < from ? 0 : at >= to ? Number(lasts) : lasts ? (at - from + 1) / (to - from + 1) : 1,
    weight,
  }));
  const middle = pooled(heights).value;
  let precision = 0;
  let product = 0;
  points.forEach(({ value, weight }, at) => {
    const height = heights[at]!.value - middle;
    precision += weight * height * height;
    product += weight * height * value;
  });
  const size = precision > 1e-6 ? product / precision : 0;
  const residuals = points.map(({ value, weight }, at) => ({ value: value - size * heights[at]!.value, weight }));
  return { from, to, lasts, size, precision, residuals };
}

/** Tries every shape that begins before `latest` and ends after `earliest`, on running totals. */
export function bestRise(points: readonly Point[], lasts: boolean, earliest = 0, latest = points.length): Rise {
  const { value: mean, weight: total } = pooled(points);
  const best = { from: 0, to: 0, lasts, gain: 0 };
  let weightLeft = total;
  let excessLeft = 0;
  for (let from = 0; from < latest; from++) {
    const first = points[from]!;
    // A rise that passes cannot gain by a first slice that is below the mean.
    if (first.weight > 0 && (lasts || first.value > mean)) {
      const { to, gain } = bestEnd(points, { from, lasts, earliest, mean, total, weightLeft, excessLeft });
      if (gain > best.gain * (1 + 1e-9)) Object.assign(best, { from, to, gain });
    }
    weightLeft -= first.weight;
    excessLeft -= first.weight * (first.value - mean);
  }
  return fit(points, best);
}

type Start = Record<'from' | 'earliest' | 'mean' | 'total' | 'weightLeft' | 'excessLeft', number> & { lasts: boolean };

/** The gain is how much of the sum of squares the shape explains. An excess is over the mean; what is left is from `from` on. */
function bestEnd(points: readonly Point[], { from, lasts, earliest, mean, total, weightLeft, excessLeft }: Start) {
  const best = { to: from, gain: 0 };
  // Sums over the stretch, each point counted by its step in a climb.
  let weights = 0;
  let squares = 0;
  let excesses = 0;
  for (let to = from; ; to++) {
    const step = lasts ? to - from + 1 : 1;
    const stays = lasts ? 1 : 0;
    const height = weights / step + stays * weightLeft;
    const excess = excesses / step + stays * excessLeft;
    const precision = squares / (step * step) + stays * weightLeft - (height * height) / total;
    if (to >= earliest && excess > 0 && precision > 1e-6 && excess * excess > best.gain * precision * (1 + 1e-9)) {
      best.to = to;
      best.gain = (excess * excess) / precision;
    }
    if (to === points.length) return best;
    const { value, weight } = points[to]!;
    weights += weight * step;
    squares += weight * step * step;
    excesses += weight * (value - mean) * step;
    weightLeft -= weight;
    excessLeft -= weight * (value - mean);
  }
}

/** The variance that one request adds to a long mean, with all that requests have in common. A shape takes four figures to fit. */
export function estimateNoise(points: readonly Point[]): number {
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
