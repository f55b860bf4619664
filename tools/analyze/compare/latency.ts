import { limits } from '../../model/limits.js';
import type { LatencyMetric } from '../../model/metrics.js';
import type { LatencyStats, Run } from '../../model/run.js';
import { logOf, mean, median, sum } from '../numbers.js';
import { betweenRuns, type Term, type Test, testOf, wellKnown } from './chance.js';
import { type Pair, type Scope, tickMsOf } from './pairs.js';

/** One run's figure, and what chance within that run does to it. */
export interface Reading {
  run: Run;
  log: number;
  /** Were its requests independent. */
  independent: Term;
  /** Given that slow requests come in stretches. */
  clustered: Term;
}

export interface LatencyChange {
  /** The medians of the runs. */
  from: number;
  to: number;
  /** The difference is within one step of the clock. */
  isOneTick: boolean;
  before: Reading[];
  after: Reading[];
}

/** A run's spread through time is read from about ten slices, none shorter than a second. */
const sliceDegrees = ({ summary }: Run) => Math.max(2, Math.min(9, Math.floor(summary.durationSeconds!) - 1));
/** A handful of requests can agree by luck, so one request is taken to be this far from the typical. */
const spreadOfOne = 0.7;
/** In standard deviations of one request, how far each figure of a log-normal latency strays, times √n. */
const strayings = { mean: 1.1, p50: 1.25, p90: 1.7, p95: 2.1, p99: 3.7, max: 3.7 };

/** For a report that was stored without its noise. */
function errorsFromPercentiles({ p50, p95 }: LatencyStats, metric: LatencyMetric, count: number) {
  const spread = (logOf(p95) - logOf(p50)) / 1.645;
  const error = (spread * strayings[metric]) / Math.sqrt(metric === 'max' ? Math.min(count, 100) : count);
  return [error, error, 1] as const;
}

function readingOf(scope: Scope, metric: LatencyMetric, towards: 'down' | 'up' | 'centre'): Reading {
  const { latencyMs, succeeded, noise } = scope.counts;
  const figures = latencyMs.succeeded!;
  const [down, up, clustering] = noise?.[metric] ?? errorsFromPercentiles(figures, metric, succeeded);
  const [log, error] =
    towards === 'centre'
      ? [noise!.logs![0], (clustering * noise!.logs![1]) / Math.sqrt(succeeded)]
      : [logOf(figures[metric]), towards === 'down' ? down : up];
  const least =
    ((spreadOfOne * strayings[metric]) / succeeded) ** 2 + (tickMsOf([scope]) / Math.max(1, figures[metric])) ** 2 / 12;
  return {
    run: scope.run,
    log,
    independent: { variance: (error / clustering) ** 2 + least, degrees: succeeded + 3 },
    clustered: { variance: error ** 2 + least, degrees: Math.min(succeeded + 3, sliceDegrees(scope.run)) },
  };
}

/** Null when a side has no successful request. `byCentre` tests the mean logarithm, which is steadier than the median. */
export function latencyChange(pair: Pair, metric: LatencyMetric, byCentre = false): LatencyChange | null {
  const answered = (scopes: Scope[]) => scopes.filter(({ counts }) => counts.latencyMs.succeeded);
  const [before, after] = [answered(pair.before), answered(pair.after)];
  const typical = (scopes: Scope[]) => median(scopes.map(({ counts }) => counts.latencyMs.succeeded![metric]));
  const [from, to] = [typical(before), typical(after)];
  if (from === null || to === null) return null;
  const read = (scopes: Scope[], towards: 'down' | 'up') =>
    scopes.map((scope) => readingOf(scope, metric, byCentre ? 'centre' : towards));
  return {
    from,
    to,
    isOneTick: Math.abs(to - from) <= tickMsOf([...before, ...after]) + 1e-9,
    before: read(before, to > from ? 'up' : 'down'),
    after: read(after, to > from ? 'down' : 'up'),
  };
}

export const logsOf = (readings: readonly Reading[]) => readings.map(({ log }) => log);

/** What chance within its runs does to a side's mean. Repeats show for themselves what the stretches do. */
export function withinRuns(side: readonly Reading[], isClustered = side.length === 1): Term {
  const terms = side.map((reading) => (isClustered ? reading.clustered : reading.independent));
  return {
    variance: mean(terms.map(({ variance }) => variance)) / side.length,
    degrees: sum(terms.map(({ degrees }) => degrees)),
  };
}

/**
 * Holds a change against the spread between its runs. With one run each there is only the spread within them, and
 * `runNoise`, by which runs are assumed to differ.
 */
export function testLatency({ from, to, before, after }: LatencyChange, runNoise = 0): Test {
  const difference = mean(logsOf(after)) - mean(logsOf(before));
  const between = betweenRuns(logsOf(before), logsOf(after));
  if (between.degrees > 0) {
    const varianceOf = (side: Reading[]) => Math.max(between.variance / side.length, withinRuns(side).variance);
    return testOf(difference, [{ ...between, variance: varianceOf(before) + varianceOf(after) }]);
  }
  const assumed = { variance: 2 * runNoise ** 2, degrees: wellKnown };
  const test = testOf(difference, [withinRuns(before), withinRuns(after), assumed]);
  return Math.abs(to - from) > limits.clearGapMs ? test : { ...test, pValue: 1 };
}
