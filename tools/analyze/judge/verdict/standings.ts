// The statements on variants that all ran under one load.
import { isFinished } from '../../../model/metrics.js';
import type { BudgetResult, Variant } from '../../../model/report.js';
import { recordsFailures } from '../../../model/warnings.js';
import { ifRoom, type Statement } from '../../../text/report/verdict.js';
import { percent } from '../../../text/words.js';
import { isEndpoint } from '../../compare/pairs.js';
import { brokenLabelsOf, losesMuch } from '../../losses.js';
import { warningsWith } from '../../warnings/list.js';
import { holdsUp, type Judging, type Standings } from '../ranking.js';
import { differ } from './changes.js';
import {
  budgetOutcomes,
  entries,
  entry,
  fewestRuns,
  gap,
  inOrder,
  losses,
  listNames,
  objections,
  typicalRun,
} from './facts.js';

export const allFailed = (variants: readonly Variant[]): Statement => ({
  kind: 'all-failed',
  names: listNames(variants),
  errors: variants.flatMap((variant) => typicalRun(variant)!.errors[0]?.cause ?? []),
});

/** The budgets that it misses, or else those that cannot be judged. A lone one has its figure, unless that is shown. */
export function budgetReason(
  { name, budgetResults }: Variant,
  isShown: (result: BudgetResult) => boolean,
): Statement[] {
  const [missed, unknown] = ['missed', 'unknown'].map((outcome) =>
    budgetResults.filter((one) => one.outcome === outcome),
  );
  const results = missed!.length > 0 ? missed! : unknown!;
  if (!results[0]) return [];
  const message = results.length > 1 || isShown(results[0]) ? '' : results[0].message;
  return [
    { kind: 'budget-reason', name, budgets: results.map(({ budget }) => budget), outcome: results[0].outcome, message },
  ];
}

/** Whether it is a miss by one of the headline figures, which the verdict gives anyway. */
const missesHeadline = ({ budget, outcome }: BudgetResult, { budgets, metric }: Judging) =>
  outcome === 'missed' &&
  budgets.some(
    (one) =>
      one.text === budget &&
      !one.label &&
      !one.relativeToBaseline &&
      (one.metric === metric.name || one.metric.endsWith('-rate')),
  );

function failuresInWords({ overview, runs }: Variant): string {
  if (overview!.failed > 0) return `${percent(overview!.failed / overview!.requests)} failures`;
  if (!runs.every(recordsFailures)) return 'an unknown number of failures';
  return warningsWith('no-pass', runs).length > 0 ? 'no recorded failure' : 'no failure';
}

/** A rare label can fail every time, or be far slower, and hardly move the total. */
function onLabels(variant: Variant, { variants }: Judging): Statement[] {
  const endpoints = variant.labels.filter(isEndpoint);
  const broken = endpoints.length > 1 ? brokenLabelsOf(variant) : [];
  const [slowest, next] = endpoints.filter(({ p95Ms }) => p95Ms !== null).sort((a, b) => b.p95Ms! - a.p95Ms!);
  const statements: Statement[] = broken.length > 0 ? [{ kind: 'broken-labels', labels: broken }] : [];
  // A variant without a complete run may have a slower one.
  if (variants.length === 1 && next && slowest!.p95Ms! > next.p95Ms!)
    statements.push({ kind: 'slowest-label', isExtra: true, name: slowest!.name, p95Ms: slowest!.p95Ms! });
  return statements;
}

function alone(variant: Variant, judging: Judging): Statement[] {
  const { requests, failed, runs } = variant.overview!;
  const figures = { entry: entry(variant, judging), requests, runs, failures: failuresInWords(variant) };
  return [
    ...budgetReason(variant, (result) => missesHeadline(result, judging)),
    { kind: 'alone', ...figures, isLossy: failed > 0 && losesMuch(variant), meetsBudget: variant.budget === 'met' },
    ...(failed === 0 ? losses([variant]) : []),
    ...onLabels(variant, judging),
  ];
}

export function onLeaders({ leaders, behind, winner }: Standings, judging: Judging): Statement[] {
  if (leaders.length === 1) {
    const noneHolds = ![...leaders, ...behind].some(holdsUp);
    const standing = winner && noneHolds ? 'least-bad' : winner && holdsUp(winner) ? 'best' : 'ahead';
    return [
      { kind: 'leader', entry: entry(leaders[0]!, judging), standing, meetsBudget: leaders[0]!.budget === 'met' },
    ];
  }
  const [all, why] = [entries(leaders, judging), objections(leaders, judging)];
  if (why.length > 0) return [{ kind: 'contested', entries: all }, ...why];
  if (differ(leaders, judging)) return [{ kind: 'totals', entries: all }];
  return [{ kind: 'tie', entries: all, runs: fewestRuns(leaders), areAhead: behind.length > 0 }];
}

function onBehind({ leaders, behind }: Standings, judging: Judging): Statement[] {
  const [worst, ...rest] = behind as [Variant, ...Variant[]];
  return [
    {
      kind: 'behind',
      missesBudget: worst.budget === 'missed',
      entry: entry(worst, judging),
      gap: gap(worst, [...leaders, ...behind.toReversed()], judging),
    },
    ...losses([worst]),
    ...(rest.length > 0 ? [{ kind: 'also-behind', names: listNames(inOrder(rest, judging)) } as const] : []),
  ];
}

export const noneHoldsUp = (variants: readonly Variant[]): Statement[] =>
  variants.some(holdsUp) ? [] : [{ kind: 'none-holds-up' }];

export const unfinished = (variants: readonly Variant[]): Statement[] =>
  variants.flatMap((variant) => (isFinished(variant) ? [] : { kind: 'unfinished', name: variant.name }));

/** At least one has a complete run. */
export function onStandings(standings: Standings, judging: Judging): Statement[] {
  const all = inOrder([...standings.leaders, ...standings.behind], judging);
  if (all.every(({ overview }) => overview!.successRate === 0)) return [allFailed(all)];
  if (all.length === 1) return alone(all[0]!, judging);
  const leaders = inOrder(standings.leaders, judging);
  const open = leaders.find(({ budgetResults }) =>
    budgetResults.some((result) => result.outcome !== 'met' && !missesHeadline(result, judging)),
  );
  const reason = open ? budgetReason(open, (result) => missesHeadline(result, judging)) : [];
  // A lone leader's own sentence, or the reason, already says how it stands.
  const isTold = leaders.length === 1 && (leaders[0]!.budget === 'met' || reason.length > 0);
  const outcomes = budgetOutcomes(all.filter((one) => one !== standings.behind[0] && (!isTold || one !== leaders[0])));
  return [
    ...noneHoldsUp(all),
    ...onLeaders(standings, judging),
    ...losses(leaders),
    ...(leaders.length > 1 ? ifRoom(reason) : reason),
    ...(standings.behind.length > 0 ? onBehind(standings, judging) : []),
    ...outcomes.flatMap((one) => (one.kind === 'budget' && one.outcome === 'met' ? ifRoom([one]) : one)),
  ];
}
