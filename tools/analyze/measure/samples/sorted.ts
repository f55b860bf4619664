import type { Durations } from '../../../model/recording.js';
import type { LatencyStats } from '../../../model/run.js';
import { sum } from '../../numbers.js';

/** Latencies in rising order. Several parts together stand for their union, which is never built. */
export interface SortedPart {
  values: Durations;
  /** Where a value can stand for several samples: how many there are, up to and including it. */
  upTo: Uint32Array | null;
  count: number;
  /** Added up in sorted order, so that rounding cannot depend on the order of a file. */
  totalMs: number;
}

/** The first position whose value is not below `limit`, or with `orEqual` is above it. */
function bisect(values: Durations, limit: number, orEqual: boolean, from = 0, to = values.length): number {
  while (from < to) {
    const middle = (from + to) >>> 1;
    if (values[middle]! < limit || (orEqual && values[middle] === limit)) from = middle + 1;
    else to = middle;
  }
  return from;
}

/** How many samples the values before this position stand for. */
export function countBefore({ upTo }: SortedPart, position: number): number {
  return upTo === null || position === 0 ? position : upTo[position - 1]!;
}

/** How many samples of a part are below `limit`, or with `orEqual` not above it. */
export function countBelow(part: SortedPart, limit: number, orEqual: boolean): number {
  return countBefore(part, bisect(part.values, limit, orEqual));
}

export function countSamples(parts: readonly SortedPart[]): number {
  return parts.reduce((total, part) => total + part.count, 0);
}

/** Ranks count from zero. */
export function valueAt({ values, upTo }: SortedPart, rank: number): number {
  return values[upTo === null ? rank : bisect(upTo, rank, true)]!;
}

/** Narrows a range in each part around a pivot, until the pivot has the wanted rank. */
function valueAtRank(parts: readonly SortedPart[], rank: number): number {
  if (parts.length === 1) return valueAt(parts[0]!, rank);
  const ranges = parts.map((part) => ({ part, from: 0, to: part.values.length, atPivot: 0, pastPivot: 0 }));
  for (;;) {
    let widest = ranges[0]!;
    for (const range of ranges) if (range.to - range.from > widest.to - widest.from) widest = range;
    const pivot = widest.part.values[(widest.from + widest.to) >>> 1]!;
    let below = 0;
    let notAbove = 0;
    for (const range of ranges) {
      const { part, from, to } = range;
      below += countBefore(part, (range.atPivot = bisect(part.values, pivot, false, from, to)));
      notAbove += countBefore(part, (range.pastPivot = bisect(part.values, pivot, true, range.atPivot, to)));
    }
    if (rank >= below && rank < notAbove) return pivot;
    for (const range of ranges) {
      if (rank < below) range.to = range.atPivot;
      else range.from = range.pastPivot;
    }
  }
}

/** Between two ranks it is interpolated linearly. */
export function valueAtPosition(parts: readonly SortedPart[], position: number): number {
  const rank = Math.floor(position);
  const below = valueAtRank(parts, rank);
  return rank === position ? below : below + (valueAtRank(parts, rank + 1) - below) * (position - rank);
}

/** At p·(n−1), as k6 has it. */
export const findPercentile = (parts: readonly SortedPart[], percentile: number): number =>
  valueAtPosition(parts, (percentile / 100) * (countSamples(parts) - 1));

export function computeLatencyStats(allParts: readonly SortedPart[]): LatencyStats | null {
  const parts = allParts.filter((part) => part.count > 0);
  if (parts.length === 0) return null;
  return {
    mean: sum(parts.map((part) => part.totalMs)) / countSamples(parts),
    min: Math.min(...parts.map((part) => part.values[0]!)),
    max: Math.max(...parts.map((part) => part.values.at(-1)!)),
    p50: findPercentile(parts, 50),
    p90: findPercentile(parts, 90),
    p95: findPercentile(parts, 95),
    p99: findPercentile(parts, 99),
  };
}
