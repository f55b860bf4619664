import type { Label } from '../../../model/run.js';
import { roundedSeries, sum } from '../../numbers.js';
import { inSteps } from '../../stretches.js';
import type { Clock } from './clock.js';
import type { Grid, Row } from './grid.js';
import { percentileOf, type SortedPart } from './sorted.js';

/** The requests of one label that were sent in one bucket. */
export interface Cell {
  successes: SortedPart;
  failed: number;
}

/** These bound a report's size, whatever the number of labels. */
const mostCells = 12_000;
const mostBuckets = 180;

/** Follows each group of labels through time, in buckets that are wider than the run's. */
export function coursesOf(grid: Grid, groups: readonly Row[][], { bucketCount, bucketSeconds }: Clock) {
  const widening = Math.ceil(bucketCount / Math.min(mostBuckets, Math.floor(mostCells / groups.length)));
  const courseOf = (rows: Row[]): Cell[] =>
    inSteps(bucketCount, widening).map((buckets) => ({
      successes: grid.sorted(rows, 'succeeded', buckets),
      failed: sum(rows.map((row) => grid.count(row, 'failed', buckets))),
    }));
  return { bucketSeconds: bucketSeconds * widening, courses: groups.map(courseOf) };
}

export function labelTimelineOf(course: readonly Cell[], bucketSeconds: number): Label['timeline'] {
  const sent = ({ successes, failed }: Cell) => successes.count + failed;
  const percentiles = (percentile: number) =>
    roundedSeries(course.map(({ successes }) => (successes.count ? percentileOf([successes], percentile) : null)));
  return {
    bucketSeconds,
    sentPerSecond: roundedSeries(course.map((cell) => sent(cell) / bucketSeconds)),
    errorRate: roundedSeries(course.map((cell) => (sent(cell) === 0 ? null : cell.failed / sent(cell)))),
    p50Ms: percentiles(50),
    p95Ms: percentiles(95),
  };
}
