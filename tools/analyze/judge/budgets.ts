import { everyLabel, scriptsOwnLimits } from '../../model/budget.js';
import { limits } from '../../model/limits.js';
import { isClean } from '../../model/metrics.js';
import type { Budget, BudgetResult } from '../../model/report.js';
import { counted, percent } from '../../text/words.js';
import { shortfallOf } from '../losses.js';
import { warningsWith } from '../warnings/list.js';
import { judgeAbsolute } from './budgets/absolute.js';
import { defaultGate } from './budgets/default-gate.js';
import { type Judged, type Judgement, type Match, missed, unknown } from './budgets/judgement.js';
import { judgeRelative } from './budgets/relative.js';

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

/** Why a comparison flatters the variant, so that it cannot pass on it. */
function flawIn({ comparison, earlier, title }: Match): string | undefined {
  const lighter = comparison.objections.find(({ kind, favours }) => kind === 'lighter-load' && favours === 'variant');
  const [warning] = warningsWith('no-pass', earlier.runs);
  return lighter ? `it ${lighter.text}` : warning && `in ${title}, ${warning.gist}`;
}

/** A script that fails its own run, as by k6's thresholds, has missed a budget of its own. */
function ownVerdictOf(variant: Judged): BudgetResult[] {
  const verdict = warningIn(variant, 'script-verdict');
  return verdict ? [{ budget: scriptsOwnLimits, ...missed(verdict.message) }] : [];
}

/**
 * `match` is what relative budgets hold the variant to, or why there is nothing; null where they do not apply.
 * `isRegressionTest` adds the default gate, unless there is a relative budget.
 */
export function judgeBudgets(
  variant: Judged,
  budgets: readonly Budget[],
  match: Match | string | null = null,
  isRegressionTest = false,
): BudgetResult[] {
  const reason = reasonNotToPass(variant, budgets);
  const flaw = match && typeof match !== 'string' ? flawIn(match) : undefined;
  const resultOf = (budget: string, judgement: Judgement, ...obstacles: (string | false | undefined)[]) => {
    const obstacle = [...obstacles, reason].find(Boolean);
    const wouldPass = judgement.outcome === 'met' || judgement.needsMoreRuns;
    return { budget, ...(obstacle && wouldPass ? unknown(`${judgement.message} But ${obstacle}.`) : judgement) };
  };
  const results = budgets.flatMap((budget) => {
    const { text, label, metric, relativeToBaseline } = budget;
    if (relativeToBaseline && match === null) return [];
    const judgement = relativeToBaseline
      ? judgeRelative(budget, variant, match!, budgets)
      : judgeAbsolute(budget, variant, budgets);
    if (judgement.outcome === 'missed' && metric === 'capacity' && variant.capacity?.atLeast) {
      return {
        budget: text,
        ...unknown(`${judgement.message} But the search ended before it found the server's limit.`),
      };
    }
    return resultOf(text, judgement, relativeToBaseline && flaw, label === everyLabel && labelsLacking(variant));
  });
  const hasDefaults = isRegressionTest && match !== null && !budgets.some((budget) => budget.relativeToBaseline);
  const defaults = (hasDefaults ? defaultGate(match, budgets) : []).map(([name, judgement]) =>
    resultOf(name, judgement, flaw, labelsLacking(variant)),
  );
  return [...results, ...defaults, ...ownVerdictOf(variant)];
}
