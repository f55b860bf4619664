// The gate of --against and --baseline where the user wrote no relative budget. It fails on what the comparison found,
// and passes only when the comparison could have seen a slowdown that matters.
import { toleratedFailures } from '../../../model/budget.js';
import { changeIn, defaultChecks } from '../../../model/changes.js';
import type { Change } from '../../../model/comparison.js';
import { limits } from '../../../model/limits.js';
import type { Budget } from '../../../model/report.js';
import { counted, list, percent } from '../../../text/words.js';
import { openQuestionOf } from '../../compare/counting.js';
import { sum } from '../../numbers.js';
import { endpointsIn, failingIn, isOnBothSides, labelOf, slowdownIn, type Subject } from '../reading.js';
import { ofAllLabels } from './absolute.js';
import { changeInWords, metWithin, notFound } from './change-words.js';
import { type Judgement, type Match, met, missed, undecided, unknown } from './judgement.js';
import { failingNewLabels, goneLabels, isCommon } from './labels.js';

type Doubt = Judgement & { subject: Subject };

/** The gravest of what speaks against a pass. A label says more than the whole. */
function gravestOf(doubts: readonly Doubt[]): Judgement | undefined {
  const misses = doubts.filter(({ outcome }) => outcome === 'missed');
  const lasting = doubts.filter(({ needsMoreRuns }) => !needsMoreRuns);
  const gravest = [misses, lasting, doubts].find(({ length }) => length > 0) ?? [];
  const ofLabels = gravest.flatMap(({ subject, ...doubt }) =>
    'name' in subject ? { name: subject.name, ...doubt } : [],
  );
  if (ofLabels.length > 0) return ofAllLabels(ofLabels);
  return gravest.map(({ subject: _, ...doubt }) => doubt)[0];
}

/** The subjects whose interval of this figure has to rule a slowdown out. The whole stands in for the rare labels. */
function subjectsToClear(match: Match, metric: 'p50' | 'p95'): Set<Subject> {
  const { comparison, variant, earlier } = match;
  const total = variant.overview!.requests;
  const common = endpointsIn(comparison).filter(
    (label) =>
      isOnBothSides(label) &&
      (isCommon(label, match) || (metric === 'p50' && label.requests[1] > limits.heavyLoss * total)),
  );
  const covered = sum(common.map(({ kind, requests }) => (kind === 'request' ? requests[1] : 0)));
  const hasTail = isCommon({ requests: [earlier.overview!.requests, total] }, match);
  const needsWhole = covered < (1 - limits.heavyLoss) * total && (metric === 'p50' || hasTail);
  return new Set(needsWhole ? [comparison, ...common] : common);
}

/** What keeps a figure that was not found worse from passing. */
function doubtAbout(change: Change, subject: Subject, mustClear: boolean, match: Match): Judgement | undefined {
  const { metric, counting, from, to, interval, withinResolution } = change;
  const isTail = metric !== 'p50';
  // The p95 of a handful is their slowest.
  if (isTail && 'requests' in subject && Math.min(...subject.requests) < limits.fewestRequests) return undefined;
  if (to === null && counting === 'worst') return unknown(`${metric} is open: ${openQuestionOf(match.variant)}.`);
  if (to === null && counting === 'all') return unknown(`${metric} falls on a request that got no answer.`);
  if (to === null) return unknown('No request has a latency.');
  // One tick of the clock clears a figure that is too short for the clock to show more.
  if (from === null || (withinResolution && from <= 1 / (limits.clearFactor - 1))) return undefined;
  const message = changeInWords(change, match.title);
  const isLikely = (interval?.[0] ?? Infinity) > 1 && to >= limits.clearFactor * from;
  if (isLikely || ('name' in subject && to >= limits.slowdown.tail * from)) return notFound(change, message, match);
  const limit = limits.slowdown[isTail ? 'tail' : 'median'];
  if (!mustClear || (interval?.[1] ?? 0) < limit) return undefined;
  return undecided(`${message} That does not rule out a slowdown of ${percent(limit - 1)}.`);
}

