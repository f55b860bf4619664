// When a budget broke, and how long it took to hold again. Each bucket of a timeline is judged by the requests sent in it.
import { covers, redactBudget, satisfies, toleratedFailures } from '../../model/budget.js';
import { isLatencyMetric, type LatencyMetric } from '../../model/metrics.js';
import type { Budget } from '../../model/report.js';
import type { Label, Run, Summary, Timeline } from '../../model/run.js';
import { offeredRates } from '../measure/timeline.js';
import { rounded, sum } from '../numbers.js';
import { type Stretch, stretchesOf } from '../stretches.js';

type Course = Pick<Timeline, 'bucketSeconds' | 'sentPerSecond'> & Partial<Timeline>;

/** The budgets that one bucket can be held to. A label without any of its own is held to the overall ones. */
export function momentaryBudgets(budgets: readonly Budget[], label: string | null): Budget[] {
  const usable = budgets.filter(
    ({ metric, relativeToBaseline }) => !relativeToBaseline && (isLatencyMetric(metric) || metric.endsWith('-rate')),
  );
  const own = usable.filter((budget) => covers(budget, label));
  return own.length > 0 ? own : usable.filter((budget) => budget.label === null);
}

/** `latencies` gives a figure of the successes and of all requests. One that is missing is over any limit. */
function breaks(
  budgets: Budget[],
  errorRate: number,
  latencies: (metric: LatencyMetric) => (number | null | undefined)[],
) {
  return budgets.some((budget) =>
    isLatencyMetric(budget.metric)
      ? errorRate > toleratedFailures(budgets, budget.label) ||
        latencies(budget.metric).some((latencyMs) => !satisfies(budget, latencyMs ?? Infinity))
      : !satisfies(budget, 100 * (budget.metric === 'error-rate' ? errorRate : 1 - errorRate)),
  );
}

/** Whether the failures alone could take a bucket over a latency budget. */
function mayBreakByFailures({ unanswered, doubt, latencyMs }: Label | Summary, budgets: readonly Budget[]): boolean {
  const slowestMs = unanswered || doubt?.failures ? Infinity : (latencyMs.failed?.max ?? 0);
  return budgets.some((budget) => isLatencyMetric(budget.metric) && !satisfies(budget, slowestMs));
}

/** Null if the timeline lacks a figure that one of the budgets needs. */
function timeRecovery(course: Course, counts: Label | Summary, budgets: Budget[]) {
  const { bucketSeconds, withFailuresMs } = course;
  const errorRate = course.isErrorRateEstimated ? undefined : course.errorRate;
  const lacksFigure =
    budgets.some(
      ({ metric }) => (isLatencyMetric(metric) && !course[`${metric}Ms`]) || (counts.failed > 0 && !errorRate),
    ) ||
    (!withFailuresMs && mayBreakByFailures(counts, budgets));
  if (lacksFigure) return null;
  const sent = course.sentPerSecond.map((perSecond) => Math.round((perSecond ?? 0) * bucketSeconds));
  const flags = sent.map((count, bucket) => {
    const latencies = (metric: LatencyMetric) =>
      [course[`${metric}Ms`]!, withFailuresMs?.[metric] ?? course[`${metric}Ms`]!].map((series) => series[bucket]);
    return count === 0 ? null : breaks(budgets, Math.round(count * (errorRate?.[bucket] ?? 0)) / count, latencies);
  });
  // A lone second with few of the run's requests is a blip, such as a cold start.
  const lasts = ({ from, to }: Stretch) => {
    const counted = sent.slice(from, to).filter(Boolean);
    return counted.length * bucketSeconds >= 2 || sum(counted) >= counts.requests / 20;
  };
  const { latencyMs, withUnansweredMs = latencyMs.all } = counts;
  const isMissed = breaks(budgets, counts.failed / counts.requests, (metric) => [
    latencyMs.succeeded?.[metric],
    withUnansweredMs?.[metric],
  ]);
  const all = stretchesOf(flags);
  // Blips alone can add up to a missed budget, and then they are the break.
  const broken = isMissed && !all.some(lasts) ? all : all.filter(lasts);
  if (broken.length === 0) return { brokeAt: null, recovery: { recovered: null, recoverySeconds: null } };
  const brokeAt = broken[0]!.from;
  const heldFrom = flags.indexOf(false, broken.at(-1)!.to);
  const recovered = heldFrom >= 0 && lasts({ from: heldFrom, to: sent.length });
  return { brokeAt, recovery: { recovered, recoverySeconds: recovered ? (heldFrom - brokeAt) * bucketSeconds : null } };
}

const withLabels = (run: Run, change: (label: Label) => Label): Run => ({
  ...run,
  labels: run.labels.map(change),
  ...(run.urls && { urls: run.urls.map(change) }),
});

const asksRecovery = (budgets: Budget[], { name }: Label) =>
  budgets.some(({ metric, label }) => metric === 'recovery' && label === name);

/** Fills in the break and the recoveries that the run does not have yet, where its timelines allow. */
export function withRecovery(given: Run, budgets: Budget[]): Run {
  const { spike, timeline, summary } = given;
  const run = withLabels(given, (label) => {
    if (label.recovery || !asksRecovery(budgets, label)) return label;
    // Wider buckets than the run's would give another answer than the result file does.
    const course = label.fullTimeline ?? (label.timeline?.bucketSeconds === timeline.bucketSeconds && label.timeline);
    const found = course && timeRecovery(course, label, momentaryBudgets(budgets, label.name));
    return found ? { ...label, recovery: found.recovery } : label;
  });
  const found = spike?.unjudged && timeRecovery(timeline, summary, momentaryBudgets(budgets, null));
  if (!found) return run;
  const { brokeAt, recovery } = found;
  const budgetBroke =
    brokeAt === null
      ? null
      : { atSeconds: brokeAt * timeline.bucketSeconds, offeredPerSecond: rounded(offeredRates(timeline)[brokeAt]!) };
  const judged = { ...spike, budgetBroke, ...recovery };
  delete judged.unjudged;
  return { ...run, spike: judged };
}

/** A stored run without the break and the recoveries that do not stand under the budgets now given. */
export function withoutStaleRecovery(given: Run, stored: Budget[], now: Budget[]): Run {
  const budgets = now.map((budget) => redactBudget(budget));
  const stands = (counts: Label | Summary, label: string | null) => {
    const [before, after] = [stored, budgets].map((all) => momentaryBudgets(all, label)) as [Budget[], Budget[]];
    const describeRule = (own: Budget[]) =>
      own
        .map((one) => `${one.metric}${one.operator}${one.limit} ${toleratedFailures(own, one.label)}`)
        .sort()
        .join();
    // An earlier release left the failures out of each bucket's latency.
    return (
      (counts.unanswered !== undefined || !mayBreakByFailures(counts, after)) &&
      describeRule(before) === describeRule(after)
    );
  };
  const run = withLabels(given, ({ recovery, ...label }) =>
    recovery && asksRecovery(budgets, label) && stands(label, label.name) ? { ...label, recovery } : label,
  );
  if (!run.spike || stands(run.summary, null)) return run;
  return { ...run, spike: { ...run.spike, budgetBroke: null, recovered: null, recoverySeconds: null, unjudged: true } };
}
