// The statements on a later version of a service against an earlier one: with --against, or one variant and --baseline.
import { changeIn, defaultChecks } from '../../../model/changes.js';
import type { Comparison } from '../../../model/comparison.js';
import { metricInWords } from '../../../model/metrics.js';
import type { Variant } from '../../../model/report.js';
import { ifRoom, type Statement } from '../../../text/report/verdict.js';
import type { Judging } from '../ranking.js';
import { slowdownIn } from '../reading.js';
import { onFinding, onWorseWhole, rankFindings } from './changes.js';
import { entry, losses, objections, onLeaks } from './facts.js';
import { allFailed, budgetReason, unfinished } from './standings.js';

const isDefaultCheck = (budget: string) => Object.values<string>(defaultChecks).includes(budget);

function onTotals(variant: Variant, comparison: Comparison, against: string | null, judging: Judging): Statement {
  const { metric } = judging;
  const change = changeIn(comparison, metric.name);
  const earlier = change?.medians?.[0] ?? change?.from ?? null;
  const later = entry(variant, judging);
  return {
    kind: 'before-after',
    entry: later,
    before: { ...later, figure: earlier === null ? null : metricInWords(metric, earlier) },
    against,
    hasPassed: variant.budget === 'met' && !slowdownIn(comparison),
    isSingleRun: comparison.basis!.runs.includes(1),
  };
}

/** What got worse is the whole answer, and the table has the totals. */
export function onRegression(comparison: Comparison, judging: Judging): Statement[] {
  const { variants, isAgainstRef } = judging;
  const [variant, earlier] = [variants.at(-1)!, variants.slice(0, -1)];
  const leaks = onLeaks([variant]).length > 0 ? onLeaks(variants) : [];
  if (variant.overview!.successRate === 0)
    return [...leaks, allFailed([variant]), ...losses(earlier), ...unfinished(variants)];
  const against = isAgainstRef ? comparison.baseline : null;
  const own = rankFindings(judging).filter((one) => one.variant === variant.name);
  const finding = own.find(({ change, kind }) => kind !== 'label-faster' && (change ?? kind === 'memory-growth'));
  const isOfSpeed = finding?.kind === 'label-slower' || finding?.kind === 'label-failing';
  const worse = [
    ...(finding ? onFinding(finding, judging) : []),
    ...(isOfSpeed ? [] : onWorseWhole(comparison, against)),
  ];
  // What the default gate missed is the change itself.
  const results = variant.budgetResults.filter(({ budget }) =>
    worse.length > 0 ? !isDefaultCheck(budget) : leaks.length === 0 || budget !== defaultChecks.leaks,
  );
  const reason = budgetReason({ ...variant, budgetResults: results }, () => worse.length > 0);
  const other = own.find((one) => one !== finding && (!one.change || worse.length === 0));
  const totals = worse.length > 0 ? [] : [onTotals(variant, comparison, against, judging)];
  return [
    ...leaks,
    ...worse,
    ...reason,
    ...(reason.length > 0 ? ifRoom(totals) : totals),
    ...losses(finding?.kind === 'label-failing' ? earlier : variants),
    ...unfinished(variants),
    ...ifRoom(other ? onFinding(other, judging).slice(0, 1) : []),
    ...objections(variants, judging),
  ];
}
