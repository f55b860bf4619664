// The gate of --against and --baseline, for all that the user's relative budgets do not limit.
import { everyLabel } from '../../../model/budget.js';
import { changeIn, defaultChecks, isSpeedMetric } from '../../../model/changes.js';
import type { Change } from '../../../model/comparison.js';
import { limits } from '../../../model/limits.js';
import type { Budget } from '../../../model/report.js';
import { list } from '../../../text/words.js';
import { describeOpenQuestions } from '../../compare/counting.js';
import { endpointsIn, failingIn, isOnBothSides, type Subject } from '../reading.js';
import { ofAllLabels } from './absolute.js';
import { changeInWords, notFound } from './change-words.js';
import { judgeSpeed } from './default-speed.js';
import { judgeLeaks, judgeLoops } from './default-work.js';
import { isShare, type Judgement, type Match, met, missed, undecided, unknown } from './judgement.js';
import { failingNewLabels, goneLabels, pickGravest } from './labels.js';

/** Whether a rise in failures is too large to pass, though it may be chance. */
function isLargeRise({ metric, counting, from, to }: Change, subject: Subject): boolean {
  if (metric !== 'error-rate' || from === null || to === null) return false;
  if (!('requests' in subject)) return to - from > limits.notableLoss;
  // A label's few requests swing further, and what left no sample has no label.
  const more = Math.round((to - from) * subject.requests[1]);
  return counting !== 'worst' && to - from > 2 * limits.heavyLoss && more >= limits.fewestBrokenRequests;
}

function doubtAboutFailures(subject: Subject, match: Match): Judgement | undefined {
  const failing = failingIn(subject);
  if (failing) return missed(changeInWords(failing, match.title));
  const rise = subject.changes.find((change) => isLargeRise(change, subject));
  if (rise?.counting === 'worst') return unknown(`More may have failed: ${describeOpenQuestions(match.variant)}.`);
  return rise && notFound(rise, changeInWords(rise, match.title), match);
}

function judgeFailures(subjects: Subject[], match: Match, budgets: readonly Budget[]): Judgement {
  const { comparison, title } = match;
  const gravest = pickGravest(
    subjects.flatMap((subject) => {
      const judgement = doubtAboutFailures(subject, match);
      return judgement ? { subject, judgement } : [];
    }),
  );
  const unpaired = failingNewLabels(match, budgets);
  if (gravest?.outcome !== 'missed' && unpaired.length > 0) return ofAllLabels(unpaired);
  const whole = changeIn(comparison, 'error-rate')!;
  if (whole.from === null || whole.to === null) return unknown('A result file does not record failures.');
  const loss = comparison.objections.find(({ kind, favours }) => kind === 'lost-more' && favours === 'variant');
  return gravest ?? (loss ? undecided(`It ${loss.text}.`) : met(changeInWords(whole, title)));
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

/** What no relative budget of the user's already limits. The whole moves with any label, so it goes with that. */
function leaveToDefault(subjects: Subject[], own: readonly Budget[]): Subject[] {
  if (own.some(({ label }) => label === null || label === everyLabel)) return [];
  return subjects.filter((subject) => own.every((budget) => 'name' in subject && !isMeant(budget, subject)));
}

/** A budget may put the method before a URL that was sent with only one. */
const isMeant = ({ label }: Budget, { name }: { name: string }) =>
  label === everyLabel || label === name || label?.replace(/^[A-Z]+ /, '') === name;

/** Each check with its name. `match` is a reason where there is nothing to compare with. */
export function defaultGate(match: Match | string, budgets: readonly Budget[]): [string, Judgement][] {
  const relative = budgets.filter(({ relativeToBaseline }) => relativeToBaseline);
  // Each relative budget gives that reason itself.
  if (typeof match === 'string') return relative.length > 0 ? [] : [[defaultChecks.speed, unknown(match)]];
  const { comparison, variant, title } = match;
  const limiting = (applies: (metric: string) => boolean) => relative.filter(({ metric }) => applies(metric));
  const subjects = [comparison, ...endpointsIn(comparison).filter(isOnBothSides)];
  const ofSpeed = leaveToDefault(subjects, limiting(isSpeedMetric));
  const ofFailures = leaveToDefault(
    subjects,
    limiting((metric) => isShare({ metric })),
  );
  // A budget on queries cannot judge a new label.
  const ofLoops = endpointsIn(comparison).filter(
    (label) =>
      label.requests[0] === 0 || !limiting((metric) => metric === 'queries').some((one) => isMeant(one, label)),
  );
  const isCompared = !variant.capacity && comparison.changes.length > 0;
  const judgeAnySpeed = () => {
    if (variant.capacity) return judgeCapacity(match);
    return isCompared
      ? judgeSpeed(ofSpeed, match, budgets)
      : unknown(`There is no complete run of one load both here and in ${title}.`);
  };
  const checks: [string, Judgement | false | undefined][] = [
    [defaultChecks.speed, ofSpeed.length > 0 && judgeAnySpeed()],
    [defaultChecks.failures, isCompared && ofFailures.length > 0 && judgeFailures(ofFailures, match, budgets)],
    // A budget on every label looks for them itself.
    [defaultChecks.labels, isCompared && !relative.some(({ label }) => label === everyLabel) && judgePresence(match)],
    [defaultChecks.loops, judgeLoops(ofLoops, match)],
    [defaultChecks.leaks, judgeLeaks(match, budgets)],
  ];
  return checks.flatMap(([name, judgement]) => (judgement ? [[name, judgement]] : []));
}
