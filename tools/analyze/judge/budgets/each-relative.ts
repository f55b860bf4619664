import { toleratedFailures } from '../../../model/budget.js';
import { limits } from '../../../model/limits.js';
import { cleanRunsOf, isLatencyMetric, type LatencyMetric } from '../../../model/metrics.js';
import type { Budget } from '../../../model/report.js';
import { recordsFailures } from '../../../model/warnings.js';
import { counted, list, number, percent } from '../../../text/words.js';
import { labelChanges } from '../../compare/among-labels.js';
import type { Test } from '../../compare/chance.js';
import { failureChange, neverFailed, pooled } from '../../compare/failures.js';
import { endpointsOf, type LabelPair, labelPairs } from '../../compare/pairs.js';
import { groupBy } from '../../numbers.js';
import { type LabelJudgement, ofAllLabels } from './absolute.js';
import { type Judged, type Judgement, met, missed, type Outcome, type Reference, unknown } from './judgement.js';
import { overAnyLimit } from './measure.js';
import {
  changeIn,
  doubtInWords,
  failureStep,
  isWithin,
  judgeStep,
  latencyStep,
  type Step,
  stepInWords,
} from './relative.js';

interface LabelStep extends Step {
  pair: LabelPair;
  /** The test that findings use, which knows of the other labels. */
  among: Test | null;
  /** The number of labels does not excuse it. */
  isBorneOut?: boolean;
}

type Endpoint = ReturnType<typeof endpointsOf>[number];

const nameOf = (scopes: Endpoint) => scopes[0]!.counts.name;

const isTiny = ({ before, after }: LabelPair) =>
  [...before, ...after].some(({ counts }) => counts.succeeded < limits.fewestRequests);

/** One of its runs shows by itself that something happened to the label. */
const hasEpisode = ({ name, after }: LabelPair, isOfFailures: boolean) =>
  after.some(({ run }) =>
    run.episodes?.some(({ kind, label }) => label === name && (kind === 'failure-stretch') === isOfFailures),
  );

function latencySteps(budget: Budget, metric: LatencyMetric, pairs: LabelPair[]): LabelStep[] {
  // A median is far steadier than a tail, and bears it out where it is over the limit too.
  const medians = labelChanges(pairs, 'p50');
  return labelChanges(pairs, metric).map((change, index) => {
    const median = medians[index]!;
    const isOver = !isWithin(budget, median);
    const among = isOver && median.test.pValue < change.test.pValue ? median.test : change.test;
    const isBorneOut =
      (isOver && !isTiny(change.pair)) ||
      hasEpisode(change.pair, false) ||
      change.to >= limits.inexcusableFactor * change.from;
    return { ...latencyStep(budget, change, change.pair), pair: change.pair, among, isBorneOut };
  });
}

function failureSteps(budget: Budget, pairs: LabelPair[]): LabelStep[] {
  return pairs.map((pair) => {
    const step = failureStep(budget, pair);
    const { from, to, failed } = failureChange(pair);
    const hasTripled = failed >= limits.fewestInStretch && to >= limits.inexcusableFactor * from;
    return { ...step, pair, among: step.test, isBorneOut: hasTripled || hasEpisode(pair, true) };
  });
}

/** Among many labels, chance alone puts a few over any limit. Those that nothing else bears out meet the budget. */
function judgeAmong(budget: Budget, step: LabelStep, labels: number, isDoubted: boolean, title: string): Judgement {
  const { among, test } = step;
  if (isWithin(budget, step) || !among || !test) return judgeStep(budget, step, title);
  const message = stepInWords(budget, step, title);
  if (among.pValue * labels <= limits.significance) return missed(message);
  return isDoubted || step.isBorneOut || Math.min(among.pValue, test.pValue) * labels <= limits.doubt
    ? unknown(`${message} ${doubtInWords(step, among, labels)}`)
    : met(`${message} That is no more than chance gives among ${labels} labels.`);
}

/** What half of the labels show, each by itself, their number does not explain. */
function judgeSteps(budget: Budget, steps: LabelStep[], title: string): LabelJudgement[] {
  const alone = steps.map((step) => judgeStep(budget, step, title));
  const half = (...outcomes: Outcome[]) =>
    2 * alone.filter(({ outcome }) => outcomes.includes(outcome)).length >= alone.length;
  const [areMissed, areOver] = [half('missed'), half('missed', 'unknown') || !isWithin(budget, { from: 1, to: 1 })];
  return steps.map((step, index) => {
    const among = judgeAmong(budget, step, steps.length, areOver, title);
    return { name: step.pair.name, ...(areMissed && among.outcome !== 'missed' ? alone[index]! : among) };
  });
}

