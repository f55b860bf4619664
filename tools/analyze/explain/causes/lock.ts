import { counted, number } from '../../../text/words.js';
import { known, mean } from '../../numbers.js';
import { type Stretch, within } from '../../stretches.js';
import type { Cause, Finding } from './cause.js';
import {
  holdsUp,
  isPoolTaken,
  lasting,
  latencyEvidence,
  type Observed,
  recorded,
  secondsOf,
  usesAllCores,
} from './observed.js';

/** Where waits are only counted, this many for each answer suggest that the pool's threads stand at a lock. */
const tellingContentions = 0.2;

const waitersOf = (observed: Observed) => observed.threads?.map(({ lock }) => lock) ?? recorded(observed, 'lock-wait');

export function isContended(observed: Observed, bucket: number): boolean {
  if (usesAllCores(observed, bucket)) return false;
  if (observed.threads) return holdsUp(observed, bucket, observed.threads[bucket]!.lock);
  const waiters = recorded(observed, 'lock-wait')[bucket];
  if (waiters != null) return holdsUp(observed, bucket, waiters);
  const answered = observed.timeline.succeededPerSecond[bucket] ?? 0;
  const contentions = recorded(observed, 'contentions')[bucket] ?? 0;
  return isPoolTaken(observed, bucket) && contentions > Math.max(1, tellingContentions * answered);
}

function explain(observed: Observed, stretches: Stretch[]): Finding {
  const meanOf = (series: (number | null)[]) => Number(mean(known(within(series, stretches))).toPrecision(2));
  const waiters = meanOf(waitersOf(observed));
  const sign = waiters
    ? `an average of ${counted(waiters, 'thread')} waited for a lock`
    : `threads had to wait for a lock ${number(meanOf(recorded(observed, 'contentions')))} times a second`;
  return {
    headline: 'Lock contention',
    unless: waiters ? null : 'thread-pool-starvation',
    evidence: [
      `For ${number(secondsOf(stretches, observed))} s ${sign}.`,
      ...latencyEvidence(stretches, observed, observed.unloadedMs),
    ],
  };
}

/** Requests spend their time waiting for a lock, while the server has CPU to spare. */
export const lockContention: Cause = {
  noun: 'lock contention',
  needs: [],
  rule: (observed) => lasting(observed, isContended),
  explain,
};
