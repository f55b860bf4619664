import { limits } from '../../../model/limits.js';
import type { Load } from '../../../model/run-facts.js';
import type { Timeline } from '../../../model/run.js';
import { highest, known, mean, median, type Series, sum } from '../../numbers.js';
import { evenParts, type Stretch, within } from '../../stretches.js';
import type { Bucket } from '../samples/traffic.js';
import { offeredRates } from '../timeline.js';

const parts = 8;
const sureErrors = 3;

/** Whether any part of the stretch lies above its first quarter. Counts must do so by more than chance. */
function rises(series: Series, stretch: Stretch, countsPerUnit = Infinity): boolean {
  const [first, second, ...later] = evenParts(stretch, parts).map((part) => known(within(series, [part])));
  const start = [...first!, ...second!];
  return later.some((part) => {
    const chance = sureErrors * Math.sqrt((1 / sum(start) + 1 / sum(part)) / countsPerUnit) || 0;
    return mean(part) > mean(start) * (1 + Math.max(limits.steadyLoadShare, chance));
  });
}

/**
 * The slices, after the warm-up, in which the load was up and did not rise further; null when they are too few.
 * Only there does a rise in latency say something about the server alone.
 */
export function findSteadySlices(
  timeline: Timeline,
  buckets: readonly Bucket[],
  model: Load['model'],
  bucketsPerSlice: number,
): Stretch | null {
  if (model === 'burst') return null;
  const seconds = bucketsPerSlice * timeline.bucketSeconds;
  // The last slice in which requests were sent is seldom a whole one.
  const length = Math.floor(buckets.findLastIndex(({ sent }) => sent > 0) / bucketsPerSlice);
  const sliced = (series: Series) =>
    Array.from({ length }, (_, at) => {
      const values = known(series.slice(at * bucketsPerSlice, (at + 1) * bucketsPerSlice));
      return values.length === 0 ? null : mean(values);
    });
  const warmUp = Math.ceil(Math.min(limits.warmUpSeconds / seconds, length / 10));
  const isLong = ({ from, to }: Stretch) =>
    (to - from) * seconds >= limits.steadySeconds && to - from >= Math.max(parts, length / 3);
  if (!isLong({ from: warmUp, to: length })) return null;

  const planned = timeline.plannedPerSecond && sliced(timeline.plannedPerSecond);
  const rate = sliced(offeredRates(timeline));
  const inFlight = sliced(buckets.map((bucket) => bucket.meanInFlight));
  // An open model takes on users because responses are slow: its rate stays, and its users are mostly in flight.
  const followLatency =
    model === 'open' ||
    (model === null &&
      !rises(rate, { from: 0, to: length }, seconds) &&
      (highest(timeline.users ?? []) ?? 0) <= 2 * highest(timeline.inFlight)!);
  const users = timeline.users && !followLatency ? sliced(timeline.users) : null;

  const set = planned ?? users ?? rate;
  const level = (1 - limits.steadyLoadShare) * median(set)!;
  const from = Math.max(
    warmUp,
    set.findIndex((value) => value !== null && value >= level),
  );
  // Where only the rate is known, it may have fallen because the answers are slow, with as many in flight as before.
  const isUp = (at: number) =>
    (set[at] ?? -1) >= level || (set === rate && inFlight[at]! >= (1 - limits.steadyLoadShare) * median(inFlight)!);
  const stretch = { from, to: set.findLastIndex((_, at) => isUp(at)) + 1 };
  if (!isLong(stretch)) return null;
  // Users who get quicker answers send more, with no more in flight.
  const isRamp = planned
    ? rises(planned, stretch)
    : (users && rises(users, stretch)) || (rises(rate, stretch, seconds) && rises(inFlight, stretch));
  return isRamp ? null : stretch;
}
