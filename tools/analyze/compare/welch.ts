import { createRequire } from 'node:module';
import { limits } from '../../model/limits.js';
import { mean, sum } from '../numbers.js';

// Only repeats need the library, so other reports start without it.
const require = createRequire(import.meta.url);
type StudentT = { cdf(value: number): number; inv(probability: number): number };
export const studentT = (degreesOfFreedom: number): StudentT => require('distributions').Studentt(degreesOfFreedom);

export function geometricMean(values: readonly number[]): number {
  return values.length === 1 ? values[0]! : Math.exp(mean(values.map(Math.log)));
}

/** The squared standard error of the mean logarithm. Runs that agree to the last digit are only as sure as it. */
function squaredErrorOf(values: readonly number[]): number {
  const logs = values.map(Math.log);
  const centre = mean(logs);
  const variance = sum(logs.map((log) => (log - centre) ** 2)) / (values.length - 1);
  const relativeStep = values.every(Number.isInteger) ? 1 / mean(values) : 1e-9;
  return Math.max(variance, relativeStep ** 2 / 12) / values.length;
}

/** Welch's test on the logarithms of two sets of at least two positive values; the interval is of `other / base`. */
export function welchOnLogs(base: readonly number[], other: readonly number[]) {
  const difference = mean(other.map(Math.log)) - mean(base.map(Math.log));
  const [a, b] = [squaredErrorOf(base), squaredErrorOf(other)];
  const error = Math.sqrt(a + b);
  const t = studentT((a + b) ** 2 / (a ** 2 / (base.length - 1) + b ** 2 / (other.length - 1)));
  const margin = t.inv(1 - limits.significance / 2) * error;
  return {
    pValue: 2 * t.cdf(-Math.abs(difference) / error),
    interval: [Math.exp(difference - margin), Math.exp(difference + margin)] as [number, number],
  };
}

/** Holm's correction: which of several tests stand, so that all together err at most 5% of the time. */
export function holm(pValues: readonly (number | null)[]): boolean[] {
  const rising = pValues.filter((pValue) => pValue !== null).sort((a, b) => a - b);
  const firstRefused = rising.find((pValue, rank) => pValue > limits.significance / (rising.length - rank)) ?? Infinity;
  return pValues.map((pValue) => pValue !== null && pValue < firstRefused);
}
