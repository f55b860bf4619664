import type { Episode } from '../../../model/episodes.js';
import { limits } from '../../../model/limits.js';
import { rounded } from '../../numbers.js';
import { evenParts, joined, type Stretch, within } from '../../stretches.js';
import { countBelow, percentileOf } from '../samples/sorted.js';
import { added, concentrationsOf, outside, type Share } from './concentrations.js';
import { scatterOf, scattersNeeded } from './scatter.js';
import { percentileIn, type Span, type TrackSamples } from './exact.js';
import { binAt, binsPerDoubling, binTotalOf, failuresIn, pooled, successesIn, type Track } from './slices.js';

export interface Axis {
  sliceSeconds: number;
  steady: Stretch | null;
  /** How many tracks are searched, each with its chance of a false alarm. */
  tracks: number;
}

/** Gives the exact figures of what a search found; nothing when they do not bear it out. */
export type Measure = (samples: TrackSamples) => Omit<Episode, 'kind' | 'label'> | null;
type Search = (track: Track, axis: Axis) => Measure[];

const parts = 12;
const fewestInPart = 3;
const binsFor = (factor: number) => Math.log2(factor) * binsPerDoubling;
const spanOf = ({ from, to }: Stretch, { sliceSeconds }: Axis): Span => ({
  fromSeconds: from * sliceSeconds,
  toSeconds: to * sliceSeconds,
});

const poolsOf = ({ slices }: Track, stretch: Stretch, count: number) =>
  evenParts(stretch, count).map((part) => pooled(within(slices, [part])));
const levelOf = (pool: Uint32Array) => binTotalOf(pool) / successesIn(pool);

/** From the first third to the last, in bins. */
function riseOf(track: Track, stretch: Stretch): number {
  const [early, , late] = poolsOf(track, stretch, 3).map(levelOf);
  return late! - early!;
}

/** Latency is higher in both halves of the steady load's last third than in either of the first, and ends much higher. */
const drift: Search = (track, axis) => {
  if (!axis.steady) return [];
  const twelfths = evenParts(axis.steady, parts).filter(({ from, to }) => to > from);
  const sixths = poolsOf(track, axis.steady, 6);
  if (sixths.some((pool) => successesIn(pool) < 2 * fewestInPart)) return [];
  const levels = sixths.map(levelOf);
  const gap = Math.min(...levels.slice(-2)) - Math.max(...levels.slice(0, 2));
  const rise = riseOf(track, axis.steady);
  // On a straight line the gap is three quarters of the rise. Noise that happens to end high leaves hardly any.
  if (rise < binsFor(limits.clearFactor) || gap < rise / 4) return [];
  const scatter = scatterOf(poolsOf(track, axis.steady, parts).map(levelOf).filter(Number.isFinite));
  if (rise < scattersNeeded(track.rows.length > 1 ? 1 : axis.tracks) * scatter) return [];
  const span = spanOf(axis.steady, axis);
  const measure: Measure = ({ during }) => {
    const medianIn = (part: Stretch) => rounded(percentileIn(during(spanOf(part, axis)).latencies, 50));
    const [from, to] = [medianIn(twelfths[0]!), medianIn(twelfths.at(-1)!)];
    const isLarge = to >= limits.driftFactor * from && to - from >= limits.driftMs;
    return isLarge ? { ...span, course: { metric: 'p50', from, to } } : null;
  };
  return [measure];
};

/** In each slice, the successes that took far longer than the p95 of the calmer parts of the steady load. */
function slowSharesOf(track: Track, steady: Stretch): Share[] {
  const pools = poolsOf(track, steady, parts).filter((pool) => successesIn(pool) >= fewestInPart);
  const tails = pools.map((pool) => binAt(pool, 0.95)).sort((a, b) => a - b);
  const slowBin = Math.ceil((tails[tails.length >> 3] ?? Infinity) + binsFor(limits.slowFactor));
  return track.slices.map((slice) => ({ hits: successesIn(slice, slowBin), total: successesIn(slice) }));
}

const failedSharesOf = ({ slices }: Track): Share[] =>
  slices.map((slice) => ({ hits: failuresIn(slice), total: failuresIn(slice) + successesIn(slice) }));

function shareDuring(shares: Share[], span: Span, { sliceSeconds }: Axis): number {
  const stretch = { from: Math.floor(span.fromSeconds / sliceSeconds), to: Math.ceil(span.toSeconds / sliceSeconds) };
  const { hits, total } = added(within(shares, [stretch]));
  return hits / total;
}

/** For a while, many requests are slow. */
const tailRise: Search = (track, axis) => {
  const { steady, sliceSeconds } = axis;
  if (!steady) return [];
  const shares = slowSharesOf(track, steady).slice(0, steady.to);
  // What is slow from the start, or only at the start, is a warm-up, and what stays slow after a drift is that drift.
  const isOwn = ({ from, to }: Stretch) =>
    from > 1 && to > steady.from + 1 && (to < (shares.length * (parts - 1)) / parts || drift(track, axis).length === 0);
  const found = joined(concentrationsOf(shares, limits.slowShare), 1);
  return found.filter(isOwn).map((stretch) => ({ during, narrowed }) => {
    const whole = spanOf(stretch, axis);
    const calmFrom = Math.max(found[found.indexOf(stretch) - 1]?.to ?? 0, stretch.from - shares.length / 4);
    const calm = during({ fromSeconds: calmFrom * sliceSeconds, toSeconds: whole.fromSeconds });
    const from = percentileIn(calm.latencies, 95);
    const slowMs = Math.max(limits.slowFactor * from, from + limits.slowMs);
    const span = narrowed(whole, slowMs);
    if (span.toSeconds - span.fromSeconds < limits.tailSeconds) return null;
    const { latencies } = during(span);
    const quick = countBelow(latencies, slowMs, false);
    const slow = latencies.count - quick;
    const share = slow / latencies.count;
    if (share < limits.slowShare || slow < limits.fewestTellingFailures) return null;
    const figures = { from: rounded(from), to: rounded(percentileIn(latencies, 95)) };
    const medianMs = rounded(percentileOf([latencies], 50, quick));
    if (share * medianMs < limits.slowWeight * from) return null;
    return { ...span, course: { metric: 'p95', ...figures, slow: { share: rounded(share), medianMs } } };
  });
};

/** Failures count whatever the load was, and from the first second. */
const failureStretch: Search = (track, axis) => {
  const shares = failedSharesOf(track);
  const found = joined(concentrationsOf(shares, limits.notableLoss), 1);
  const rest = added(outside(shares, found));
  return found.map((stretch) => ({ during, narrowed }) => {
    const span = narrowed(spanOf(stretch, axis), null);
    const { latencies, failed } = during(span);
    const [from, to] = [rest.hits / rest.total, failed / (failed + latencies.count)];
    return rest.total > 0 ? { ...span, course: { metric: 'error-rate', from, to } } : null;
  });
};

interface Kind {
  search: Search;
  /** How strongly a track shows what was found elsewhere, even if too faintly to be found there. */
  strength: (track: Track, axis: Axis, span: Span) => number;
}

export const kinds: Record<Episode['kind'], Kind> = {
  'failure-stretch': {
    search: failureStretch,
    strength: (track, axis, span) => shareDuring(failedSharesOf(track), span, axis),
  },
  drift: { search: drift, strength: (track, { steady }) => riseOf(track, steady!) },
  'tail-rise': {
    search: tailRise,
    strength: (track, axis, span) => shareDuring(slowSharesOf(track, axis.steady!), span, axis),
  },
};
