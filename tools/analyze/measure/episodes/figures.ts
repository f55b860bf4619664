// The exact figures of what the search found, from the samples. Stretches are in the run's buckets here, not in slices.
import type { Episode } from '../../../model/episodes.js';
import { rounded, sum } from '../../numbers.js';
import type { Stretch } from '../../stretches.js';
import type { Grid } from '../samples/grid.js';
import { countBelow, findPercentile, type SortedPart, valueAtPosition } from '../samples/sorted.js';
import type { LabelTally } from '../samples/tally.js';
import { slowFrom } from './shares.js';

type Course = Episode['course'];

const percentileIn = (part: SortedPart, percentile: number) =>
  part.count > 0 ? rounded(findPercentile([part], percentile)) : NaN;

/** A percentile of quick and slow labels together can hide what each shows. The commonest that bears it out then stands in. */
function borneOut(rows: LabelTally[], measure: (rows: LabelTally[]) => Course | null): Course | null {
  const together = measure(rows);
  for (const row of together || rows.length === 1 ? [] : rows.slice(0, 3)) {
    const own = measure([row]);
    if (own) return { ...own, of: row.name };
  }
  return together;
}

/** From the first bucket with a hit to the last. */
export function trimmed({ from, to }: Stretch, hitsIn: (bucket: Stretch) => number): Stretch {
  while (from < to && hitsIn({ from, to: from + 1 }) === 0) from++;
  while (from < to && hitsIn({ from: to - 1, to }) === 0) to--;
  return { from, to };
}

export const driftCourse = (grid: Grid, rows: LabelTally[], [start, end]: [Stretch, Stretch], size: number) =>
  borneOut(rows, (some) => {
    const medianIn = (stretch: Stretch) => percentileIn(grid.sorted(some, 'succeeded', stretch), 50);
    const [from, to] = [medianIn(start), medianIn(end)];
    const ofFitted = Math.log(to / from) / size;
    // A clock of whole milliseconds moves a median by one for next to nothing.
    return to - from > 1 && ofFitted >= 1 / 2 && ofFitted <= 2 ? { metric: 'p50', from, to } : null;
  });

export const tailCourse = (grid: Grid, rows: LabelTally[], [before, during]: [Stretch, Stretch], size: number) =>
  borneOut(rows, (some) => {
    const from = percentileIn(grid.sorted(some, 'succeeded', before), 95);
    const latencies = grid.sorted(some, 'succeeded', during);
    const quick = countBelow(latencies, slowFrom(from), false);
    const share = rounded(1 - quick / latencies.count);
    // The search has the share's size as an angle.
    if (!(from >= 0 && share >= Math.sin(size) ** 2 / 2)) return null;
    const medianMs = rounded(valueAtPosition([latencies], (quick + latencies.count - 1) / 2));
    return { metric: 'p95', from, to: percentileIn(latencies, 95), slow: { share, medianMs } };
  });

export const countIn = (grid: Grid, rows: LabelTally[], outcome: 'failed' | 'succeeded', stretches: Stretch[]) =>
  sum(rows.flatMap((row) => stretches.map((stretch) => grid.count(row, outcome, stretch))));

export function failureCourse(grid: Grid, rows: LabelTally[], calm: Stretch[], during: Stretch): Course | null {
  const rateIn = (stretches: Stretch[]) => {
    const failed = countIn(grid, rows, 'failed', stretches);
    return failed / (failed + countIn(grid, rows, 'succeeded', stretches));
  };
  const [from, to] = [rateIn(calm), rateIn([during])];
  return to > from ? { metric: 'error-rate', from, to } : null;
}
