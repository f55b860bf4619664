// The one comparison of two variants that the ranking, the findings and the budgets read.
import { everyLabel } from '../../model/budget.js';
import { changeIn, nameComparedMetric } from '../../model/changes.js';
import type { Change, Comparison, LabelComparison, Objection } from '../../model/comparison.js';
import { limits } from '../../model/limits.js';
import { cleanRunsOf, isWorkMetric } from '../../model/metrics.js';
import type { Budget, Report, Variant } from '../../model/report.js';
import type { Run } from '../../model/run.js';
import { sum } from '../numbers.js';
import { capacityChange, compareMetric, type Test } from './changes.js';
import { pooled } from './failures.js';
import { isOfMachine, objectionFor, objectionsTo } from './objections.js';
import { type LabelPair, labelPairs, type Pair } from './pairs.js';
import { combineLabels, compareWork } from './work.js';

export interface Plan extends Pick<Test, 'cpuNoise'> {
  /** The primary one. */
  metric: string;
  /** The figures that the relative ones name are compared too. */
  budgets: readonly Budget[];
  /** Absent for runs of different batches or files. */
  rounds: Report['rounds'];
  /** How many such comparisons the report makes, which share one chance of a false alarm. */
  comparisons: number;
  /** Leaves out the labels. */
  isWholeOnly?: boolean;
}

/** A comparison before the ranking has drawn its conclusion. */
export type Compared = Required<Omit<Comparison, 'verdict' | 'note'>>;

const usualMetrics = ['p50', 'p95', 'p10', 'error-rate'];
/** These are counted for each label. The machine and the load do not move them. */
const labelWork = ['queries', 'bytes'] as const;
const isLabelWork = (metric: string) => labelWork.some((name) => name === metric);

function metricsFor(label: string | null, { budgets, metric }: Plan): string[] {
  const named = budgets.filter((budget) => budget.relativeToBaseline && (budget.label === null) === (label === null));
  return [...new Set([...usualMetrics, ...(label === null ? [metric] : []), ...named.map(nameComparedMetric)])];
}

/** Any objection spoils a gain. Only the machine explains a loss: slower is slower, whatever else the baseline did. */
function contested(changes: Change[], objections: readonly Objection[]): Change[] {
  const failures = changeIn({ changes }, 'error-rate')!;
  const failsMore = failures.to! - failures.from! > limits.notableLoss;
  return changes.map((change) => {
    const { metric, verdict, ratio } = change;
    if (metric === 'error-rate' || verdict === 'unclear') return change;
    const isExplained =
      verdict === 'better'
        ? failsMore || objectionFor(objections, 'variant', ratio)
        : objectionFor(objections.filter(isOfMachine), 'baseline', ratio);
    return isExplained ? { ...change, verdict: 'contested' } : change;
  });
}

/** A label is gone when chance would seldom have put all of its requests on the one side. */
function absence(requests: number, shareBefore: number, { level, looks }: Test): Change {
  const verdict = shareBefore ** requests <= level / looks ? 'worse' : 'unclear';
  return { metric: 'requests', counting: 'headline', from: requests, to: 0, ratio: null, interval: null, verdict };
}

export function compare(baseline: Variant, variant: Variant, plan: Plan): Compared {
  const [before, after] = [cleanRunsOf(baseline), cleanRunsOf(variant)];
  const { paired, most = 1 } = plan.rounds ?? {};
  const objections = objectionsTo(baseline, variant, paired);
  // The more figures are tested, the more each has to stand out.
  const testAmong = (figures: number): Test => {
    const level = Math.min(limits.falseAlarm, limits.significance / (figures * plan.comparisons));
    return { level, looks: most, paired, cpuNoise: plan.cpuNoise };
  };
  const changesIn = (pair: Pair, metrics: string[], test: Test) =>
    contested(
      metrics.flatMap((metric) =>
        isWorkMetric(metric) ? compareWork(pair, metric, [baseline, variant], test) : compareMetric(pair, metric, test),
      ),
      objections,
    );

  const isSearch = plan.metric === 'capacity';
  // Each search ends at a rate of its own, so their latencies do not compare.
  const isComparable = !baseline.capacity && !variant.capacity && before.length > 0 && after.length > 0;
  const whole = (runs: Run[]) => runs.map((run) => ({ run, counts: run.summary }));
  // Stalls in a few requests of a hundred show in no other figure.
  const hasP99 = [...before, ...after].every(({ summary }) => summary.succeeded >= limits.largeFileRequests);
  const ofWhole = [...new Set([...metricsFor(null, plan), ...(hasP99 ? ['p99'] : [])])].filter(
    (metric) => metric !== 'capacity',
  );
  const changes = [
    ...(isSearch && baseline.capacity ? [capacityChange(baseline, variant, testAmong(1))] : []),
    ...(isComparable
      ? changesIn(
          { before: whole(before), after: whole(after) },
          ofWhole.filter((metric) => !isLabelWork(metric)),
          testAmong(1),
        )
      : []),
  ];

  const named = plan.budgets.flatMap(({ label, relativeToBaseline }) =>
    relativeToBaseline && label !== null && label !== everyLabel ? label : [],
  );
  const pairs = isComparable && !plan.isWholeOnly ? labelPairs(before, after, named) : [];
  const test = testAmong(usualMetrics.length * pairs.length);
  const [sentBefore, sentAfter] = [before, after].map((runs) => sum(runs.map(({ summary }) => summary.requests)));
  const ofLabels = metricsFor(everyLabel, plan);
  const labels = pairs.map((pair: LabelPair): LabelComparison => {
    const requests: [number, number] = [pooled(pair.before).requests, pooled(pair.after).requests];
    const { name, formerName, kind } = pair;
    if (requests[1] === 0)
      return { name, kind, requests, changes: [absence(requests[0], sentBefore! / (sentBefore! + sentAfter!), test)] };
    const work = labelWork
      .map((metric) => compareWork(pair, metric, [baseline, variant], testAmong(pairs.length)))
      .filter(({ metric, to }) => to !== null || ofLabels.includes(metric));
    const own = changesIn(
      pair,
      ofLabels.filter((metric) => !isLabelWork(metric)),
      test,
    );
    return { name, ...(formerName !== name && { formerName }), kind, requests, changes: [...own, ...work] };
  });
  if (isComparable) changes.push(...ofWhole.filter(isLabelWork).map((metric) => combineLabels(labels, metric)));

  const { ratio = null, interval = null } = changeIn({ changes }, plan.metric) ?? {};
  const noise = Math.max(before.length, after.length) < 2 ? 'assumed' : paired ? 'paired' : 'repeats';
  return {
    ...{ baseline: baseline.name, variant: variant.name, metric: plan.metric, ratio, interval },
    basis: { noise, runs: [before.length, after.length] },
    ...{ changes, labels, objections },
  };
}
