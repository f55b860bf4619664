import { limits } from '../../../model/limits.js';
import { mean, sum } from '../../numbers.js';

function squaresAbout(shape: readonly number[], levels: readonly number[]): number {
  const [centre, level] = [mean(shape), mean(levels)];
  const together = sum(shape.map((value, at) => (value - centre) * (levels[at]! - level)));
  return (
    sum(levels.map((value) => (value - level) ** 2)) - together ** 2 / sum(shape.map((value) => (value - centre) ** 2))
  );
}

/** How far the levels lie from the course that fits them best: flat, then sloping, then flat. That covers a line and a step. */
export function scatterOf(levels: readonly number[]): number {
  let least = Infinity;
  for (let from = 0; from < levels.length; from++) {
    for (let to = from + 1; to < levels.length; to++) {
      const shape = levels.map((_, at) => Math.max(from, Math.min(to, at)));
      least = Math.min(least, squaresAbout(shape, levels));
    }
  }
  return Math.sqrt(Math.max(0, least) / (levels.length - 4));
}

/** Chance gives a rise of k scatters about as often as k⁻⁸, so this keeps many labels to the false alarms of one. */
export const scattersNeeded = (labels: number): number => limits.driftScatters * labels ** (1 / 8);
