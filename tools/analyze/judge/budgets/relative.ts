// A limit that the user put on a change. It is never met over that limit, and missed only when the change is found.
import { everyLabel, satisfies, toleratedFailures } from '../../../model/budget.js';
import { changeIn, nameComparedMetric } from '../../../model/changes.js';
import type { Change, LabelComparison } from '../../../model/comparison.js';
import { labelKey } from '../../../model/labels.js';
import { limits } from '../../../model/limits.js';
import { cleanRunsOf, isLatencyMetric, isWorkMetric } from '../../../model/metrics.js';
import type { Budget } from '../../../model/report.js';
import type { Label } from '../../../model/run.js';
import { counted, list, percent } from '../../../text/words.js';
import { describeOpenQuestions } from '../../compare/counting.js';
import { endpointsIn, isOnBothSides, type Subject } from '../reading.js';
import { type LabelJudgement, ofAllLabels } from './absolute.js';
import { changeInWords, metWithin, notFound, convertChange, boundLoss } from './change-words.js';
import { isShare, type Judged, type Judgement, type Match, met, missed, undecided, unknown } from './judgement.js';
import { failingNewLabels, goneLabels, isCommon } from './labels.js';
import { isCovered, isJudgement, measureVariant } from './measure.js';
import { explainUnmeasured } from './unmeasured.js';

const changesFor = (budget: Budget, { changes }: Subject) =>
  changes.filter(({ metric }) => metric === nameComparedMetric(budget));

/** The change in the unit of the budget's limit. */
const measureExcess = ({ metric, unit }: Budget, change: Change): number =>
  unit === '%' ? convertChange(change, metric).difference : change.to! - change.from!;

function explainMissing({ metric }: Budget, change: Change | undefined, match: Match): string {
  const missing = `There is no figure both here and in ${match.title}.`;
  if (!isWorkMetric(metric) || !change) return missing;
  if (change.to === null) return explainUnmeasured(metric, match.variant);
  const [engine, earlierEngine] = [match.variant, match.earlier].map(({ runs }) => runs[0]?.engine);
  return metric === 'bytes' && engine !== earlierEngine
    ? `${missing} Their engines count a reply in different ways.`
    : `There is no usable figure in ${match.title}. ${explainUnmeasured(metric, match.earlier)}`;
}

function judgeChange(budget: Budget, change: Change, subject: Subject, match: Match): Judgement {
  const { metric } = budget;
  if (change.to === null) return missed(`${metric} was over any limit: it falls on a request that got no answer.`);
  // Mending the baseline's unanswered requests is within any limit.
  if (change.from === null) return met(`${metric} of ${match.title} falls on a request that got no answer.`);
  const message = changeInWords(change, match.title, metric);
  const isWithin = (figures: Change) => satisfies(budget, measureExcess(budget, figures));
  if (!isWithin(change)) {
    // A limit may ask for a gain, which a figure can clearly fall short of without being worse.
    const fallsShort =
      !satisfies(budget, 0) && !change.interval?.some((end) => isWithin({ ...change, to: end * change.from! }));
    // Once the whole is found worse, the number of labels no longer explains one that looks so.
    const bearsOutWhole =
      changeIn(match.comparison, change.metric)?.verdict === 'worse' && (change.interval?.[0] ?? 0) > 1;
    return change.verdict === 'worse' || bearsOutWhole || fallsShort
      ? missed(message)
      : notFound(change, message, match);
  }
  const ofMedians = change.medians && { ...change, from: change.medians[0], to: change.medians[1], interval: null };
  if (ofMedians && !isWithin(ofMedians))
    return notFound(change, `By the medians of the runs, ${changeInWords(ofMedians, match.title, metric)}`, match);
  // Where rounds end at the first pass, a lucky round must not be enough.
  const mustRuleOut =
    metric !== 'queries' && (match.mostRounds ?? 1) > 1 && (!('requests' in subject) || isCommon(subject, match));
  const allowed =
    (1 + Math.abs(budget.limit) / (budget.unit === '%' ? 100 : change.from || 1)) * limits.slowdown.typical;
  const isOpen = match.comparison.basis!.runs[1] < 2 || (boundLoss(change) >= allowed && !change.withinResolution);
  return mustRuleOut && isOpen ? undecided(`${message} That does not yet rule out a far larger change.`) : met(message);
}

