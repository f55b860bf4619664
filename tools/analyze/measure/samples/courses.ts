import type { Label } from '../../../model/run.js';
import { roundedSeries, sum } from '../../numbers.js';
import { inSteps } from '../../stretches.js';
import type { Clock } from './clock.js';
import type { Grid, Row } from './grid.js';
import { findPercentile, type SortedPart } from './sorted.js';

/** The requests of one label that were sent in one bucket. */
export interface Cell {
  successes: SortedPart;
  failed: number;
}

export interface Courses {
  bucketSeconds: number;
  courses: Cell[][];
  findCourse(row: Row): Cell[] | undefined;
}

/** These bound a report's size, whatever the number of labels. */
const mostCells = 12_000;
const mostBuckets = 180;

/** Follows each group of labels through time, in buckets that are wider than the run's. What is `known` is not sorted again. */
export function traceCourses(
  grid: Grid,
  groups: readonly Row[][],
  { bucketCount, bucketSeconds }: Clock,
  known?: Courses,
): Courses {
  const widening = Math.ceil(bucketCount / Math.min(mostBuckets, Math.floor(mostCells / groups.length)));
  const trace = (rows: Row[]): Cell[] =>
    (rows.length === 1 && known?.bucketSeconds === bucketSeconds * widening && known.findCourse(rows[0]!)) ||
    inSteps(bucketCount, widening).map((buckets) => ({
      successes: grid.sorted(rows, 'succeeded', buckets),
      failed: sum(rows.map((row) => grid.count(row, 'failed', buckets))),
    }));
  const courses = groups.map(trace);
  return {
    bucketSeconds: bucketSeconds * widening,
    courses,
    findCourse: (row) => courses[groups.findIndex((rows) => rows[0] === row)],
  };
}

export function buildLabelTimeline(course: readonly Cell[], bucketSeconds: number): Label['timeline'] {
  const sent = ({ successes, failed }: Cell) => successes.count + failed;
  const percentiles = (percentile: number) =>
    roundedSeries(course.map(({ successes }) => (successes.count ? findPercentile([successes], percentile) : null)));
  return {
    bucketSeconds,
    sentPerSecond: roundedSeries(course.map((cell) => sent(cell) / bucketSeconds)),
    errorRate: roundedSeries(course.map((cell) => (sent(cell) === 0 ? null : cell.failed / sent(cell)))),
    p50Ms: percentiles(50),
    p95Ms: percentiles(95),
  };
}
