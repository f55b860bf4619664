import { limits } from '../../model/limits.js';
import { mean, sum } from '../numbers.js';
import { studentT } from './welch.js';

/** A part of the noise in a difference, and how well that part is itself known. */
export interface Term {
  variance: number;
  degrees: number;
}

/** How a difference stands against the noise. */
export interface Test {
  /** The difference, in standard errors. */
  score: number;
  /** How often equal sides would differ as much. */
  pValue: number;
}

/** The degrees of freedom of a variance that is as good as known. */
export const wellKnown = 200;

/** Student's test, with Satterthwaite's degrees of freedom. */
export function testOf(difference: number, terms: readonly Term[]): Test {
  const variance = sum(terms.map((term) => term.variance));
  if (difference === 0) return { score: 0, pValue: 1 };
  if (variance === 0) return { score: Infinity, pValue: 0 };
  const degrees = variance ** 2 / sum(terms.map((term) => term.variance ** 2 / term.degrees));
  const score = Math.abs(difference) / Math.sqrt(variance);
  return { score, pValue: 2 * studentT(degrees).cdf(-score) };
}

/** The variance between the runs of a side, taken to be the same on both, as it is if they are equal. */
export function betweenRuns(before: readonly number[], after: readonly number[]): Term {
  const squares = (values: readonly number[]) => sum(values.map((value) => (value - mean(values)) ** 2));
  const degrees = before.length + after.length - 2;
  return { variance: degrees === 0 ? 0 : (squares(before) + squares(after)) / degrees, degrees };
}

export const mostRepeats = 30;

/** With how many runs a side this difference would stand, in this noise, among `tests` others; null if too many. */
export function repeatsToSettle({ score }: Test, runs: [number, number], tests = 1): number | null {
  const scoreOfOneEach = score * Math.sqrt((1 / runs[0] + 1 / runs[1]) / 2);
  for (let repeats = Math.max(3, Math.min(...runs) + 1); repeats <= mostRepeats; repeats++) {
    const pValue = 2 * studentT(2 * repeats - 2).cdf(-scoreOfOneEach * Math.sqrt(repeats));
    if (pValue * tests <= limits.significance) return repeats;
  }
  return null;
}
