import { everyLabel, parseBudget, scriptsOwnLimits } from '../../model/budget.js';
import { limits } from '../../model/limits.js';
import { isClean, isLatencyMetric } from '../../model/metrics.js';
import type { Budget, BudgetResult, Report } from '../../model/report.js';
import { counted, percent } from '../../text/words.js';
import { judgeAbsolute, judgeEachAbsolute } from './budgets/absolute.js';
import { judgeEachRelative } from './budgets/each-relative.js';
import { openQuestionOf, type View, viewOf } from './budgets/every-request.js';
import { type Judged, type Judgement, missed, type Reference, unknown } from './budgets/judgement.js';
import { isJudgement, measureVariant } from './budgets/measure.js';
import { judgeStep, stepBetween } from './budgets/relative.js';
import { lighterLoadInWords } from '../compare/lighter-load.js';
import { shortfallOf } from '../losses.js';
import { warningsWith } from '../warnings/list.js';

export function withDefaultLimits(budgets: Budget[], baseline: Report | null, isSearch: boolean): Budget[] {
  if (!baseline || budgets.some((budget) => budget.relativeToBaseline)) return budgets;
  // A rare label that breaks or is gone hardly moves the totals.
  const defaults = isSearch ? ['capacity>=-10%'] : ['p95<=+10%', 'error-rate<=+1%', '*:error-rate<=+10%'];
  return [...budgets, ...defaults.map(parseBudget)];
}

function judgeChange(budget: Budget, variant: Judged, reference: Reference | string, budgets: readonly Budget[]) {
  if (budget.label === everyLabel) {
    return typeof reference === 'string' ? unknown(reference) : judgeEachRelative(budget, variant, reference, budgets);
  }
  const after = measureVariant(budget, variant, budgets);
  if (isJudgement(after)) return after;
  if (typeof reference === 'string') return unknown(reference);
  const before = measureVariant(budget, reference.variant, reference.budgets);
  if (isJudgement(before)) return unknown(`There is no usable figure in ${reference.title}. ${before.message}`);
  return judgeStep(budget, stepBetween(budget, before, after), reference.title);
}

function judgeRelative(budget: Budget, variant: Judged, reference: Reference | string, budgets: readonly Budget[]) {
  const judgement = judgeChange(budget, variant, reference, budgets);
  if (judgement.outcome !== 'met' || typeof reference === 'string') return judgement;
  const lighter = !variant.capacity && lighterLoadInWords(variant, reference.variant);
  if (lighter) return unknown(`${judgement.message} But it ${lighter}.`);
  const [warning] = warningsWith('no-pass', reference.variant.runs);
  return warning ? unknown(`${judgement.message} But in ${reference.title}, ${warning.gist}.`) : judgement;
}

/** Why a variant's figures cannot pass, even within the limit. */
export function reasonNotToPass({ runs, capacity }: Judged, budgets: readonly Budget[]): string | null {
  const unfinished = runs.filter((run) => !isClean(run)).length;
  if (unfinished > 0) return `${counted(unfinished, 'run')} did not complete`;
  if (capacity?.steps.some((step) => step.outcome === 'failed')) return 'a step of the search did not complete';
  const shortfall = Math.max(...runs.map((run) => shortfallOf(run.summary).share));
  const isLimited = budgets.some((budget) => budget.metric === 'dropped');
  if (shortfall > limits.heavyLoss && !isLimited) return `${percent(shortfall)} of the load was not delivered`;
  return warningsWith('no-pass', runs)[0]?.gist ?? null;
}

const warningIn = ({ runs }: Judged, wanted: string) =>
  runs.flatMap(({ warnings }) => warnings).find(({ code }) => code === wanted);

/** Why the labels of a variant are not all that a `*:` budget is meant for. */
function labelsLacking(variant: Judged): string | undefined {
  if (warningIn(variant, 'labels-cut')) return 'not every endpoint has a row of its own: group the labels with --fold';
  return warningIn(variant, 'steps-without-load') && 'some steps got no load: run for longer, or at a higher rate';
}

type Standard = Reference | string | null;

function judgeFigure(budget: Budget, variant: Judged, reference: Standard, budgets: readonly Budget[]): Judgement {
  if (budget.relativeToBaseline) return judgeRelative(budget, variant, reference!, budgets);
  if (budget.label === everyLabel) return judgeEachAbsolute(budget, variant, budgets);
  return judgeAbsolute(budget, measureVariant(budget, variant, budgets));
}

/** A budget has to hold for the successful requests, for all of them, and whatever the records leave open. */
function judgeEveryRequest(budget: Budget, variant: Judged, reference: Standard, budgets: readonly Budget[]) {
  const isCompared = budget.relativeToBaseline && reference !== null && typeof reference !== 'string';
  const earlier = isCompared ? { ...reference, variant: viewOf(reference.variant, budget, 'reference') } : reference;
  const judgeAs = (view: View) => judgeFigure(budget, viewOf(variant, budget, view), earlier, budgets);
  let judgement = judgeAs('known');
  // Slow failures in the reference must not hide that the successes became slower.
  if (isCompared && isLatencyMetric(budget.metric) && judgement.outcome !== 'missed') {
    const ofSuccesses = judgeFigure(budget, variant, reference, budgets);
    if (judgement.outcome === 'met' || ofSuccesses.outcome === 'missed') judgement = ofSuccesses;
  }
  const question = judgement.outcome === 'met' && openQuestionOf(variant);
  // What left no sample has no place in time, so it could tip any recovery.
  const couldTip = question && (budget.metric === 'recovery' || judgeAs('worst').outcome !== 'met');
  return couldTip ? unknown(`${judgement.message} But ${question}, which could tip it.`) : judgement;
}

/** A script that fails its own run, as by k6's thresholds, has missed a budget of its own. */
function ownVerdictOf(variant: Judged): BudgetResult[] {
  const verdict = warningIn(variant, 'script-verdict');
  return verdict ? [{ budget: scriptsOwnLimits, ...missed(verdict.message) }] : [];
}

/** `reference` is what relative budgets hold the variant to, or why there is nothing; null where they do not apply. */
export function judgeBudgets(variant: Judged, budgets: readonly Budget[], reference: Standard): BudgetResult[] {
  const reason = reasonNotToPass(variant, budgets);
  const judge = (budget: Budget): Judgement => {
    const { outcome, message } = judgeEveryRequest(budget, variant, reference, budgets);
    if (outcome === 'missed' && budget.metric === 'capacity' && variant.capacity?.atLeast) {
      return unknown(`${message} But the search ended before it found the server's limit.`);
    }
    const lack = outcome === 'met' && budget.label === everyLabel && labelsLacking(variant);
    if (lack) return unknown(`${message} But ${lack}.`);
    return outcome === 'met' && reason ? unknown(`${message} But ${reason}.`) : { outcome, message };
  };
  const results = budgets
    .filter((budget) => reference !== null || !budget.relativeToBaseline)
    .map((budget) => ({ budget: budget.text, ...judge(budget) }));
  return [...results, ...ownVerdictOf(variant)];
}
