import type { Noise } from '../../../model/noise.js';
import type { LatencyStats } from '../../../model/run.js';
import { logOf, rounded, sum } from '../../numbers.js';
import type { Cell } from './courses.js';
import { countBelow, countSamples, findPercentile, type SortedPart, valueAt } from './sorted.js';

type Errors = NonNullable<Noise['p50']>;

const fewestSlices = 10;
const mostSlices = 30;
const sliceSeconds = 10;
/** A percentile's error is read this many standard errors out, so that a cliff in the latencies near it counts. */
const reach = 2;
const mostForSpread = 500;

/** Cuts time into slices, long enough for each to stand for an independent part of the run. */
function cutSlices(courses: readonly Cell[][], bucketSeconds: number): Cell[][] {
  const buckets = courses[0]!.length;
  const count = Math.max(fewestSlices, Math.min(mostSlices, Math.floor((buckets * bucketSeconds) / sliceSeconds)));
  const slices = Array.from({ length: count }, (): Cell[] => []);
  for (const course of courses) course.forEach((cell, at) => slices[Math.floor((at * count) / buckets)]!.push(cell));
  return slices;
}

/** An amount per request, and its variance as judged from how much the slices disagree. */
function perRequest(slices: readonly Cell[][], readAmount: (cell: Cell) => number, readSize: (cell: Cell) => number) {
  const parts = slices
    .map((cells) => {
      const part = { amount: 0, size: 0 };
      for (const cell of cells) {
        part.amount += readAmount(cell);
        part.size += readSize(cell);
      }
      return part;
    })
    .filter(({ size }) => size > 0);
  const total = sum(parts.map(({ size }) => size));
  const value = sum(parts.map(({ amount }) => amount)) / total;
  const squares = sum(parts.map(({ amount, size }) => (amount - value * size) ** 2));
  return { value, total, variance: (squares * parts.length) / Math.max(1, parts.length - 1) / total ** 2 };
}

function estimateClustering({ value, total, variance }: ReturnType<typeof perRequest>): number {
  return value > 0 && value < 1 ? Math.sqrt(Math.max(1, (variance * total) / (value * (1 - value)))) : 1;
}

const successesIn = ({ successes }: Cell) => successes.count;

/** Woodruff's method: Wilson's interval of the share below the figure, read back as latencies. */
function percentileErrors(parts: SortedPart[], slices: Cell[][], share: number, figure: number): Errors {
  const below = ({ successes }: Cell) => countBelow(successes, figure, true);
  const clustering = estimateClustering(perRequest(slices, below, successesIn));
  const count = countSamples(parts);
  const weight = (reach * clustering) ** 2 / count;
  const margin = Math.sqrt(weight * share * (1 - share) + weight ** 2 / 4);
  const [down, up] = [-margin, margin].map((offset) => {
    const end = Math.max(0, Math.min(1, (share + weight / 2 + offset) / (1 + weight)));
    return Math.abs(logOf(findPercentile(parts, 100 * end)) - logOf(figure)) / reach;
  }) as [number, number];
  // With few requests above the figure, how high it could have been does not show.
  return [down, count * (1 - share) < 2 * reach ** 2 ? Math.max(up, down) : up, clustering];
}

/** The mean of a function of the latencies, from evenly spaced ones where they are many. */
function average(parts: SortedPart[], transform: (latencyMs: number) => number): number {
  let total = 0;
  for (const part of parts) {
    const step = Math.max(1, part.count / mostForSpread);
    for (let at = step / 2; at < part.count; at += step) total += step * transform(valueAt(part, Math.floor(at)));
  }
  return total / countSamples(parts);
}

function meanErrors(parts: SortedPart[], slices: Cell[][], mean: number): Errors {
  const independent = Math.sqrt(average(parts, (value) => (value - mean) ** 2) / countSamples(parts));
  const { variance } = perRequest(slices, ({ successes }) => successes.totalMs, successesIn);
  const error = Math.max(independent, Math.sqrt(variance));
  return independent > 0 ? [error / mean, error / mean, error / independent] : [0, 0, 1];
}

/** Of some labels together: `parts` are their successes, and `courses` their requests through time. */
export function measureNoise(
  parts: SortedPart[],
  figures: LatencyStats | null,
  courses: readonly Cell[][],
  bucketSeconds: number,
): Noise {
  const slices = cutSlices(courses, bucketSeconds);
  const sent = (cell: Cell) => successesIn(cell) + cell.failed;
  const failures = rounded(estimateClustering(perRequest(slices, ({ failed }) => failed, sent)));
  if (!figures) return { failures };
  const short = <Values extends number[]>(values: Values) => values.map((value) => Number(value.toFixed(4))) as Values;
  const p10Ms = findPercentile(parts, 10);
  const at = (share: number, figure: number) => short(percentileErrors(parts, slices, share, figure));
  return {
    mean: short(meanErrors(parts, slices, figures.mean)),
    p10: at(0.1, p10Ms),
    p50: at(0.5, figures.p50),
    p90: at(0.9, figures.p90),
    p95: at(0.95, figures.p95),
    p99: at(0.99, figures.p99),
    max: at(1, figures.max),
    failures,
    p10Ms: rounded(p10Ms),
  };
}
