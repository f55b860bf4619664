import { counted, duration, named, number, rate } from '../../../text/words.js';
import { known, mean, median, type Series } from '../../numbers.js';
import { longestOf, mostOf, type Stretch, within } from '../../stretches.js';
import type { Cause, Finding } from './cause.js';
import { isCpuFull } from './cpu.js';
import {
  hasStandingQueue,
  holdsUp,
  lasting,
  latencyEvidence,
  type Observed,
  recorded,
  secondsOf,
  takersOf,
  typicalIn,
  wasWatched,
} from './observed.js';
import { ceilingOf, delayEvidence } from './queueing.js';

/** Little's law, with the mean time in service that shows while the load is still well below the ceiling. */
function limitOf(observed: Observed, stretches: Stretch[]) {
  const { buckets, timeline, calmMs } = observed;
  const ceiling = ceilingOf(observed, stretches) ?? 0;
  const unhurried = buckets
    .slice(0, stretches[0]!.from)
    .filter(({ sent }) => sent / timeline.bucketSeconds <= 0.8 * ceiling);
  const means = known(unhurried.map(({ latencyMs }) => latencyMs?.mean));
  const serviceMs = means.length >= 3 ? median(means)! : calmMs;
  // Where even the first requests waited, or met a cold server, a request may take less than any was seen to.
  const earlier = known(timeline.p50Ms.slice(0, longestOf(stretches).from));
  const sawCalm = means.length >= 3 || earlier.some((p50) => p50 <= 1.25 * calmMs);
  return { ceiling, serviceMs, sawCalm, slots: Math.round((ceiling * serviceMs) / 1000) };
}

const covers = (stretches: Stretch[]) => (series: Series) => typicalIn(series, stretches) !== null;

/** Threads stand at a semaphore, or wait for something from a pool. */
export const waitsForPlace = (observed: Observed, bucket: number) =>
  holdsUp(observed, bucket, observed.threads?.[bucket]!.place ?? 0);

function levelsOff(subject: Observed, delay: Stretch[]): boolean {
  // A full machine may be why, unless the stacks show that no thread was waiting for it.
  const isBusy = (bucket: number) =>
    hasStandingQueue(subject, bucket) ||
    isCpuFull(subject, bucket) ||
    (!subject.threads && subject.machine?.isFull[bucket]);
  // A full pool or a blocked loop looks the same from outside.
  const isRuledOut = wasWatched(subject) && takersOf(subject).some(covers(delay));
  if (delay.length === 0 || !isRuledOut || mostOf(delay, isBusy)) return false;
  return limitOf(subject, delay).slots >= 1;
}

/** The requests that level off: one label's if it alone does, and otherwise all. */
function limitedOf(observed: Observed, select: (delay: Stretch[]) => Stretch[]) {
  const limited = [observed, ...observed.byLabel]
    .map((subject) => ({ subject, stretches: select(subject.delay) }))
    .filter(({ subject, stretches }) => levelsOff(subject, stretches));
  const labels = limited.filter(({ subject }) => subject !== observed);
  return labels.length === 1 ? labels[0] : limited[0];
}

function rule(observed: Observed, unexplained: (delay: Stretch[]) => Stretch[]): Stretch[] {
  const waiting = lasting(observed, waitsForPlace);
  return waiting.length > 0 ? waiting : (limitedOf(observed, unexplained)?.stretches ?? []);
}

function explainWaiting(observed: Observed, stretches: Stretch[]): Finding {
  const meanOf = (use: 'place' | 'all') => mean(within(observed.threads!, stretches).map((threads) => threads[use]));
  const [waiting, others] = [meanOf('place'), meanOf('all') - meanOf('place')].map((mean) => Number(mean.toFixed(1)));
  return {
    headline: 'A fixed concurrency limit',
    evidence: [
      `For ${number(secondsOf(stretches, observed))} s an average of ${counted(waiting!, 'thread')} waited at a semaphore ` +
        `or for something from a pool, while ${number(others!)} did anything else.`,
      ...latencyEvidence(stretches, observed, observed.unloadedMs),
    ],
  };
}

const showsInStacks = (observed: Observed) => lasting(observed, waitsForPlace).length > 0;

function explain(observed: Observed, stretches: Stretch[]): Finding {
  if (showsInStacks(observed)) return explainWaiting(observed, stretches);
  const { subject } = limitedOf(observed, (delay) => delay.filter((stretch) => stretches.includes(stretch)))!;
  const { ceiling, serviceMs, sawCalm, slots } = limitOf(subject, stretches);
  const size = `${sawCalm ? 'about' : 'at most'} ${number(slots)}`;
  const fit =
    `That fits ${size} served at a time (${rate(ceiling)} × ${duration(serviceMs)}). ` +
    'Look for a connection pool, a semaphore or a lock.';
  return {
    headline: `A fixed concurrency limit of ${size}${subject.label === undefined ? '' : ` on ${named(subject.label)}`}`,
    unless: covers(stretches)(recorded(subject, 'cpu')) ? null : 'cpu-saturation',
    evidence: [...delayEvidence(subject, stretches), fit],
  };
}

/** Threads wait for one of a few places, or answers level off although more is asked and the pool and the CPU have room. */
export const concurrencyLimit: Cause = { noun: 'a fixed concurrency limit', needs: [], rule, showsInStacks, explain };
