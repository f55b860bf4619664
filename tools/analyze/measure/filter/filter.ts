import { leftOutBy, offsetsOf, quotedChoices, type Choice } from '../../../model/choice.js';
import type { BySecond, Recording } from '../../../model/recording.js';
import type { RunFacts } from '../../../model/run-facts.js';
import type { Run } from '../../../model/run.js';
import { windowOf } from '../../../model/strays.js';
import type { SourceWarning } from '../../../model/warnings.js';
import { list } from '../../../text/words.js';
import { highest, lowest, sum } from '../../numbers.js';
import { firstArrivalMs } from '../planned.js';
import { loadBetween } from './plan.js';
import { findFirstStart, removeSamples } from './samples.js';
import { type Counts, leftOutInWords, nothingLeftInWords } from './words.js';

/** What a report keeps of a choice. */
export interface Chosen {
  choice: NonNullable<Run['choice']>;
  leftOut: NonNullable<Run['summary']['leftOut']>;
  /** The journeys that they began still took place. */
  firstStepsLeftOut: number;
}

type Filtered = { chosen: Chosen } & ({ recording: Recording; facts: RunFacts | null } | { problem: string });

const only = <Value>(bySecond: BySecond<Value>, isKept: (second: number) => boolean): Map<number, Value> =>
  new Map([...bySecond].filter(([second]) => isKept(second)));

/** Someone who chooses only transactions wants the figures of those. */
function withChosenTransactions(recording: Recording): { labels: Recording['labels']; warnings: SourceWarning[] } {
  const { labels } = recording;
  const keeps = (wanted: string) => labels.some(({ kind, isLeftOut }) => kind === wanted && !isLeftOut);
  if (keeps('request') || !keeps('transaction')) return { labels, warnings: [] };
  const kinds: Record<string, 'request' | 'sub-result'> = { transaction: 'request', request: 'sub-result' };
  return {
    labels: labels.map((label) => ({ ...label, kind: kinds[label.kind] ?? label.kind })),
    warnings: [{ code: 'only-transactions', message: 'Only transactions are chosen, so each counts as one request.' }],
  };
}

/** Takes out of a run what the user left out, and uses up the recording's blocks in doing so. */
export function filterRun(whole: Recording, facts: RunFacts | null, choice: Choice): Filtered {
  const trusted = windowOf(whole);
  const originMs = findFirstStart(whole, trusted) - firstArrivalMs(facts?.load.ratePoints ?? []);
  const { fromSeconds, toSeconds } = offsetsOf(choice);
  const fromMs = fromSeconds > 0 ? originMs + fromSeconds * 1000 : -Infinity;
  const toMs = originMs + toSeconds * 1000;
  const tallies = removeSamples(whole, { fromMs, toMs }, trusted);

  const { labels, warnings } = withChosenTransactions(whole);
  const requests = tallies.filter((_, id) => labels[id]!.kind === 'request');
  const of = (key: keyof (typeof tallies)[number]) => requests.map((tally) => tally[key]);
  const total = (key: keyof Counts) => sum(of(key));
  const [kept, early, late] = [total('kept'), total('early'), total('late')];
  const [leftOut, failed] = [total('leftOut'), total('failed')];
  const matched = whole.choiceNotes?.matched ?? [];
  const unmatched = quotedChoices(choice, ['include', 'exclude', 'fold', 'by']).filter((one) => !matched.includes(one));
  const chosen = {
    choice: { leftOutBy: leftOutBy(choice).sort(), unmatched },
    leftOut: { byTime: early + late, byLabel: leftOut, failed },
    firstStepsLeftOut: sum(
      tallies.map((tally, id) => (labels[id]!.isFirstStep && labels[id]!.kind === 'request' ? tally.leftOut : 0)),
    ),
  };
  const [firstMs, lastMs] = [lowest(of('firstMs'))!, highest(of('lastMs'))!];
  // A transaction's time leaves out its pauses, so the run's end is that of its requests even where they are not counted.
  const sent = tallies.filter((_, id) => whole.labels[id]!.kind === 'request');
  const lastOfAllMs = highest([...sent, ...requests].map((tally) => tally.lastOfAllMs))!;
  if (firstMs === Infinity)
    return { chosen, problem: nothingLeftInWords(choice, whole, (lastOfAllMs - originMs) / 1000) };

  const message = leftOutInWords(choice, { kept, early, late, leftOut, failed }, whole);
  if (message) warnings.unshift({ code: 'left-out', message });
  if (unmatched.length > 0)
    warnings.push({ code: 'choice-unmatched', message: `Nothing in this run matches ${list(unmatched, Infinity)}.` });

  const isInWindow = (second: number) => second * 1000 + 1000 > fromMs && second * 1000 < toMs;
  // Users who wait after the last response of all are the sign of a hang. Those who ran what is left out are not.
  const mayBeWaiting = (second: number) => late === 0 && second * 1000 > lastOfAllMs;
  const recording: Recording = {
    ...whole,
    blocks: whole.blocks.filter(({ length }) => length > 0),
    // Bytes are known only for a label as a whole.
    labels: labels.map((label, id) =>
      tallies[id]!.early + tallies[id]!.late > 0 ? { ...label, receivedBytes: null, sentBytes: null } : label,
    ),
    users: only(whole.users, (second) => second * 1000 <= lastMs || mayBeWaiting(second)),
    dropped: whole.dropped && only(whole.dropped, isInWindow),
    warnings: [...warnings, ...whole.warnings],
  };
  if (!facts || early + late === 0) return { chosen, recording, facts };
  const dropsIn = ({ dropped }: Recording) => sum(dropped?.values() ?? []);
  const share = (kept + leftOut + dropsIn(recording)) / (kept + leftOut + early + late + dropsIn(whole));
  const load = loadBetween(facts.load, early > 0 ? (firstMs - originMs) / 1000 : 0, toSeconds, share);
  return { chosen, recording, facts: { ...facts, load } };
}
