import type { Reply } from '../../../model/run-facts.js';
import type { Run } from '../../../model/run.js';
import { compareText, groupBy, highest, lowest, sum } from '../../numbers.js';
import { bucketAt, type Clock, secondsInto } from './clock.js';
import type { CauseTally, LabelTally } from './tally.js';

const mostCauses = 50;
const mostCausesOfLabel = 10;

function merged(cause: string, members: readonly CauseTally[], clock: Clock) {
  // Samples with stray times have none.
  const findRange = (kind: 'Start' | 'End') => {
    const firstMs = lowest([clock.lastEndMs, ...members.map((tally) => tally[`first${kind}Ms`])])!;
    return [firstMs, highest([firstMs, ...members.map((tally) => tally[`last${kind}Ms`])])!] as const;
  };
  const [starts, ends] = [findRange('Start'), findRange('End')];
  return {
    cause,
    count: sum(members.map(({ count }) => count)),
    firstAtSeconds: secondsInto(clock, ends[0]),
    lastAtSeconds: secondsInto(clock, ends[1]),
    sentFromSeconds: Math.max(0, bucketAt(clock, starts[0])) * clock.bucketSeconds,
    sentToSeconds: Math.max(1, bucketAt(clock, starts[1]) + 1) * clock.bucketSeconds,
  };
}

/** Why the run's requests, or one label's, failed: the commonest cause first. */
export function tallyErrors(texts: readonly string[], requests: readonly LabelTally[], clock: Clock) {
  const listed = (labels: readonly LabelTally[], most: number) => {
    const tallies = labels.flatMap(({ name, causes }) => causes.map((tally) => ({ ...tally, name })));
    const groups = groupBy(tallies, ({ cause }) => texts[cause])
      .map((members) => ({ members, error: merged(texts[members[0]!.cause]!, members, clock) }))
      .sort((a, b) => b.error.count - a.error.count || compareText(a.error.cause, b.error.cause));
    const members = groups.slice(most).flatMap((group) => group.members);
    if (members.length === 0) return groups;
    return [
      ...groups.slice(0, most),
      { members, error: merged(`(${groups.length - most} other causes)`, members, clock) },
    ];
  };
  const ofRun: Run['errors'] = listed(requests, mostCauses).map(({ members, error }) => {
    const commonestFirst = members.sort((a, b) => b.count - a.count || compareText(a.name, b.name));
    return { ...error, labels: [...new Set(commonestFirst.map(({ name }) => name))] };
  });
  return { ofRun, ofLabel: (label: LabelTally) => listed([label], mostCausesOfLabel).map(({ error }) => error) };
}

/** A reader folds the numbers in a cause, and adds an engine's own words to a status. */
export function withReplies(errors: Run['errors'], replies: readonly Reply[]): Run['errors'] {
  const classify = (cause: string) => /^HTTP \d{3}/.exec(cause)?.[0] ?? cause.replace(/\d+|\bN\b/g, '');
  return errors.map((error) => {
    const reply =
      replies.find(({ cause }) => cause === error.cause) ??
      replies.find(({ cause }) => classify(cause) === classify(error.cause));
    return reply ? { ...error, firstReply: { status: reply.status, body: reply.body } } : error;
  });
}
