import { limits } from '../../../model/limits.js';
import { number, percent } from '../../../text/words.js';
import { highest, mean } from '../../numbers.js';
import { type Stretch, within } from '../../stretches.js';
import type { Cause, Finding } from './cause.js';
import { lasting, latencyEvidence, type Observed, recorded, secondsOf } from './observed.js';

/** Full collections come in bursts, so a second is judged with so many before and after it. */
const aroundSeconds = 2;

/** A runtime's count of its pauses leaves out the marking that it does in steps, which its stacks show. */
function pausedIn(observed: Observed, bucket: number): number {
  const sampled = (observed.threads?.[bucket]!.gc ?? 0) / (observed.server?.processes ?? 1);
  return Math.min(1, Math.max((recorded(observed, 'pause')[bucket] ?? 0) / 100, sampled));
}

function explain(observed: Observed, stretches: Stretch[]): Finding {
  const paused = mean(within([...observed.buckets.keys()], stretches).map((bucket) => pausedIn(observed, bucket)));
  const heap = highest(within(recorded(observed, 'heap'), stretches));
  const most = highest(recorded(observed, 'maximum-heap'));
  return {
    headline: 'Memory pressure',
    evidence: [
      `For ${number(secondsOf(stretches, observed))} s the garbage collector stopped the service ${percent(paused)} of the time.`,
      ...(heap === null
        ? []
        : [`The heap reached ${number(heap)} MB${most ? `, of at most ${number(most)} MB` : ''}.`]),
      ...latencyEvidence(stretches, observed, observed.unloadedMs),
    ],
  };
}

function isPaused(observed: Observed, bucket: number): boolean {
  const reach = Math.floor(aroundSeconds / observed.timeline.bucketSeconds);
  const around = Array.from({ length: 2 * reach + 1 }, (_, step) => bucket - reach + step).filter(
    (each) => observed.buckets[each],
  );
  return (
    mean(around.map((each) => pausedIn(observed, each))) >= limits.pausedShare &&
    observed.buckets[bucket]!.meanInFlight > 0
  );
}

/** The collector keeps stopping the service. */
export const memoryPressure: Cause = {
  noun: 'memory pressure',
  needs: ['pause'],
  rule: (observed) => lasting(observed, isPaused),
  explain,
};
