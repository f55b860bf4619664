// The ratio of one figure between two sets of runs, and how far chance could have moved it.
import { createRequire } from 'node:module';
import { limits } from '../../model/limits.js';
import { mean, sum } from '../numbers.js';

/** One run's figure. */
export interface Sample {
  repeat: number;
  log: number;
  /** The variance that `log` is expected to have before any repeat is seen: towards lower values, and towards higher. */
  variance: [down: number, up: number];
}

export interface Estimate {
  /** The geometric means of the two sides. */
  from: number;
  to: number;
  hasOutlier: boolean;
  /** The runs or pairs that it rests on. */
  count: number;
  /** The confidence interval of the ratio that errs with this probability. */
  intervalAt(level: number): [number, number];
}

// Only comparisons need the library, so other reports start without it.
const require = createRequire(import.meta.url);
const quantiles = new Map<string, number>();

/** Student's two-sided critical value. Thousands of labels ask for the same few. */
export function criticalValue(level: number, degrees: number): number {
  const tenths = Math.floor(10 * degrees);
  const key = `${level} ${tenths}`;
  if (!quantiles.has(key)) {
    const distribution = require('distributions').Studentt(tenths / 10);
    quantiles.set(key, -distribution.inv(level / 2));
  }
  return quantiles.get(key)!;
}

const meanLog = (samples: readonly Sample[]) => mean(samples.map(({ log }) => log));
const expected = (samples: readonly Sample[], way: 0 | 1) => mean(samples.map(({ variance }) => variance[way]));

function sumSquares(samples: readonly Sample[]): number {
  const centre = meanLog(samples);
  return sum(samples.map(({ log }) => (log - centre) ** 2));
}

/** Leaves out the first of three or more if it is far from the others, as a JVM's cold run is. A later one may be the fault itself. */
function withoutOutlier<Each extends Sample>(samples: Each[]): Each[] {
  const [first, ...rest] = samples;
  if (rest.length < 2) return samples;
  const usual = Math.max(sumSquares(rest) / (rest.length - 1), (expected(rest, 0) + expected(rest, 1)) / 2);
  const deviation = Math.sqrt(usual * (1 + 1 / rest.length));
  return Math.abs(first!.log - meanLog(rest)) > limits.outlierDeviations * deviation ? rest : samples;
}

/**
 * The half width of an interval. The expected variance is a prior, worth some degrees of freedom, so that two runs give
 * a usable interval. It never narrows the scatter that was seen, and counts for less the more that exceeds it.
 */
function estimateMargin(level: number, prior: number, seen: number, degrees: number): number {
  const [fewest, most] = limits.priorDegrees;
  const variance = Math.max(seen, (most * prior + degrees * seen) / (most + degrees));
  const lent = Math.max(0, most - degrees) * Math.min(1, prior / seen) ** 2;
  return criticalValue(level, Math.max(fewest, degrees + lent)) * Math.sqrt(variance);
}

/** `groups` hold the scatter: each side, or the ratios of the pairs. They were `given` samples with any outlier. */
function estimateRatio(before: Sample[], after: Sample[], groups: Sample[][], given: number): Estimate {
  const total = sum(groups.map(({ length }) => length - 1));
  // Welch's variance and degrees of freedom. A lone run is taken to scatter as the other side's do.
  const parts = groups.map((group) => {
    const source = group.length > 1 ? group : groups.find(({ length }) => length > 1);
    return source
      ? { variance: sumSquares(source) / (source.length - 1) / group.length, own: source.length - 1 }
      : { variance: 0, own: 1 };
  });
  const seen = sum(parts.map(({ variance }) => variance));
  const degrees = Math.min(total, seen ** 2 / sum(parts.map(({ variance, own }) => variance ** 2 / own)) || total);
  const prior = (way: 0 | 1) => expected(after, way) / after.length + expected(before, way ? 0 : 1) / before.length;
  const [from, to] = [meanLog(before), meanLog(after)];
  return {
    from: Math.exp(from),
    to: Math.exp(to),
    hasOutlier: sum(groups.map(({ length }) => length)) < given,
    count: Math.min(before.length, after.length),
    intervalAt: (level) => [
      Math.exp(to - from - estimateMargin(level, prior(0), seen, degrees)),
      Math.exp(to - from + estimateMargin(level, prior(1), seen, degrees)),
    ],
  };
}

/** Paired runs are compared round by round, so that what slowed both cancels. Neither side may be empty. */
export function estimate(before: Sample[], after: Sample[], isPaired: boolean): Estimate {
  const ratios = (isPaired ? after : []).flatMap((later) => {
    const earlier = before.find(({ repeat }) => repeat === later.repeat);
    if (!earlier) return [];
    const variance: Sample['variance'] = [
      later.variance[0] + earlier.variance[1],
      later.variance[1] + earlier.variance[0],
    ];
    return { repeat: later.repeat, log: later.log - earlier.log, variance, earlier, later };
  });
  if (ratios.length === 0) {
    const sides = [withoutOutlier(before), withoutOutlier(after)];
    return estimateRatio(sides[0]!, sides[1]!, sides, before.length + after.length);
  }
  const kept = withoutOutlier(ratios);
  const [earlier, later] = [kept.map((pair) => pair.earlier), kept.map((pair) => pair.later)];
  return estimateRatio(earlier, later, [kept], ratios.length);
}
