import type { Budget } from '../../model/report.js';
import type { Label, Run, Summary, Timeline } from '../../model/run.js';
import { redactBudget, satisfies, toleratedFailures } from '../../model/budget.js';
import { isLatencyMetric } from '../../model/metrics.js';
import { breakOf, type Cohort, momentaryBudgets, recoveryOf } from '../measure/spike.js';

type Course = Pick<Timeline, 'bucketSeconds' | 'sentPerSecond'> & Partial<Timeline>;

/** All of the budgets that shapes a break and a recovery. */
function ruleOf(budgets: readonly Budget[], label: string | null): string {
  const own = momentaryBudgets(budgets, label);
  return own
    .map((one) => `${one.metric}${one.operator}${one.limit} ${toleratedFailures(own, one.label)}`)
    .sort()
    .join();
}

/** Whether the failures alone could take a bucket over a latency budget. */
function mayBreakByFailures({ unanswered, doubt, latencyMs }: Label | Summary, budgets: readonly Budget[]): boolean {
  const slowestMs = unanswered || doubt?.failures ? Infinity : (latencyMs.failed?.max ?? 0);
  return budgets.some((budget) => isLatencyMetric(budget.metric) && !satisfies(budget, slowestMs));
}

/** Whether a stored break or recovery stands under these budgets. */
function stands(counts: Label | Summary, label: string | null, stored: Budget[], budgets: Budget[]): boolean {
  const countedAll = counts.unanswered !== undefined || !mayBreakByFailures(counts, momentaryBudgets(budgets, label));
  return countedAll && ruleOf(stored, label) === ruleOf(budgets, label);
}

/** A stored timeline's buckets; null if it lacks a figure that one of the budgets needs. */
function cohortsOf(course: Course, counts: Label | Summary, budgets: readonly Budget[]): Cohort[] | null {
  const { bucketSeconds, sentPerSecond, withFailuresMs } = course;
  const errorRate = course.isErrorRateEstimated ? undefined : course.errorRate;
  const latencies = {
    mean: course.meanMs,
    p50: course.p50Ms,
    p90: undefined,
    p95: course.p95Ms,
    p99: course.p99Ms,
    max: course.maxMs,
  };
  const metrics = budgets.map(({ metric }) => metric).filter(isLatencyMetric);
  if (metrics.some((metric) => !latencies[metric]) || (budgets.length > 0 && counts.failed > 0 && !errorRate))
    return null;
  if (!withFailuresMs && mayBreakByFailures(counts, budgets)) return null;
  return sentPerSecond.map((perSecond, bucket) => {
    const sent = Math.round((perSecond ?? 0) * bucketSeconds);
    const figures = Object.fromEntries(metrics.map((metric) => [metric, latencies[metric]![bucket]]));
    const latencyMs = Object.values(figures).includes(null) ? null : figures;
    const ofAll = Object.entries(withFailuresMs ?? {}).map(([metric, series]) => [metric, series[bucket]]);
    const sentAndFailed = Math.round(sent * (errorRate?.[bucket] ?? 0));
    return { sent, sentAndFailed, latencyMs, withFailuresMs: withFailuresMs && Object.fromEntries(ofAll) };
  });
}

function labelUnder({ recovery, ...label }: Label, run: Run, stored: Budget[], budgets: Budget[]): Label {
  if (!budgets.some((budget) => budget.metric === 'recovery' && budget.label === label.name)) return label;
  if (recovery && stands(label, label.name, stored, budgets)) return { ...label, recovery };
  const own = momentaryBudgets(budgets, label.name);
  const { timeline } = label;
  // Wider buckets than the run's would give another answer than the result file does.
  const cohorts = timeline?.bucketSeconds === run.timeline.bucketSeconds && cohortsOf(timeline, label, own);
  return cohorts ? { ...label, recovery: recoveryOf(cohorts, label, own, run.timeline).recovery } : label;
}

/** A stored run under other budgets: what they shape is worked out again from its timelines, or marked as unknown. */
export function runUnder(run: Run, stored: Budget[], given: Budget[]): Run {
  const budgets = given.map(redactBudget);
  const under = (label: Label) => labelUnder(label, run, stored, budgets);
  const named = { labels: run.labels.map(under), ...(run.urls && { urls: run.urls.map(under) }) };
  if (!run.spike || stands(run.summary, null, stored, budgets)) return { ...run, ...named };
  const own = momentaryBudgets(budgets, null);
  const cohorts = cohortsOf(run.timeline, run.summary, own);
  const spike = { ...run.spike, ...breakOf(cohorts ?? [], run.summary, own, run.timeline) };
  if (cohorts) delete spike.unjudged;
  else spike.unjudged = true;
  return { ...run, ...named, spike };
}
