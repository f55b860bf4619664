import { InputError } from '../../errors.js';
import type { Budget, Report, Variant } from '../../model/report.js';
import type { Warning } from '../../model/run.js';
import { batchWarningsOf } from '../warnings/list.js';
import { addCpuAtOneRate } from '../judge/cpu-rounds.js';
import { judgeBatch } from '../judge/judge.js';
import { metricNamed, primaryMetrics } from '../../model/metrics.js';
import { masked } from './mask.js';
import { groupBy } from '../numbers.js';
import { withRecovery } from '../judge/recovery.js';
import { judgeValidity } from '../judge/validity.js';
import { buildVariant, type VariantRuns } from './variant.js';
import { composeVerdict } from '../judge/verdict/verdict.js';

export interface Batch extends Pick<
  Report,
  'title' | 'question' | 'command' | 'loadlabVersion' | 'source' | 'against' | 'rounds'
> {
  /** Null means p95, or capacity after a search. */
  metric: string | null;
  sweptSetting: string | null;
  budgets: Budget[];
  baseline: Report | null;
  /** The first is the baseline of the comparisons. */
  variants: VariantRuns[];
  /** From the runner, about the batch as a whole. */
  warnings?: Warning[];
}

function choosePrimaryMetric(name: string | null, isSearch: boolean) {
  const allowed: readonly string[] = isSearch ? ['capacity'] : primaryMetrics;
  if (name !== null && !allowed.includes(name)) {
    throw new InputError(`"${name}" cannot decide this batch. Leave the metric out, or use ${allowed.join(', ')}.`);
  }
  return metricNamed(name ?? (isSearch ? 'capacity' : 'p95'));
}

/** The sets of variants that are compared with each other. A sweep of several groups has one for each value. */
function groupRivals(variants: Variant[], setting: string | null): Variant[][] {
  const ran = variants.filter((variant) => variant.skipped === null);
  const groups = [...new Set(ran.map((variant) => variant.group))];
  if (setting === null || groups.length === 1) return [ran];
  const byValue = groupBy(ran, (variant) => variant.settings[setting]);
  return byValue.map((field) => field.sort((a, b) => groups.indexOf(a.group) - groups.indexOf(b.group)));
}

export function analyzeBatch(input: Batch): Report {
  const batch = masked(input);
  const { baseline, budgets, sweptSetting, against, rounds } = batch;
  const isSearch = batch.variants.some((variant) => variant.capacitySearch);
  const metric = choosePrimaryMetric(batch.metric, isSearch);
  const variants = batch.variants.map(({ runs, ...variant }) =>
    buildVariant({ ...variant, runs: runs.map((run) => withRecovery(run, budgets)) }, metric, budgets),
  );
  addCpuAtOneRate(variants, batch.variants);
  const fields = groupRivals(variants, sweptSetting);
  const { contests, comparisons, baselineComparisons, findings } = judgeBatch({
    metric: metric.name,
    budgets,
    rounds,
    against,
    variants,
    fields,
    baseline,
  });
  // The swept setting may well be the load, so runs at different values are not expected to match.
  const alike = sweptSetting === null ? fields : groupBy(fields.flat(), (variant) => variant.settings[sweptSetting]);
  const warnings = [...(batch.warnings ?? []), ...batchWarningsOf({ fields: alike, baseline })];
  if (against?.unproven) warnings.push({ code: 'code-unproven', message: against.unproven });
  const judging = {
    variants,
    metric,
    budgets,
    contests,
    findings,
    isAgainstRef: batch.against !== undefined,
  };
  const { told, ...verdict } = composeVerdict({ fields, setting: sweptSetting, against, baselineComparisons }, judging);
  const starts = batch.variants.flatMap((variant) => variant.runs.flatMap((run) => run.startedAt ?? []));
  return {
    schemaVersion: 1,
    loadlabVersion: batch.loadlabVersion,
    title: batch.title,
    question: batch.question,
    command: batch.command,
    startedAt: starts.sort()[0] ?? null,
    ...(batch.source && { source: batch.source }),
    ...(batch.against && { against: batch.against }),
    primaryMetric: metric,
    sweep: sweptSetting === null ? null : { setting: sweptSetting },
    verdict,
    validity: judgeValidity(variants, warnings),
    findings: findings.map((finding) => (told.includes(finding) ? { ...finding, isInVerdict: true } : finding)),
    budgets,
    variants,
    ...(rounds && { rounds }),
    comparisons,
    ...(baseline && { baselineComparisons }),
    warnings,
  };
}
