import type { Durations } from '../../../model/recording.js';
import { inSteps } from '../../stretches.js';
import type { Clock } from '../samples/clock.js';
import type { Grid } from '../samples/grid.js';
import type { LabelTally } from '../samples/tally.js';

/** Latencies are counted in bins, four to each doubling. They serve to search; what is reported is exact. */
export const binsPerDoubling = 4;
const binCount = 128;
const failedBin = binCount - 1;
const mostSlices = 120;
const mostTracks = 200;
const fewestForTrack = 40;

/** Some labels' requests, by the slice of the run in which they started. */
export interface Track {
  rows: LabelTally[];
  /** For each slice, the successes in each bin, and last the failures. */
  slices: Uint32Array[];
  medianBin: number;
}

export const bucketsPerSlice = (clock: Clock) => Math.ceil(clock.bucketCount / mostSlices);
export const failuresIn = (slice: Uint32Array) => slice[failedBin]!;

export function successesIn(slice: Uint32Array, fromBin = 0): number {
  let count = 0;
  for (let bin = fromBin; bin < failedBin; bin++) count += slice[bin]!;
  return count;
}

export const binTotalOf = (slice: Uint32Array) =>
  slice.subarray(0, failedBin).reduce((all, n, bin) => all + n * bin, 0);

function emptySlices(length: number): Uint32Array[] {
  const counts = new Uint32Array(length * binCount);
  return Array.from({ length }, (_, at) => counts.subarray(at * binCount, (at + 1) * binCount));
}

export function pooled(slices: readonly Uint32Array[]): Uint32Array {
  const all = new Uint32Array(binCount);
  for (const slice of slices) for (let bin = 0; bin < binCount; bin++) all[bin]! += slice[bin]!;
  return all;
}

export function binAt(slice: Uint32Array, share: number): number {
  let left = share * successesIn(slice);
  return slice.findIndex((count) => (left -= count) <= 0);
}

const float = new Float32Array(1);
const floatBits = new Uint32Array(float.buffer);

function countInBins(latencies: Durations, from: number, to: number, slice: Uint32Array): void {
  for (let index = from; index < to; index++) {
    // A float's exponent and its next two bits are a logarithm that costs nothing. 508 stands for 1 ms.
    float[0] = latencies[index]! + 1;
    slice[Math.min((floatBits[0]! >>> 21) - 508, failedBin - 1)]!++;
  }
}

function trackOf(grid: Grid, rows: LabelTally[], clock: Clock): Track {
  const stretches = inSteps(clock.bucketCount, bucketsPerSlice(clock));
  const slices = emptySlices(stretches.length);
  stretches.forEach((buckets, at) => {
    for (const row of rows) {
      const [from, to] = [grid.edge(row, 'succeeded', buckets.from), grid.edge(row, 'succeeded', buckets.to)];
      countInBins(grid.latencies, from, to, slices[at]!);
      slices[at]![failedBin]! += grid.count(row, 'failed', buckets);
    }
  });
  return { rows, slices, medianBin: binAt(pooled(slices), 0.5) };
}

/** A track for each of the commonest labels, and a last one for all the others. */
export function tracksOf(grid: Grid, rows: readonly LabelTally[], clock: Clock): Track[] {
  const size = (row: LabelTally) => row.succeeded + row.failed;
  const common = rows
    .filter((row) => size(row) >= fewestForTrack)
    .sort((a, b) => size(b) - size(a))
    .slice(0, mostTracks);
  const groups = [...common.map((row) => [row]), rows.filter((row) => !common.includes(row))];
  return groups.filter((group) => group.length > 0).map((group) => trackOf(grid, group, clock));
}

function addShifted(slice: Uint32Array, shift: number, total: Uint32Array): void {
  total[failedBin]! += slice[failedBin]!;
  for (let bin = 0; bin < failedBin; bin++) {
    if (slice[bin] !== 0) total[Math.max(0, Math.min(bin + shift, failedBin - 1))]! += slice[bin]!;
  }
}

/** Each track's latencies are taken relative to its own median, so that a changing mix of labels changes nothing. */
export function together(tracks: readonly Track[]): Track {
  const slices = emptySlices(tracks[0]!.slices.length);
  const medianBin = binCount / 2;
  for (const track of tracks)
    track.slices.forEach((slice, at) => addShifted(slice, medianBin - track.medianBin, slices[at]!));
  return { rows: tracks.flatMap((track) => track.rows), slices, medianBin };
}