/** It has to hold for the successful requests, for all of them, and whatever the records leave open. */
function judgeSubject(budget: Budget, subject: Subject, match: Match): Judgement {
  const changes = changesFor(budget, subject);
  const [headline] = changes;
  if (headline?.from == null || headline.to === null) return unknown(explainMissing(budget, headline, match));
  const judge = (change: Change) => judgeChange(budget, change, subject, match);
  const certain = changes.filter(({ counting }) => counting !== 'worst').map(judge);
  const judgement =
    certain.findLast(({ outcome }) => outcome === 'missed') ?? certain.findLast(({ outcome }) => outcome !== 'met');
  if (judgement) return judgement;
  const worst = changes.find(({ counting }) => counting === 'worst');
  const couldTip = worst && judge(worst).outcome !== 'met';
  return couldTip
    ? unknown(`${certain[0]!.message} But ${describeOpenQuestions(match.variant)}, which could tip it.`)
    : certain[0]!;
}

/** Quick successes do not carry a label that fails more than it did, or has no figure. */
function judgeLabel(budget: Budget, label: LabelComparison, match: Match, budgets: readonly Budget[]): Judgement {
  const { from, to, verdict } = changeIn(label, 'error-rate')!;
  if (isLatencyMetric(budget.metric) && from !== null && to !== null) {
    const message = `${percent(to)} of the requests failed, against ${percent(from)} in ${match.title}.`;
    if (verdict === 'worse' && to > toleratedFailures(budgets, label.name)) return missed(message);
    if (to === 1) return unknown(message);
  }
  return judgeSubject(budget, label, match);
}

function judgeEachLabel(budget: Budget, match: Match, budgets: readonly Budget[]): Judgement {
  const { comparison, title } = match;
  const present = endpointsIn(comparison).filter((label) => label.requests[1] > 0 && isCovered(budget, label));
  // A label that only failed before has nothing to be slower than.
  const onlyFailed = ([change]: Change[]) =>
    change!.from === null && change!.to !== null && !isWorkMetric(budget.metric);
  const isNew = (label: LabelComparison) => !isOnBothSides(label) || onlyFailed(changesFor(budget, label));
  const isEndless = (label: LabelComparison) =>
    changesFor(budget, label).some(({ counting, to }) => counting === 'all' && to === null && !isShare(budget));
  const badness = (label: LabelComparison) =>
    (budget.operator.startsWith('<') ? 1 : -1) * measureExcess(budget, changesFor(budget, label)[0]!);
  const compared = present.filter((label) => !isNew(label)).sort((a, b) => badness(b) - badness(a));
  if (compared.length === 0) return unknown(`No label has a figure both here and in ${title}.`);

  const { message, ...judgement } = ofAllLabels([
    ...compared.map((label): LabelJudgement => ({ name: label.name, ...judgeLabel(budget, label, match, budgets) })),
    ...present
      .filter((label) => isNew(label) && isEndless(label))
      .map(({ name }) => ({ name, ...missed(`${budget.metric} falls on a request that got no answer.`) })),
    ...failingNewLabels(match, budgets),
    ...goneLabels(match),
  ]);
  const left = present.filter(isNew).map(({ name }) => `"${name}"`);
  const note = left.length > 0 ? ` ${counted(left.length, 'label')} had no figure in ${title}: ${list(left, 6)}.` : '';
  if (judgement.outcome !== 'met')
    return { ...judgement, message: judgement.outcome === 'missed' ? message : message + note };
  return metWithin(
    message + note,
    compared.map((subject) => ({ subject, change: changesFor(budget, subject)[0]! })),
  );
}

export function judgeRelative(budget: Budget, variant: Judged, match: Match | string, budgets: readonly Budget[]) {
  if (budget.label === everyLabel) {
    if (typeof match === 'string') return unknown(match);
    if (cleanRunsOf(variant).length === 0) return unknown('There is no complete run with a request.');
    return judgeEachLabel(budget, match, budgets);
  }
  const after = measureVariant(budget, variant, budgets, 'all');
  if (isJudgement(after)) return after;
  if (typeof match === 'string') return unknown(match);
  const before = measureVariant(budget, match.earlier, match.budgets);
  if (isJudgement(before)) return unknown(`There is no usable figure in ${match.title}. ${before.message}`);
  const { comparison } = match;
  const key = budget.label !== null && labelKey(after.scopes[0]!.counts as Label);
  const subject = key ? comparison.labels.find((label) => labelKey(label) === key) : comparison;
  if (!subject) return unknown(`There is no figure both here and in ${match.title}.`);
  const judgement = judgeSubject(budget, subject, match);
  if (judgement.outcome !== 'met') return judgement;
  return metWithin(judgement.message, [{ subject, change: changesFor(budget, subject)[0]! }]);
}
