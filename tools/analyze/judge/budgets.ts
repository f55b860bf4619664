import { everyLabel, scriptsOwnLimits } from '../../model/budget.js';
import { defaultChecks } from '../../model/changes.js';
import { limits } from '../../model/limits.js';
import { isClean } from '../../model/metrics.js';
import type { Budget, BudgetResult } from '../../model/report.js';
import { counted, percent } from '../../text/words.js';
import { shortfallOf } from '../losses.js';
import { findUncounted } from '../measure/queries.js';
import { warningsWith } from '../warnings/list.js';
import { judgeAbsolute } from './budgets/absolute.js';
import { defaultGate } from './budgets/default-gate.js';
import { type Judged, type Judgement, type Match, missed, undecided, unknown } from './budgets/judgement.js';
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

/** A comparison that flatters the variant cannot pass. */
function withoutFlattery(judgement: Judgement, match: Match | string): Judgement {
  if (judgement.outcome !== 'met' || typeof match === 'string') return judgement;
  const { comparison, earlier, title } = match;
  const [warning] = warningsWith('no-pass', earlier.runs);
  if (warning) return unknown(`${judgement.message} But in ${title}, ${warning.gist}.`);
  const lighter = comparison.objections.find(({ kind, favours }) => kind === 'lighter-load' && favours === 'variant');
  if (!lighter) return judgement;
  // Under one plan, users who wait for each response can send less by chance.
  return (comparison.basis!.noise === 'paired' ? undecided : unknown)(`${judgement.message} But it ${lighter.text}.`);
}

/** Nor can a count of queries that may lack some, on either side. */
function withoutUncounted(
  judgement: Judgement,
  budget: Budget,
  variant: Judged,
  match: Match | string | null,
): Judgement {
  const label =
    budget.label === everyLabel
      ? null
      : (variant.extraRun?.labels.find((row) => row.label === budget.label)?.label ?? null);
  const earlier = typeof match === 'object' && match && findUncounted(match.earlier, label);
  const gap = findUncounted(variant, label) ?? (earlier && `in ${match.title}, ${earlier}`);
  return gap && judgement.outcome === 'met' ? unknown(`${judgement.message} But ${gap}.`) : judgement;
}

/** A script that fails its own run, as by k6's thresholds, has missed a budget of its own. */
function readScriptVerdict(variant: Judged): BudgetResult[] {
  const verdict = warningIn(variant, 'script-verdict');
  return verdict ? [{ budget: scriptsOwnLimits, ...missed(verdict.message) }] : [];
}

/**
 * `match` is what relative budgets hold the variant to, or why there is nothing; null where they do not apply.
 * `isRegressionTest` adds the default gate.
 */
export function judgeBudgets(
  variant: Judged,
  budgets: readonly Budget[],
  match: Match | string | null = null,
  isRegressionTest = false,
): BudgetResult[] {
  const reason = reasonNotToPass(variant, budgets);
  const toResult = (budget: string, judgement: Judgement, isOfEachLabel: boolean) => {
    const obstacle = judgement.outcome === 'met' && ((isOfEachLabel && labelsLacking(variant)) || reason);
    return { budget, ...(obstacle ? unknown(`${judgement.message} But ${obstacle}.`) : judgement) };
  };
  const results = budgets.flatMap((budget) => {
    const { text, label, metric, relativeToBaseline } = budget;
    if (relativeToBaseline && match === null) return [];
    const judgement = relativeToBaseline
      ? withoutFlattery(judgeRelative(budget, variant, match!, budgets), match!)
      : judgeAbsolute(budget, variant, budgets);
    if (judgement.outcome === 'missed' && metric === 'capacity' && variant.capacity?.atLeast) {
      return {
        budget: text,
        ...unknown(`${judgement.message} But the search ended before it found the server's limit.`),
      };
    }
    const whole =
      metric === 'queries'
        ? withoutUncounted(judgement, budget, variant, relativeToBaseline ? match : null)
        : judgement;
    return toResult(text, whole, label === everyLabel);
  });
  const hasDefaults = isRegressionTest && match !== null;
  // What stands in the way of a pass is said once, of the check of speed or the budget in its place.
  const defaults = (hasDefaults ? defaultGate(match, budgets) : []).map(([budget, judgement]) =>
    budget === defaultChecks.speed
      ? toResult(budget, withoutFlattery(judgement, match!), true)
      : { budget, ...judgement },
  );
  return [...results, ...defaults, ...readScriptVerdict(variant)];
}
