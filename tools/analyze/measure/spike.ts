import type { Budget } from '../../model/report.js';
import type { LatencyStats, OpenEndedStats, Run, Spike, Summary, Timeline } from '../../model/run.js';
import { covers, satisfies, toleratedFailures } from '../../model/budget.js';
import { namedIn } from '../../model/labels.js';
import { isLatencyMetric } from '../../model/metrics.js';
import { highest, lowest, rounded, sum, toSeconds } from '../numbers.js';
import type { Clock } from './samples/clock.js';
import type { Measured } from './samples/measure.js';
import type { Bucket } from './samples/traffic.js';
import { type Stretch, stretchesOf } from '../stretches.js';
import { offeredRates } from './timeline.js';

/** A lone second with fewer of the run's requests than this is a blip, such as a cold start. */
const weightyShare = 0.05;

/** The budgets that one bucket can be held to. A label without any of its own is held to the overall ones. */
export function momentaryBudgets(budgets: readonly Budget[], label: string | null): Budget[] {
  const usable = budgets.filter(
    ({ metric, relativeToBaseline }) => !relativeToBaseline && (isLatencyMetric(metric) || metric.endsWith('-rate')),
  );
  const own = usable.filter((budget) => covers(budget, label));
  return own.length > 0 ? own : usable.filter((budget) => budget.label === null);
}

type Totals = Pick<Summary, 'requests' | 'failed' | 'latencyMs' | 'withUnansweredMs'>;
export type Cohort = Pick<Bucket, 'sent' | 'sentAndFailed'> & {
  latencyMs: Partial<LatencyStats> | null;
  withFailuresMs?: Partial<OpenEndedStats> | null | undefined;
};

function breaks(
  { sent, sentAndFailed, latencyMs, withFailuresMs }: Cohort,
  budgets: readonly Budget[],
): boolean | null {
  if (sent === 0) return null;
  return budgets.some((budget) => {
    const { metric } = budget;
    if (!isLatencyMetric(metric)) {
      return !satisfies(budget, (100 * (metric === 'error-rate' ? sentAndFailed : sent - sentAndFailed)) / sent);
    }
    const failing = sentAndFailed / sent > toleratedFailures(budgets, budget.label);
    const holds = (figures: Cohort['withFailuresMs']) => satisfies(budget, figures?.[metric] ?? Infinity);
    return failing || !holds(latencyMs) || !holds(withFailuresMs ?? latencyMs);
  });
}

/** Judges each bucket by the requests sent in it. */
export function recoveryOf(
  buckets: readonly Cohort[],
  totals: Totals,
  budgets: readonly Budget[],
  clock: Pick<Clock, 'bucketSeconds'>,
) {
  const { latencyMs, withUnansweredMs = latencyMs.all } = totals;
  const whole = {
    sent: totals.requests,
    sentAndFailed: totals.failed,
    latencyMs: latencyMs.succeeded,
    withFailuresMs: withUnansweredMs,
  };
  const flags = buckets.map((bucket) => breaks(bucket, budgets));
  const lasts = ({ from, to }: Stretch) => {
    const sent = buckets.slice(from, to).flatMap((bucket) => bucket.sent || []);
    return sent.length * clock.bucketSeconds >= 2 || sum(sent) >= weightyShare * whole.sent;
  };
  const all = stretchesOf(flags);
  const lasting = all.filter(lasts);
  // Blips alone can add up to a missed budget, and then they are the break.
  const broken = lasting.length === 0 && breaks(whole, budgets) ? all : lasting;
  if (broken.length === 0) return { brokeAt: null, recovery: { recovered: null, recoverySeconds: null } };
  const brokeAt = broken[0]!.from;
  const heldFrom = flags.indexOf(false, broken.at(-1)!.to);
  const recovered = heldFrom >= 0 && lasts({ from: heldFrom, to: buckets.length });
  const recoverySeconds = recovered ? (heldFrom - brokeAt) * clock.bucketSeconds : null;
  return { brokeAt, recovery: { recovered, recoverySeconds } };
}

/** Follows the labels that have a recovery budget through time. */
export function labelsWithRecovery(measured: Measured, budgets: readonly Budget[]): Pick<Run, 'labels' | 'urls'> {
  const labels = namedIn(measured).map((label, position) => {
    const isAsked = budgets.some((budget) => budget.metric === 'recovery' && budget.label === label.name);
    const course = isAsked && measured.followLabel(position);
    if (!course) return label;
    const own = momentaryBudgets(budgets, label.name);
    return { ...label, recovery: recoveryOf(course.buckets, label, own, course.clock).recovery };
  });
  const urls = labels.splice(measured.labels.length);
  return { labels, ...(urls.length > 0 && { urls }) };
}

/** The part of a spike's figures that the budgets shape. */
export function breakOf(buckets: readonly Cohort[], totals: Totals, budgets: readonly Budget[], timeline: Timeline) {
  const { brokeAt, recovery } = recoveryOf(buckets, totals, budgets, timeline);
  const budgetBroke =
    brokeAt === null
      ? null
      : { atSeconds: brokeAt * timeline.bucketSeconds, offeredPerSecond: rounded(offeredRates(timeline)[brokeAt]!) };
  return { budgetBroke, ...recovery };
}

export function spikeOf(
  { traffic, counts, errors, clock }: Measured,
  timeline: Timeline,
  budgets: readonly Budget[],
): Spike {
  const peak = highest(timeline.inFlight)!;
  return {
    ...breakOf(traffic.buckets, counts, momentaryBudgets(budgets, null), timeline),
    firstErrorAtSeconds: lowest(errors.map((error) => error.firstAtSeconds)),
    peakBacklog: { atSeconds: timeline.inFlight.indexOf(peak) * clock.bucketSeconds, requests: peak },
    drainSeconds: toSeconds(clock.lastEndMs - clock.lastStartMs),
  };
}
