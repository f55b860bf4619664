// How the work of a request differs between two sides: its queries, its reply, and the server's CPU and memory.
import { changeIn } from '../../model/changes.js';
import type { Change, LabelComparison } from '../../model/comparison.js';
import { limits } from '../../model/limits.js';
import { type WorkMetric } from '../../model/metrics.js';
import type { Variant } from '../../model/report.js';
import { countQueries, findFailing, findUncounted } from '../measure/queries.js';
import { median, sum } from '../numbers.js';
import { type Figures, type Test, testEstimate, withoutRatio } from './changes.js';
import { criticalValue, estimate, type Sample } from './estimate.js';
import { pooled } from './failures.js';
import type { Pair, Scope } from './pairs.js';
import { wasCrowded } from './samples.js';

type Sides = [before: Variant, after: Variant];
type OfRun = Exclude<WorkMetric, 'queries'>;

/** An operating system counts CPU time in ticks of this length. */
const CPU_TICK_MS = 10;

export function readWork({ run, counts }: Scope, metric: OfRun): number | undefined {
  if (metric === 'bytes') return counts.replyBytes?.mean;
  return (metric === 'cpu' ? run.server?.cpuMsPerRequest : run.server?.peakMemoryMb) ?? undefined;
}

/** Of the figure's logarithm, before any repeat is seen. */
function expectVariance({ run, counts }: Scope, metric: OfRun, value: number, { paired, cpuNoise }: Test): number {
  if (metric === 'bytes') {
    const { deviation, replies } = counts.replyBytes!;
    // A handful of replies can agree by luck.
    return limits.replyNoise ** 2 + (deviation / value) ** 2 / replies + (0.5 / replies) ** 2;
  }
  if (metric === 'memory') return limits.runNoise ** 2;
  const ofRun = paired !== 'together' && wasCrowded(run) ? limits.crowdedRunNoise : (cpuNoise ?? limits.runNoise);
  return ofRun ** 2 + (CPU_TICK_MS / Math.max(CPU_TICK_MS, value * counts.requests)) ** 2;
}

function compareRuns({ before, after }: Pair, metric: OfRun, test: Test): Figures {
  // Engines count a reply in different ways.
  const isAlike = metric !== 'bytes' || before[0]?.run.engine === after[0]?.run.engine;
  const sides = [isAlike ? before : [], after].map((side) => side.filter((one) => readWork(one, metric) !== undefined));
  const [from = null, to = null] = sides.map((side) => median(side.map((scope) => readWork(scope, metric))));
  if (from === null || to === null) return withoutRatio(from, to);
  const toSample = (scope: Scope): Sample => {
    // An empty reply has no logarithm.
    const value = readWork(scope, metric) || (metric === 'bytes' ? 1 : Number.EPSILON);
    const variance = expectVariance(scope, metric, value, test);
    return { repeat: scope.run.repeat, log: Math.log(value), variance: [variance, variance] };
  };
  const figures = testEstimate(
    estimate(sides[0]!.map(toSample), sides[1]!.map(toSample), test.paired !== undefined),
    test,
  );
  if (from === 0 || to === 0) return { ...figures, from, to, ratio: null, interval: null };
  return sides.some(({ length }) => length > 2) ? { ...figures, medians: [from, to] } : figures;
}

/** Counts are exact, so all that chance can do is to pick which requests were counted. */
function compareQueries(pair: Pair, sides: Sides, { level }: Test): Figures {
  const [before, after] = [pair.before, pair.after].map(([scope], side) =>
    scope && 'name' in scope.counts ? countQueries(sides[side]!, scope.counts.name) : undefined,
  );
  const figures = withoutRatio(before?.perRequest ?? null, after?.perRequest ?? null);
  if (!before || !after) return figures;
  const rise = after.perRequest - before.perRequest;
  const ratio = before.perRequest && after.perRequest ? after.perRequest / before.perRequest : null;
  const isClear =
    Math.min(before.requests, after.requests) >= limits.fewestCounted &&
    Math.abs(rise) > criticalValue(level, 200) * Math.sqrt(before.variance + after.variance);
  if (!isClear) return { ...figures, ratio };
  // A side has fewer for no merit of its own if its requests failed early, or went through a driver without a hook.
  const [fewer, more] = rise > 0 ? ([0, 1] as const) : ([1, 0] as const);
  const failed = [pooled(pair.before).share, pooled(pair.after).share] as const;
  const { counts } = [pair.before, pair.after][fewer]![0]!;
  const label = 'name' in counts ? counts.name : null;
  const isFlattered =
    findFailing(sides[fewer], label) !== undefined ||
    failed[fewer] - failed[more] > limits.heavyLoss ||
    ![undefined, findUncounted(sides[more], label)].includes(findUncounted(sides[fewer], label));
  return { ...figures, ratio, verdict: isFlattered ? 'contested' : rise > 0 ? 'worse' : 'better' };
}

export function compareWork(pair: Pair, metric: WorkMetric, sides: Sides, test: Test): Change {
  const figures = metric === 'queries' ? compareQueries(pair, sides, test) : compareRuns(pair, metric, test);
  return { metric, counting: 'headline', ...figures };
}

/** The whole, from the labels that both sides have. Each weighs the same on both, so that chance in the mix cancels. */
export function combineLabels(labels: readonly LabelComparison[], metric: string): Change {
  const parts = labels
    .filter(({ kind, requests }) => kind === 'request' && !requests.includes(0))
    .map((label) => ({ weight: sum(label.requests), ...changeIn(label, metric) }));
  const measured = parts.filter(({ from, to }) => from != null && to != null);
  const [weight = 0, ofAll = 0] = [measured, parts].map((some) => sum(some.map((part) => part.weight)));
  const common = { metric, counting: 'headline' } as const;
  if (weight <= (1 - limits.notableLoss) * ofAll) return { ...common, ...withoutRatio(null, null) };
  const [from = 0, to = 0] = (['from', 'to'] as const).map((side) =>
    Number((sum(measured.map((part) => part.weight * part[side]!)) / weight).toPrecision(12)),
  );
  const way = to > from ? 'worse' : 'better';
  const verdict = to !== from && measured.some((part) => part.verdict === way) ? way : 'unclear';
  return { ...common, from, to, ratio: from && to ? to / from : null, interval: null, verdict };
}