function judgeSpeed(subjects: Subject[], match: Match, budgets: readonly Budget[]): Judgement {
  const { comparison, title, mostRounds = 1 } = match;
  const toClear = { p50: subjectsToClear(match, 'p50'), p95: subjectsToClear(match, 'p95') };
  const doubts = subjects.flatMap((subject): Doubt[] => {
    const slowdown = slowdownIn(subject);
    if (slowdown) return [{ subject, ...missed(changeInWords(slowdown, title)) }];
    const doubt = subject.changes
      .map((change) => {
        const { metric } = change;
        return (
          (metric === 'p50' || metric === 'p95') && doubtAbout(change, subject, toClear[metric].has(subject), match)
        );
      })
      .find(Boolean);
    return doubt ? [{ subject, ...doubt }] : [];
  });
  const failed = changeIn(comparison, 'error-rate')!.to ?? 0;
  if (failed > toleratedFailures(budgets, null))
    doubts.push({
      subject: comparison,
      ...unknown(`${percent(failed)} of the requests failed, so the speed of the rest proves nothing.`),
    });
  if (mostRounds > 1 && comparison.basis!.runs[1] < 2)
    doubts.push({ subject: comparison, ...undecided('One round decides nothing.') });
  const ratioOf = ({ subject }: Doubt) => (slowdownIn(subject) ?? changeIn(subject, 'p50'))?.ratio ?? Number.MAX_VALUE;
  const gravest = gravestOf(doubts.sort((a, b) => ratioOf(b) - ratioOf(a)));
  if (gravest) return gravest;

  const widest = (metric: 'p50' | 'p95', message: string) =>
    metWithin(
      message,
      [...toClear[metric]].map((subject) => ({ subject, change: changeIn(subject, metric)! })),
    );
  const ofMedians = widest('p50', `Nothing is found slower than in ${title}.`);
  const rare = subjects.filter((subject) => labelOf(subject) !== null && !toClear.p50.has(subject)).length;
  const note = rare > 0 ? ` It could have missed more in ${counted(rare, 'rare label')}.` : '';
  return { ...ofMedians, message: widest('p95', ofMedians.message).message + note };
}

function judgeFailures(subjects: Subject[], match: Match, budgets: readonly Budget[]): Judgement {
  const { comparison, title } = match;
  const doubts = subjects.flatMap((subject): Doubt[] => {
    const failing = failingIn(subject);
    if (failing) return [{ subject, ...missed(changeInWords(failing, title)) }];
    // A label's few requests swing further by chance, and no label is known for what left no sample.
    const mayRise = (change: Change) =>
      'requests' in subject
        ? change.counting !== 'worst' &&
          change.to! - change.from! >
            Math.max(2 * limits.heavyLoss, (limits.fewestBrokenRequests - 1) / subject.requests[1])
        : change.to! - change.from! > limits.notableLoss;
    const rise = subject.changes.find(
      (change) => change.metric === 'error-rate' && change.from !== null && mayRise(change),
    );
    if (rise?.counting === 'worst')
      return [{ subject, ...unknown(`More may have failed: ${openQuestionOf(match.variant)}.`) }];
    return rise ? [{ subject, ...notFound(rise, changeInWords(rise, title), match) }] : [];
  });
  const loss = comparison.objections.find(({ kind, favours }) => kind === 'lost-more' && favours === 'variant');
  if (loss && doubts.length === 0) doubts.push({ subject: comparison, ...undecided(`It ${loss.text}.`) });
  const [gravest, unpaired] = [gravestOf(doubts), failingNewLabels(match, budgets)];
  if (gravest?.outcome !== 'missed' && unpaired.length > 0) return ofAllLabels(unpaired);
  const whole = changeIn(comparison, 'error-rate')!;
  if (whole.from === null || whole.to === null) return unknown('A result file does not record failures.');
  return gravest ?? met(changeInWords(whole, title));
}

function judgePresence(match: Match): Judgement {
  const gone = goneLabels(match);
  if (gone.length > 0) return ofAllLabels(gone);
  const lacking = (side: number, words: string) => {
    const names = endpointsIn(match.comparison).flatMap(({ name, requests }) =>
      requests[side] === 0 ? `"${name}"` : [],
    );
    return names.length > 0 ? ` ${words}: ${list(names, 6)}.` : '';
  };
  return met(`No label of ${match.title} is gone.${lacking(1, 'Not sent, but too rare to tell')}${lacking(0, 'New')}`);
}

function judgeCapacity(match: Match): Judgement {
  const change = changeIn(match.comparison, 'capacity');
  if (!change?.from) return unknown(`There is no capacity in ${match.title} to compare with.`);
  const message = changeInWords(change, match.title);
  if (change.verdict === 'worse') return missed(message);
  return change.to! < limits.lighterLoad * change.from ? notFound(change, message, match) : met(message);
}

/** Each check with its name. `match` is a reason where there is nothing to compare with. */
export function defaultGate(match: Match | string, budgets: readonly Budget[]): [string, Judgement][] {
  if (typeof match === 'string') return [[defaultChecks.speed, unknown(match)]];
  const { comparison, variant, title } = match;
  if (variant.capacity) return [[defaultChecks.speed, judgeCapacity(match)]];
  if (comparison.changes.length === 0)
    return [[defaultChecks.speed, unknown(`There is no complete run of one load both here and in ${title}.`)]];
  const subjects = [comparison, ...endpointsIn(comparison).filter(isOnBothSides)];
  return [
    [defaultChecks.speed, judgeSpeed(subjects, match, budgets)],
    [defaultChecks.failures, judgeFailures(subjects, match, budgets)],
    [defaultChecks.labels, judgePresence(match)],
  ];
}
