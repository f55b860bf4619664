import { limits } from '../../model/limits.js';
import type { LatencyMetric } from '../../model/metrics.js';
import type { Run } from '../../model/run.js';
import { groupBy, mean, median, sum } from '../numbers.js';
import { betweenRuns, type Term, type Test, testOf, wellKnown } from './chance.js';
import { latencyChange, type LatencyChange, logsOf, type Reading, testLatency, withinRuns } from './latency.js';
import type { LabelPair } from './pairs.js';

export interface LabelChange extends LatencyChange {
  pair: LabelPair;
  /** Not yet corrected for the number of labels. */
  test: Test;
}

/** The assumed noise of a label counts as much as this many observed degrees of freedom. */
const priorDegrees = 2;
/** The fewer labels there are to show that noise, the less it is trusted, down to this many degrees of freedom. */
const trustedDegrees = 10;
/** A median of variances is worth this share of their degrees of freedom. */
const medianEfficiency = 0.4;

/** For each value, the median of the others. */
function mediansOfOthers(values: readonly number[]): number[] {
  const sorted = values.toSorted((a, b) => a - b);
  const without = (value: number, rank: number) => (sorted[rank]! < value ? sorted[rank]! : sorted[rank + 1]!);
  const [low, high] = [(values.length - 2) >> 1, (values.length - 1) >> 1];
  return values.map((value) => (values.length < 2 ? 0 : (without(value, low) + without(value, high)) / 2));
}

/** Takes out of each reading how much slower than usual the other labels were in its run. */
function netOfOthers(changes: readonly LatencyChange[]): Map<Reading, number> {
  const deviations = changes.flatMap(({ before, after }) => {
    const usual = mean(logsOf([...before, ...after]));
    return [...before, ...after].map((reading) => ({ reading, deviation: reading.log - usual }));
  });
  const net = new Map<Reading, number>();
  for (const ofRun of groupBy(deviations, ({ reading }): Run => reading.run)) {
    const others = mediansOfOthers(ofRun.map(({ deviation }) => deviation));
    ofRun.forEach(({ reading, deviation }, index) => net.set(reading, deviation - others[index]!));
  }
  return net;
}

interface NetChange {
  difference: number;
  /** Turns the variance of one run into that of the difference. */
  weight: number;
  within: Term[];
  between: Term;
}

const varianceOf = (terms: readonly Term[]) => sum(terms.map(({ variance }) => variance));

/** How much the typical label varies from run to run by itself. Without repeats, the labels' changes show it. */
function labelNoiseOf(all: readonly NetChange[]): Term {
  // In the rarest labels, it is lost in the chance within a run.
  const typical = median(all.map(({ within }) => varianceOf(within)))!;
  const changes = all.filter(({ within }) => varianceOf(within) <= 2 * typical);
  const excesses = changes.map(({ difference, weight, within, between }) => {
    const seen = between.degrees > 0 ? between : { variance: difference ** 2 / weight, degrees: 1 };
    const medianOfChiSquared = (1 - 2 / (9 * seen.degrees)) ** 3;
    return seen.variance / medianOfChiSquared - varianceOf(within) / weight;
  });
  // Among three labels or fewer, one that really changed would pass for the noise.
  const shown = sum(changes.map(({ between }) => between.degrees)) || Math.max(0, changes.length - 3);
  const degrees = medianEfficiency * shown;
  const squares = priorDegrees * limits.labelNoise ** 2 + degrees * Math.max(0, median(excesses)!);
  return { variance: squares / (priorDegrees + degrees), degrees: trustedDegrees + degrees };
}

/** Tests each change net of the others'. What slows a whole run, or a stretch of it, then cancels. */
function testsAmongOthers(changes: readonly LatencyChange[], metric: LatencyMetric): Test[] {
  const net = netOfOthers(changes);
  const netChanges = changes.map(({ before, after }): NetChange => {
    const [earlier, later] = [before, after].map((side) => side.map((one) => net.get(one)!)) as [number[], number[]];
    return {
      difference: mean(later) - mean(earlier),
      weight: 1 / before.length + 1 / after.length,
      // One stall can make the tail of one label, and not its median.
      within: [before, after].map((side) => withinRuns(side, metric !== 'p50' && side.length === 1)),
      between: betweenRuns(earlier, later),
    };
  });
  const noise = labelNoiseOf(netChanges);
  const ofOthers = mediansOfOthers(netChanges.map(({ within }) => varianceOf(within)));
  return netChanges.map(({ difference, weight, within, between }, index) => {
    const terms = [
      ...within,
      { ...noise, variance: noise.variance * weight },
      { variance: ofOthers[index]! / (changes.length - 1), degrees: wellKnown },
    ];
    const erratic = between.variance * weight - varianceOf(terms);
    const { from, to } = changes[index]!;
    const agreed = Math.sign(difference) === Math.sign(to - from) ? difference : 0;
    return testOf(agreed, erratic > 0 ? [...terms, { ...between, variance: erratic }] : terms);
  });
}

/** Each label's change, which stands if it is beyond the noise of whole runs, or stands out from the other labels'. */
export function labelChanges(pairs: readonly LabelPair[], metric: LatencyMetric): LabelChange[] {
  const hasNoise = pairs.every(({ before, after }) => [...before, ...after].every(({ counts }) => counts.noise));
  const changes = pairs.flatMap((pair) => {
    const change = latencyChange(pair, metric, metric === 'p50' && hasNoise);
    return change ? { ...change, pair, test: testLatency(change, limits.runNoise) } : [];
  });
  if (changes.length < 2) return changes;
  return testsAmongOthers(changes, metric).map((other, index) => {
    const change = changes[index]!;
    const { score, pValue } = other.pValue < change.test.pValue ? other : change.test;
    return { ...change, test: { score, pValue: Math.min(1, 2 * pValue) } };
  });
}
