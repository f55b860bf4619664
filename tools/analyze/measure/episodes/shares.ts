// The shares of failed and of slow requests along time, and what counts as a stretch of them.
import { limits } from '../../../model/limits.js';
import { evenParts, type Stretch, within } from '../../stretches.js';
import type { Cell } from '../samples/courses.js';
import { countBelow, countSamples, findPercentile } from '../samples/sorted.js';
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
  withError,
  without,
} from './search.js';

export const takeFailureShares = (course: readonly Cell[]): Point[] =>
  course.map(({ successes, failed }) => ({
    value: failed && failed / (failed + successes.count),
    weight: failed + successes.count,
  }));

export const slowFrom = (p95Ms: number) => Math.max(2 * p95Ms, p95Ms + limits.slowMs);

/** From where a request is slow, by the p95 of the calmer parts of the stretch. */
export function findSlowMs(course: readonly Cell[], stretch: Stretch): number {
  const tails = evenParts(stretch, parts)
    .map((part) => within(course, [part]).flatMap(({ successes }) => (successes.count ? successes : [])))
    .filter((cells) => countSamples(cells) >= 3)
    .map((cells) => findPercentile(cells, 95))
    .sort((a, b) => a - b);
  return slowFrom(tails[tails.length >> 3] ?? Infinity);
}

export const takeSlowShares = (course: readonly Cell[], slowMs: number): Point[] =>
  course.map(({ successes }) => ({
    value: successes.count && 1 - countBelow(successes, slowMs, false) / successes.count,
    weight: successes.count,
  }));

/** On this scale, chance gives one request a variance of a quarter, whatever the share. */
const angles = (shares: readonly Point[]) =>
  shares.map(({ value, weight }) => ({ value: Math.asin(Math.sqrt(Math.min(1, value))), weight }));

const estimateShare = (points: Point[], shape: Shape, others: Stretch[] = []) =>
  withError(
    fit(angles(without(points, others)), shape),
    Math.max(1 / 4, estimateNoise(angles(without(points, [shape, ...others])))),
  );

export const mostStretches = 20;

/** Takes out one stretch after another, and judges each against the calm that is left in the end. */
function stretchesIn(points: Point[], errors: number, left = mostStretches): Estimate[] {
  const isHigh = ({ value, weight }: Point) => weight > 0 && value >= limits.stretchShare;
  if (left === 0 || !points.some(isHigh)) return [];
  const shape = bestRise(angles(points), false);
  const rest = without(points, [shape]);
  const [{ value: share, weight }, calm] = [pooled(within(points, [shape])), pooled(rest).value];
  const isLarge =
    Math.round(share * weight) >= limits.fewestInStretch &&
    share - calm >= limits.stretchShare &&
    share * (1 - calm) >= limits.concentration * calm * (1 - share);
  if (!isLarge) return [];
  const others = stretchesIn(rest, errors, left - 1);
  const rise = estimateShare(points, shape, others);
  // Hits come in rare clusters, which the calm may have been spared.
  return rise.size >= 1.5 * errors * rise.error ? [rise, ...others] : [];
}

export const share: Figure = { estimate: estimateShare, search: stretchesIn };
