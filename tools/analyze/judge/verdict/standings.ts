// The statements on variants that all ran under one load.
import { isFinished } from '../../../model/metrics.js';
import type { Variant } from '../../../model/report.js';
import { recordsFailures } from '../../../model/warnings.js';
import type { Statement } from '../../../text/report/verdict.js';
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
  sharedCause,
  typicalRun,
} from './facts.js';

const commonestError = (variant: Variant) => typicalRun(variant)!.errors[0]?.cause;

/** Why the first of them misses its budget or cannot be judged, unless its headline figures show that. */
function budgetReason(variants: readonly Variant[], { budgets, metric }: Judging): Statement[] {
  const isShown = (text: string) =>
    budgets.some(
      (one) =>
        one.text === text &&
        !one.label &&
        !one.relativeToBaseline &&
        (one.metric === metric.name || one.metric.endsWith('-rate')),
    );
  const reasons = variants.flatMap(({ name, budget, budgetResults }): Statement[] => {
    const result = budget === 'met' ? undefined : budgetResults.find(({ outcome }) => outcome === budget);
    return !result || (budget === 'missed' && isShown(result.budget))
      ? []
      : [{ kind: 'budget-reason', name, ...result }];
  });
  return reasons.slice(0, 1);
}

function failuresInWords({ overview, runs }: Variant): string {
  if (overview!.failed > 0) return `${percent(overview!.failed / overview!.requests)} failures`;
  if (!runs.every(recordsFailures)) return 'an unknown number of failures';
  return warningsWith('no-pass', runs).length > 0 ? 'no recorded failure' : 'no failure';
}

/** A rare label can fail every time, or be far slower, and hardly move the total. */
function onLabels(variant: Variant): Statement[] {
  const endpoints = variant.labels.filter(isEndpoint);
  const broken = endpoints.length > 1 ? brokenLabelsOf(variant) : [];
  const [slowest, next] = endpoints.filter(({ p95Ms }) => p95Ms !== null).sort((a, b) => b.p95Ms! - a.p95Ms!);
  const statements: Statement[] = broken.length > 0 ? [{ kind: 'broken-labels', labels: broken }] : [];
  if (next && slowest!.p95Ms! > next.p95Ms!)
    statements.push({ kind: 'slowest-label', name: slowest!.name, p95Ms: slowest!.p95Ms! });
  return statements;
}

function alone(variant: Variant, judging: Judging): Statement[] {
  const { requests, failed, runs } = variant.overview!;
  const isLossy = failed > 0 && losesMuch(variant);
  const [reason] = variant.budget === 'missed' ? budgetReason([variant], judging) : [];
  const budget = reason ? null : variant.budget;
  const missed = variant.budgetResults.flatMap((result) =>
    budget && result.outcome === 'missed' ? result.budget : [],
  );
  const open = variant.budgetResults.find(({ outcome }) => budget === 'unknown' && outcome === 'unknown')?.budget;
  const error = isLossy && commonestError(variant);
  return [
    ...(reason ? [reason] : []),
    {
      kind: 'alone',
      entry: entry(variant, judging),
      requests,
      runs,
      failures: failuresInWords(variant),
      isLossy,
      budget,
      missed,
      open: judging.budgets.some(({ text }) => text === open) ? undefined : open,
    },
    ...(error ? [{ kind: 'commonest-error', error } as const] : []),
    ...onLabels(variant),
    ...sharedCause([variant]),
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
    { kind: 'behind', entry: entry(worst, judging), gap: gap(worst, [...leaders, ...behind.toReversed()], judging) },
    ...losses([worst]),
    ...(rest.length > 0 ? [{ kind: 'also-behind', entries: entries(rest, judging) } as const] : []),
    ...sharedCause(behind),
  ];
}

export const noneHoldsUp = (variants: readonly Variant[]): Statement[] =>
  variants.some(holdsUp) ? [] : [{ kind: 'none-holds-up' }];

export const unfinished = (variants: readonly Variant[]): Statement[] =>
  variants.flatMap((variant) => (isFinished(variant) ? [] : { kind: 'unfinished', name: variant.name }));

/** At least one has a complete run. */
export function onStandings(standings: Standings, judging: Judging): Statement[] {
  const all = inOrder([...standings.leaders, ...standings.behind], judging);
  if (all.every(({ overview }) => overview!.successRate === 0))
    return [
      ...(all.length > 1 ? noneHoldsUp(all) : []),
      { kind: 'all-failed', names: listNames(all), errors: all.flatMap((one) => commonestError(one) ?? []) },
    ];
  if (all.length === 1) return alone(all[0]!, judging);
  const leaders = inOrder(standings.leaders, judging);
  const reason = budgetReason(leaders, judging);
  // A lone leader's own sentence, or the reason, already says how it stands.
  const isTold = leaders.length === 1 && (leaders[0]!.budget === 'met' || reason.length > 0);
  return [
    ...noneHoldsUp(all),
    ...onLeaders(standings, judging),
    ...(objections(leaders, judging).length > 0 ? [] : losses(leaders)),
    ...unfinished(leaders),
    ...(isTold ? [] : budgetOutcomes(all.some(holdsUp) ? leaders : all)),
    ...reason,
    ...(standings.behind.length > 0 ? onBehind(standings, judging) : sharedCause(leaders)),
  ];
}
