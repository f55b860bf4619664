import type { Episode } from '../../../model/episodes.js';
import { groupBy } from '../../numbers.js';
import type { Stretch } from '../../stretches.js';
import { traceCourses } from '../samples/courses.js';
import type { Measured } from '../samples/measure.js';
import type { LabelTally } from '../samples/tally.js';

/** A run's requests in slices of time: a track for each common label, the commonest first, and one for all the rare ones. */
export function buildTracks({ requestRows, grid, clock, labelCourses }: Measured) {
  const size = (row: LabelTally) => row.succeeded + row.failed;
  const rows = requestRows.toSorted((a, b) => size(b) - size(a));
  const common = new Set(rows.filter((row) => size(row) >= 40).slice(0, 100));
  const groups = groupBy(rows, (row) => common.has(row) && row);
  const { courses, bucketSeconds: sliceSeconds } = traceCourses(grid, groups, clock, labelCourses);
  const width = sliceSeconds / clock.bucketSeconds;
  /** Null stands for all tracks. */
  const rowsIn = (track: number | null) => (track === null ? rows : groups[track]!);
  return {
    grid,
    courses,
    sliceSeconds,
    labels: groups.filter((group) => group.length === 1).length,
    bucketsPerSlice: width,
    rowsIn,
    inBuckets: ({ from, to }: Stretch) => ({ from: from * width, to: Math.min(to * width, clock.bucketCount) }),
    /** What an episode says of where it is. */
    locate: (track: number | null, buckets: Stretch): Omit<Episode, 'kind' | 'course'> => ({
      label: track === null ? null : rowsIn(track)[0]!.name,
      fromSeconds: buckets.from * clock.bucketSeconds,
      toSeconds: buckets.to * clock.bucketSeconds,
    }),
  };
}

export type Tracks = ReturnType<typeof buildTracks>;
