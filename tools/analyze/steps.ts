import { limits } from '../model/limits.js';
import { logOf, median, sum } from './numbers.js';

export interface Step {
  /** The first figure at the new level. */
  index: number;
  before: number;
  after: number;
}

/** The median distance between neighbours of a normal series, in its standard deviations. */
const NEIGHBOUR_DISTANCE = 0.954;

/**
 * Where a series of positive figures moved to another level. It is split into the levels that fit it best, each split at
 * a price that its own scatter sets. A level needs two figures, so that one odd batch is no step; only the last may have one.
 */
export function stepsOf(figures: readonly number[]): Step[] {
  if (figures.length < limits.fewestTrendBatches) return [];
  const logs = figures.map(logOf);
  const distances = logs.slice(1).map((value, index) => Math.abs(value - logs[index]!));
  const scatter = Math.max(median(distances)! / NEIGHBOUR_DISTANCE, limits.leastTrendScatter);
  const price = scatter * limits.stepScatters;

  const best = [{ cost: 0, starts: [] as number[] }];
  for (let end = 1; end <= logs.length; end++) {
    best[end] = { cost: Infinity, starts: [] };
    for (let start = 0; start <= end - (end === logs.length ? 1 : 2); start++) {
      const level = logs.slice(start, end);
      const middle = median(level)!;
      const cost = best[start]!.cost + price + sum(level.map((value) => Math.abs(value - middle)));
      if (cost < best[end]!.cost) best[end] = { cost, starts: [...best[start]!.starts, start] };
    }
  }
  const { starts } = best.at(-1)!;
  const levels = starts.map((start, level) => median(figures.slice(start, starts[level + 1]))!);
  return starts.slice(1).map((index, level) => ({ index, before: levels[level]!, after: levels[level + 1]! }));
}
