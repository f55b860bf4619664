// The one division of a run's time: of each bucket, of each line of code, and of each label.
import type { CallRecording } from '../../../model/calls.js';
import type { Label } from '../../../model/run.js';
import { groupBy, sum } from '../../numbers.js';
import type { Observed } from '../causes/observed.js';
import { findLabels } from '../stacks/attribute.js';
import { groupPlaces } from '../stacks/culprits.js';
import { divideLabels, passesThrough, type Spent } from './labels.js';
import { type Charge, divideSecond } from './seconds.js';
import type { ThreadTime } from './threads.js';

/** To find the labels of a line costs a pass over all, and only the largest lines matter. */
const mostAttributed = 20;

export function divideTime(
  observed: Observed,
  labels: Label[],
  sampled: ThreadTime[] | undefined,
  calls: CallRecording | null,
) {
  const bucketMs = 1000 * observed.timeline.bucketSeconds;
  const made = calls?.calls ?? [];
  const seconds = observed.buckets.map((_, bucket) => divideSecond(observed, bucket, sampled?.[bucket]));
  const charges = seconds.flatMap((second) => second.charges);
  // A probe leaves a stack empty where it knows what a thread did, but not where.
  const located = charges.filter(({ stack }) => stack.frames.length > 0);
  const places = groupPlaces(located, bucketMs).map((place, rank) => ({
    ...place,
    labels: rank < mostAttributed ? findLabels(place.stacks, labels, made) : [],
    isAtCall: place.stacks.some(({ stack }) => made.some((call) => passesThrough(stack, call))),
  }));
  const unplaced = { charges: charges.filter(({ stack }) => stack.frames.length === 0), labels: [], isAtCall: false };
  const spent = [...places, unplaced].flatMap(({ charges, labels, isAtCall }) =>
    groupBy(charges, ({ use }) => use).flatMap((alike): Spent[] => {
      const [{ use, stack }] = alike as [Charge];
      const computes = use === 'computing' || use === 'collector';
      // Time blocked in a call is the call's. So is any blocking, where no stack says what it is in.
      if (!computes && (isAtCall || (use === 'sleep' && stack.frames.length === 0 && made.length > 0))) return [];
      const addUp = (key: 'onThreads' | 'withoutCore') => bucketMs * sum(alike.map((charge) => charge[key]));
      return [
        { part: use, ms: addUp('onThreads') - addUp('withoutCore'), labels, precedesCalls: computes && !isAtCall },
        { part: 'queued', ms: addUp('withoutCore'), labels, precedesCalls: false },
      ];
    }),
  );
  const isProbed = sampled ?? calls ?? observed.server?.runtime;
  const queuedMs = bucketMs * sum(seconds.map(({ queued }) => queued));
  return { seconds, places, times: isProbed ? divideLabels(labels, queuedMs, spent, calls) : undefined };
}
