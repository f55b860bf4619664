// How one figure differs between two sides, and whether chance could explain it.
import { type ComparedLatency, isComparedLatency } from '../../model/changes.js';
import type { Change } from '../../model/comparison.js';
import { engines } from '../../model/engines.js';
import { limits } from '../../model/limits.js';
import { metricOfRun, listObservations } from '../../model/metrics.js';
import type { Report, Variant } from '../../model/report.js';
import { known, median, rounded } from '../numbers.js';
import { countedAs, sustainedThroughput } from './counting.js';
import { type Estimate, estimate } from './estimate.js';
import { failureChange } from './failures.js';
import type { Pair, Scope } from './pairs.js';
import { latencyIn, latencySample, rateSample, throughputVariance } from './samples.js';

export interface Test {
  /** How often equal sides may be said to differ in this figure, at one look. */
  level: number;
  /** How many times the runs may be looked at before the batch ends. */
  looks: number;
  paired: NonNullable<Report['rounds']>['paired'];
  /** The share by which two runs are expected to differ in CPU a request, if not the usual one. */
  cpuNoise?: number | undefined;
}

export type Figures = Omit<Change, 'metric' | 'counting'>;

export const withoutRatio = (from: number | null, to: number | null): Figures => ({
  ...{ from, to, ratio: null, interval: null },
  verdict: 'unclear',
});

export function testEstimate(
  { from, to, count, hasOutlier, intervalAt }: Estimate,
  test: Test,
  higherIsBetter = false,
): Figures {
  const [low, high] = intervalAt(test.level / test.looks);
  // The first round may be a cold one, and a second is to come.
  const isClear = (low > 1 || high < 1) && (count > 1 || test.looks === 1);
  // Undoes the float error of the logarithms.
  const exact = (value: number) => Number(value.toPrecision(12));
  return {
    ...{ from: exact(from), to: exact(to), ratio: exact(to / from) },
    interval: intervalAt(limits.significance / test.looks).map(rounded) as [number, number],
    verdict: !isClear ? 'unclear' : low > 1 === higherIsBetter ? 'better' : 'worse',
    ...(hasOutlier && { outlier: true }),
  };
}

function latencyChange(pair: Pair, metric: ComparedLatency, test: Test): Figures {
  const sides = [pair.before, pair.after].map((side) => side.filter((scope) => latencyIn(scope, metric) !== undefined));
  const [from = null, to = null] = sides.map((side) => {
    const values = side.map((scope) => latencyIn(scope, metric));
    return values.includes(Infinity) ? null : median(values);
  });
  if (from === null || to === null) return withoutRatio(from, to);
  const pairs = test.paired ? Math.min(...sides.map(({ length }) => length)) : 0;
  const toSamples = (side: Scope[]) =>
    side.map((scope) => latencySample(scope, metric, test.paired === 'together', pairs));
  const figures = testEstimate(estimate(toSamples(sides[0]!), toSamples(sides[1]!), test.paired !== undefined), test);
  // What took less than a tick of the clock has no ratio.
  if (from === 0 || to === 0) Object.assign(figures, { from, to, ratio: null, interval: null });
  else if (sides.some(({ length }) => length > 2)) figures.medians = [from, to];
  const isCoarse = sides.flat().some(({ run }) => engines[run.engine].hasWholeMilliseconds);
  const gapMs = Math.abs(figures.to! - figures.from!) - 1e-9;
  if (gapMs <= (isCoarse ? 1 : limits.resolutionMs)) return { ...figures, verdict: 'unclear', withinResolution: true };
  // Runs of one service differ by a millisecond too often for one run each to tell.
  return gapMs <= 1 && sides.flat().length === 2 ? { ...figures, verdict: 'unclear' } : figures;
}

function throughputChange({ before, after }: Pair, readRate: (scope: Scope) => number | null, test: Test): Figures {
  const rates = [before, after].map((side) => side.map(readRate));
  if (!rates.every((side) => side.length > 0 && side.every(Boolean)))
    return withoutRatio(median(rates[0]!), median(rates[1]!));
  const toSamples = (side: Scope[]) =>
    side.map((scope) => rateSample(scope.run.repeat, readRate(scope)!, throughputVariance(scope)));
  return testEstimate(estimate(toSamples(before), toSamples(after), test.paired !== undefined), test, true);
}

/** The change as the tables count it, and then in each other counting that alters a figure. */
export function compareMetric(pair: Pair, metric: string, test: Test): Change[] {
  const change = (counting: Change['counting'], figures: Figures): Change => ({ metric, counting, ...figures });
  if (metric === 'throughput') {
    const active = ({ run }: Scope) => metricOfRun(run, metric);
    const sustained = ({ run }: Scope) => sustainedThroughput(run);
    const hasGaps = [...pair.before, ...pair.after].some((scope) => active(scope) !== sustained(scope));
    const all = hasGaps ? [change('all', throughputChange(pair, sustained, test))] : [];
    return [change('headline', throughputChange(pair, active, test)), ...all];
  }
  const figuresIn = (counted: Pair) =>
    isComparedLatency(metric)
      ? latencyChange(counted, metric, test)
      : { ...withoutRatio(null, null), ...failureChange(counted, test.level / test.looks) };
  const as = (side: Scope[], counting: 'all' | 'worst') => side.map((scope) => countedAs(scope, metric, counting));
  const differs = (side: Scope[], other: Scope[]) => side.some((scope, index) => scope !== other[index]);
  // The baseline is never taken at its worst, which would flatter the variant.
  const [before, after, worst] = [as(pair.before, 'all'), as(pair.after, 'all'), as(pair.after, 'worst')];
  return [
    change('headline', figuresIn(pair)),
    ...(differs(before, pair.before) || differs(after, pair.after)
      ? [change('all', figuresIn({ before, after }))]
      : []),
    ...(differs(worst, pair.after) ? [change('worst', figuresIn({ before, after: worst }))] : []),
  ];
}

/** A search is better when its whole bracket lies above the other's. One stall can move a lone search far. */
export function capacityChange(before: Variant, after: Variant, test: Test): Change {
  const isRepeated = before.runs.length > 1 && after.runs.length > 1;
  const isAbove = ({ capacity: own }: Variant, { capacity: other }: Variant) => {
    const [low, otherHigh] = [own?.lowPerSecond ?? 0, other?.highPerSecond ?? Infinity];
    const isFar = isRepeated || low > limits.clearCapacityFactor * (other?.lowPerSecond ?? otherHigh);
    return !other?.atLeast && low >= otherHigh && isFar;
  };
  const samples = [before, after].map((side) => listObservations(side).map((rate, index) => rateSample(index, rate)));
  // A lower bound gives no ratio.
  const hasRatio = samples.every(({ length }) => length > 0) && !before.capacity?.atLeast && !after.capacity?.atLeast;
  const { ratio, interval } = hasRatio
    ? testEstimate(estimate(samples[0]!, samples[1]!, false), test, true)
    : withoutRatio(null, null);
  const [from = 0, to = 0] = [before, after].map(({ capacity }) => known([capacity?.lowPerSecond])[0]);
  const verdict = isAbove(after, before) ? 'better' : isAbove(before, after) ? 'worse' : 'unclear';
  return { metric: 'capacity', counting: 'headline', from, to, ratio, interval: isRepeated ? interval : null, verdict };
}
