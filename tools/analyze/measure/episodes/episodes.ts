import type { Episode } from '../../../model/episodes.js';
import { limits } from '../../../model/limits.js';
import type { Load } from '../../../model/run-facts.js';
import type { Timeline } from '../../../model/run.js';
import { groupBy, sum } from '../../numbers.js';
import { joined, type Stretch, stretchesOf } from '../../stretches.js';
import type { Measured } from '../samples/measure.js';
import { countBelow } from '../samples/sorted.js';
import { risesIn } from './attribute.js';
import { countIn, driftCourse, failureCourse, tailCourse, trimmed } from './figures.js';
import { median, takeMedians, rulesOutDrift, warmUpEnd } from './medians.js';
import { parts, type Point, pooled, together, without } from './search.js';
import { takeFailureShares, share, findSlowMs, takeSlowShares } from './shares.js';
import { findSteadySlices } from './steady.js';
import { type Tracks, buildTracks } from './tracks.js';

type Found = Stretch & { track: number | null; size: number };

const touching = (found: Found[], track: number | null) =>
  found.filter((each) => track === null || each.track === null || each.track === track);

/** A track's stretches that are at most a slice apart are one. */
function stretchesIn(
  series: Point[][],
  labels: number,
  adjust?: (rise: Stretch, track: number | null) => Stretch,
): Found[] {
  return groupBy(risesIn(series, share, labels), ({ track }) => track).flatMap((found) => {
    const rises = found.map(({ rise, track }) => adjust?.(rise, track) ?? rise).sort((a, b) => a.from - b.from);
    const size = Math.min(...found.map(({ rise }) => rise.size));
    return joined(rises, 1).map((stretch) => ({ ...stretch, track: found[0]!.track, size }));
  });
}

/**
 * Failures that set in or fade slowly are too few at their edges for the search. So an edge moves out to the nearest
 * slice without any, if that is no further than the stretch is long and the failures on the way stand out from the rest.
 */
function widen(stretch: Stretch, shares: Point[]): Stretch {
  const { from, to } = stretch;
  const countFailing = (outside: Point[]) =>
    Math.max(
      0,
      outside.slice(0, to - from + 1).findIndex(({ value, weight }) => weight > 0 && value === 0),
    );
  const wide = { from: from - countFailing(shares.slice(0, from).reverse()), to: to + countFailing(shares.slice(to)) };
  const edges = pooled(without(shares, [stretch]).slice(wide.from, wide.to));
  return edges.value > limits.concentration * pooled(without(shares, [wide])).value ? wide : stretch;
}

/** Failures count under any load, and from the first second. */
function failureStretches({ grid, courses, labels, rowsIn, inBuckets, locate }: Tracks): Episode[] {
  const shares = courses.map(takeFailureShares);
  const found = stretchesIn(shares, labels, (rise, track) =>
    widen(rise, track === null ? together(shares) : shares[track]!),
  );
  return found.flatMap(({ track, ...stretch }) => {
    const rows = rowsIn(track);
    const isCalm = courses[0]!.map((_, at) => !touching(found, track).some(({ from, to }) => at >= from && at < to));
    const during = trimmed(inBuckets(stretch), (bucket) => countIn(grid, rows, 'failed', [bucket]));
    const course = failureCourse(grid, rows, stretchesOf(isCalm).map(inBuckets), during);
    return course ? { kind: 'failure-stretch', ...locate(track, during), course } : [];
  });
}

function drifts({ grid, sliceSeconds, labels, rowsIn, inBuckets, locate }: Tracks, medians: Point[][]) {
  return risesIn(medians, median(sliceSeconds), labels).flatMap(({ track, rise: { from, size, residuals } }) => {
    const used = residuals.flatMap(({ weight }, at) => (weight > 0 ? at : []));
    const count = Math.ceil(used.length / parts);
    const start = { from: used[0]!, to: used[count - 1]! + 1 };
    const end = { from: used.at(-count)!, to: used.at(-1)! + 1 };
    const course = driftCourse(grid, rowsIn(track), [inBuckets(start), inBuckets(end)], size);
    const found = { track, size, from, to: end.to };
    return course ? { ...found, episode: { kind: 'drift', ...locate(track, inBuckets(found)), course } as const } : [];
  });
}

function tailRises(tracks: Tracks, found: Found[], slowMs: number[], steady: Stretch): Episode[] {
  const { grid, courses, rowsIn, inBuckets, locate } = tracks;
  return found.flatMap(({ track, size, ...stretch }, position) => {
    const measureSlow = (own: number, bucket: Stretch) => {
      const latencies = grid.sorted(rowsIn(own), 'succeeded', bucket);
      return latencies.count - countBelow(latencies, slowMs[own]!, false);
    };
    const own = track === null ? [...courses.keys()] : [track];
    const during = trimmed(inBuckets(stretch), (bucket) => sum(own.map((each) => measureSlow(each, bucket))));
    const where = locate(track, during);
    // What is slow from the start, or only at the start, is a warm-up.
    const isWarmUp = stretch.from <= 1 || stretch.to <= steady.from + 1;
    if (isWarmUp || where.toSeconds - where.fromSeconds < limits.tailSeconds) return [];
    const previous = found[position - 1]?.track === track ? found[position - 1]!.to : 0;
    const before = { from: Math.max(previous, stretch.from - (steady.to >> 2)), to: stretch.from };
    const course = tailCourse(grid, rowsIn(track), [inBuckets(before), during], size);
    return course ? { kind: 'tail-rise', ...where, course } : [];
  });
}

/** What changed in the course of a run, and whether latency is known not to have risen. */
export function findEpisodes(measured: Measured, timeline: Timeline, model: Load['model']) {
  const tracks = buildTracks(measured);
  const { courses, sliceSeconds, bucketsPerSlice } = tracks;
  const failing = failureStretches(tracks);
  const steady = findSteadySlices(timeline, measured.traffic.buckets, model, bucketsPerSlice);
  if (!steady) return { episodes: failing, isLatencySteady: false };
  const after = { from: steady.to, to: Infinity };
  const slowStretches = (slowMs: number[]) =>
    stretchesIn(
      courses.map((course, track) => without(takeSlowShares(course, slowMs[track]!), [after])),
      tracks.labels,
    );

  // A slow spell that passes must not hide a drift.
  const usualMs = courses.map((course) => findSlowMs(course, steady));
  const slow = slowStretches(usualMs);
  const passing = slow.filter(({ to }) => to < steady.to - (steady.to - steady.from) / parts);
  const medians = courses.map((course) => takeMedians(course));
  const warmUp = { from: 0, to: warmUpEnd(medians, steady, sliceSeconds) };
  const steadyMedians = medians.map((points, track) => without(points, [warmUp, ...touching(passing, track), after]));
  const drifted = drifts(tracks, steadyMedians);

  // What is slow only because of a drift is no news.
  const slowMs = usualMs.map(
    (ms, track) => ms * Math.exp(Math.max(0, ...touching(drifted, track).map(({ size }) => size))),
  );
  const tails = tailRises(tracks, drifted.length > 0 ? slowStretches(slowMs) : slow, slowMs, steady);
  const p90s = courses.map((course) => without(takeMedians(course, 90), [warmUp, after]));
  const rises = [...drifted.map(({ episode }) => episode), ...tails];
  return {
    episodes: [...failing, ...rises],
    isLatencySteady: rises.length === 0 && rulesOutDrift(medians, steadyMedians, p90s, sliceSeconds),
  };
}