/** Quick successes do not carry a label that fails more than it did, or has no figure. */
function failingLabels(pairs: LabelPair[], budgets: readonly Budget[], title: string): LabelJudgement[] {
  return pairs.flatMap((pair) => {
    const { from, to, test } = failureChange(pair);
    const { name } = pair;
    const hasRisen = to > from && (neverFailed(pair.before) || test.pValue * pairs.length <= limits.significance);
    const message = `${percent(to)} of the requests failed, against ${percent(from)} in ${title}.`;
    if (hasRisen && to > toleratedFailures(budgets, name)) return { name, ...missed(message) };
    return to === 1 ? { name, ...unknown(message) } : [];
  });
}

/** A figure that falls on an unanswered request is over any limit, and needs nothing to compare it with. */
function endlessLabels({ metric }: Budget, endpoints: Endpoint[]): LabelJudgement[] {
  if (!isLatencyMetric(metric)) return [];
  return endpoints.flatMap((scopes) => {
    const scope = scopes.find(({ counts }) => counts.latencyMs.succeeded?.[metric] === Infinity);
    return scope ? { name: nameOf(scopes), ...overAnyLimit(metric, scope) } : [];
  });
}

/** A label that only one side has cannot be compared. That matters if it fails, or is too common to be missing by chance. */
function unpairedLabels(
  sides: { old: Endpoint[]; now: Endpoint[] },
  pairs: LabelPair[],
  budgets: readonly Budget[],
  title: string,
): LabelJudgement[] {
  const paired = new Set(pairs.flatMap(({ before, after }) => [before[0]!.counts, after[0]!.counts]));
  const unpaired = (endpoints: Endpoint[]) =>
    endpoints
      .filter(([first]) => !paired.has(first!.counts))
      .map((scopes) => ({ name: nameOf(scopes), ...pooled(scopes) }));
  return [
    ...unpaired(sides.now)
      .filter(({ name, share }) => share > toleratedFailures(budgets, name))
      .map(({ name, share }) => ({
        name,
        ...unknown(`${percent(share)} of the requests failed, and ${title} has none to compare.`),
      })),
    ...unpaired(sides.old)
      .filter(({ requests }) => requests >= limits.fewestRequests)
      .map(({ name, requests }) => ({
        name,
        ...unknown(`It had no request, against ${number(requests)} in ${title}.`),
      })),
  ];
}

function judgePairs(budget: Budget, pairs: LabelPair[], budgets: readonly Budget[], title: string): LabelJudgement[] {
  const { metric } = budget;
  const worstFirst = (steps: LabelStep[]) =>
    steps.sort((a, b) => (budget.operator.startsWith('<') ? 1 : -1) * (changeIn(budget, b) - changeIn(budget, a)));
  if (!isLatencyMetric(metric)) return judgeSteps(budget, worstFirst(failureSteps(budget, pairs)), title);
  const all = [
    ...failingLabels(pairs, budgets, title),
    ...judgeSteps(budget, worstFirst(latencySteps(budget, metric, pairs)), title),
  ];
  return groupBy(all, ({ name }) => name).map((own) => own.find(({ outcome }) => outcome === 'missed') ?? own[0]!);
}

export function judgeEachRelative(
  budget: Budget,
  variant: Judged,
  { variant: earlier, title }: Reference,
  budgets: readonly Budget[],
): Judgement {
  const [before, after] = [cleanRunsOf(earlier), cleanRunsOf(variant)];
  if (after.length === 0) return unknown('There is no complete run with a request.');
  if (!after.every(recordsFailures)) return unknown('The result file does not record failures.');
  const [old, now] = [endpointsOf(before), endpointsOf(after)];
  const endless = endlessLabels(budget, now);
  if (endless.length > 0) return ofAllLabels(endless);
  const isLone = old.length === 1 && now.length === 1;
  const pairs = isLone ? [{ name: nameOf(now[0]!), before: old[0]!, after: now[0]! }] : labelPairs(before, after);
  const compared = judgePairs(budget, pairs, budgets, title);
  if (compared.length === 0) return unknown(`No label has a figure both here and in ${title}.`);

  const all = [...compared, ...unpairedLabels({ old, now }, pairs, budgets, title)];
  const { outcome, message } = ofAllLabels(all);
  const judged = new Set(all.map(({ name }) => name));
  const left = now
    .map(nameOf)
    .filter((name) => !judged.has(name))
    .map((name) => `"${name}"`);
  const note = left.length > 0 ? ` ${counted(left.length, 'label')} had no figure in ${title}: ${list(left, 6)}.` : '';
  return { outcome, message: `${message}${note}` };
}
