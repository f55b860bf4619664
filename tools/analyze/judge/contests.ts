import type { Comparison, Variant } from '../../model/report.js';
import { machineExcuseOf } from '../compare/crowding.js';
import { losesClearlyMore, unfairAdvantage } from '../compare/fairness.js';
import { losesMuch, lossInWords } from '../losses.js';
import { limits } from '../../model/limits.js';
import { isClean, type Metric } from '../../model/metrics.js';
import { observationsOf } from '../batch/variant.js';
import { geometricMean, holm, welchOnLogs } from '../compare/welch.js';
import { named } from '../../text/words.js';

type Pair = [base: Variant, other: Variant];

export interface Contest {
  pair: Pair;
  comparison: Comparison;
  /** The one that the data shows to be better, if it shows either to be. */
  ahead: Variant | null;
  /** The figures differ or are missing, and the comparison's note says why that settles nothing. */
  isContested: boolean;
}

/** Why the variant with the better figure is not the better one; null when nothing speaks against it. */
function objectionTo(leader: Variant, trailer: Variant, metric: Metric): string | null {
  if (metric.name !== 'capacity') {
    const advantage = unfairAdvantage(leader, trailer);
    return advantage && `${named(leader.name)} ${advantage}, so its ${metric.name} does not count in its favour.`;
  }
  const gap = (leader.capacity!.lowPerSecond ?? 0) / (trailer.capacity!.highPerSecond ?? Infinity);
  if (gap < 1) return 'The capacity brackets overlap.';
  const isRepeated = leader.runs.length > 1 && trailer.runs.length > 1;
  return isRepeated || gap >= limits.clearCapacityFactor
    ? null
    : 'The capacity brackets are too close to rank without --repeat.';
}

function measure([base, other]: Pair) {
  const [baseValues, otherValues] = [observationsOf(base), observationsOf(other)];
  const values = [...baseValues, ...otherValues];
  // A lower bound gives no ratio.
  if (base.capacity?.atLeast || other.capacity?.atLeast) return null;
  if (baseValues.length === 0 || otherValues.length === 0 || values.includes(0)) return null;
  const [from, to] = [geometricMean(baseValues), geometricMean(otherValues)];
  const test = baseValues.length > 1 && otherValues.length > 1 ? welchOnLogs(baseValues, otherValues) : null;
  return { ratio: to / from, difference: Math.abs(to - from), test };
}

type Measure = NonNullable<ReturnType<typeof measure>>;

function whyNoRatio(pair: Pair, metric: Metric): string {
  const unfinished = pair.find((variant) => !variant.runs.some(isClean));
  if (unfinished) return `${named(unfinished.name)} has no complete run.`;
  const open = pair.find((variant) => variant.capacity?.atLeast);
  if (open) return `The capacity of ${named(open.name)} is only a lower bound.`;
  const without = pair.find((variant) => observationsOf(variant).length === 0);
  if (!without) {
    const zero = pair.find((variant) => observationsOf(variant).includes(0))!;
    return `${named(zero.name)} had a ${metric.name} of 0, which gives no ratio.`;
  }
  return `${named(without.name)} ${metric.name === 'capacity' ? 'met the budget at no rate' : 'failed every request'}.`;
}

/** The one whose figure is better by more than noise. */
function leaderOf([base, other]: Pair, { ratio, difference, test }: Measure, isSignificant: boolean, metric: Metric) {
  const isLarge =
    Math.max(ratio, 1 / ratio) >= limits.clearFactor && (metric.unit !== 'ms' || difference > limits.clearGapMs);
  if (!(test ? isSignificant : isLarge)) return null;
  return ratio > 1 === metric.higherIsBetter ? other : base;
}

function decide(pair: Pair, measured: Measure | null, isSignificant: boolean, metric: Metric) {
  const rivalOf = (variant: Variant) => (variant === pair[0] ? pair[1] : pair[0]);
  const failing = metric.name === 'capacity' ? undefined : pair.find((one) => losesClearlyMore(one, rivalOf(one)));
  const leader = measured && leaderOf(pair, measured, isSignificant, metric);
  // A few failures against much slower answers is a trade, which is not ours to judge.
  if (failing && (failing !== leader || losesMuch(failing))) {
    const excuse = machineExcuseOf(failing, rivalOf(failing), Infinity);
    if (excuse) return { ahead: null, note: excuse, isContested: true };
    return { ahead: rivalOf(failing), note: `${named(failing.name)} ${lossInWords(failing)}.` };
  }
  if (!measured) {
    // A variant that met the budget at no rate has no ratio, and still a bracket to be beaten by.
    const isBracketed = pair.every(({ capacity }) => capacity && !capacity.atLeast);
    const ahead = (isBracketed && pair.find((one) => !objectionTo(one, rivalOf(one), metric))) || null;
    return { ahead, note: whyNoRatio(pair, metric), isContested: ahead === null };
  }
  if (leader) {
    const factor = Math.max(measured.ratio, 1 / measured.ratio);
    // A search has already set aside the steps that the machine spoiled.
    const excuse = metric.name === 'capacity' ? null : machineExcuseOf(rivalOf(leader), leader, factor);
    const note = objectionTo(leader, rivalOf(leader), metric) ?? excuse;
    return { ahead: note ? null : leader, note, isContested: note !== null };
  }
  const lostToCorrection = measured.test && measured.test.pValue <= limits.significance;
  return {
    ahead: null,
    note: lostToCorrection ? 'With this many comparisons, chance could give such a difference.' : null,
  };
}

/** Compares each pair, as one family of tests. */
function comparePairs(pairs: readonly Pair[], metric: Metric): Contest[] {
  const measures = pairs.map(measure);
  const significant = holm(measures.map((measured) => measured?.test?.pValue ?? null));
  return pairs.map((pair, index) => {
    const measured = measures[index] ?? null;
    const { ahead, note, isContested = false } = decide(pair, measured, significant[index]!, metric);
    const fewestRuns = Math.min(...pair.map((variant) => variant.runs.filter(isClean).length));
    const decided = ahead === null ? 'unclear' : ahead === pair[1] ? 'better' : 'worse';
    const comparison: Comparison = {
      baseline: pair[0].name,
      variant: pair[1].name,
      metric: metric.name,
      ratio: measured?.ratio ?? null,
      interval: measured?.test?.interval ?? null,
      verdict: fewestRuns === 1 && (measured || ahead) ? 'single-run' : decided,
      note,
      changes: [],
      labels: [],
      objections: [],
    };
    return { pair, comparison, ahead, isContested };
  });
}

/**
 * `published` holds each variant against the first of its field. A ranking needs the other pairs too; with repeats they
 * are tried only once a published one shows a difference, so that equal variants get no second chance to differ.
 */
export function compareVariants(fields: readonly Variant[][], metric: Metric) {
  const pairs = fields.flatMap((field) =>
    field.flatMap((base, index) => field.slice(index + 1).map((other): Pair => [base, other])),
  );
  const isPublished = ([base]: Pair) => fields.some((field) => field[0] === base);
  const published = comparePairs(pairs.filter(isPublished), metric);
  const mayDiffer = published.some(({ ahead, comparison }) => ahead || !comparison.interval);
  const others = comparePairs(pairs, metric)
    .filter(({ pair }) => !isPublished(pair))
    .map((contest) => (mayDiffer ? contest : { ...contest, ahead: null }));
  return { published, all: [...published, ...others] };
}
