import type { Episode } from '../../../model/episodes.js';
import type { Recording } from '../../../model/recording.js';
import type { Load } from '../../../model/run-facts.js';
import type { Timeline } from '../../../model/run.js';
import { sum } from '../../numbers.js';
import type { Measured } from '../samples/measure.js';
import { samplesOf, type Span } from './exact.js';
import { kinds } from './kinds.js';
import { bucketsPerSlice, together, type Track, tracksOf } from './slices.js';
import { steadySlicesOf } from './steady.js';

/** Each takes passes over the samples, and more would be no news. */
const mostLabels = 10;

const overlapOf = (a: Span, b: Span) =>
  Math.max(0, Math.min(a.toSeconds, b.toSeconds) - Math.max(a.fromSeconds, b.fromSeconds));

/** What changed in the course of a run. It is put down to labels when the other labels, taken together, show it under half as strongly. */
export function episodesOf(
  recording: Recording,
  { requestRows, clock, traffic, grid }: Measured,
  timeline: Timeline,
  model: Load['model'],
): Episode[] {
  const tracks = tracksOf(grid, requestRows, clock);
  const axis = {
    sliceSeconds: bucketsPerSlice(clock) * clock.bucketSeconds,
    tracks: tracks.length,
    steady: steadySlicesOf(timeline, traffic.buckets, model, bucketsPerSlice(clock)),
  };
  const samplesIn = samplesOf(recording, grid, clock);
  const all = together(tracks);
  return (Object.keys(kinds) as Episode['kind'][]).flatMap((kind) => {
    const search = (track: Track) => kinds[kind].search(track, axis);
    const episodesIn = (track: Track, label: string | null, measures = search(track)) =>
      measures.flatMap((measure) => {
        const figures = measure(samplesIn(track));
        return figures ? [{ kind, label, ...figures }] : [];
      });
    if (requestRows.length === 1) return episodesIn(tracks[0]!, null);
    const isConfinedTo = (some: readonly Track[], whole: Track, span: Span) => {
      const others = tracks.filter((track) => !some.includes(track));
      const strengthIn = (track: Track) => kinds[kind].strength(track, axis, span);
      return others.length > 0 && !(strengthIn(together(others)) >= strengthIn(whole) / 2);
    };
    const found = episodesIn(all, null);
    const ofLabels = tracks
      .map((track) => ({ track, measures: track.rows.length === 1 ? search(track) : [] }))
      .filter(({ measures }) => measures.length > 0)
      .slice(0, mostLabels)
      .flatMap(({ track, measures }) =>
        episodesIn(track, track.rows[0]!.name, measures).map((episode) => ({ track, episode })),
      );
    // Each is held against all the others: those in which nothing was found are the ones that chance spared.
    const own = ofLabels.filter(({ track, episode }) => isConfinedTo([track], track, episode));
    const shared = found.filter((span) => {
      const blamed = own.filter(({ episode }) => overlapOf(episode, span) > 0).map(({ track }) => track);
      return blamed.length === 0 || !isConfinedTo(blamed, all, span);
    });
    const isTold = (span: Span) => sum(shared.map((whole) => overlapOf(whole, span))) > overlapOf(span, span) / 2;
    return [...shared, ...ofLabels.map(({ episode }) => episode).filter((episode) => !isTold(episode))];
  });
}
