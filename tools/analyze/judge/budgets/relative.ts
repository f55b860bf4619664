import { satisfies } from '../../../model/budget.js';
import { limits } from '../../../model/limits.js';
import { isLatencyMetric } from '../../../model/metrics.js';
import type { Budget } from '../../../model/report.js';
import { number, toldApart } from '../../../text/words.js';
import { betweenRuns, mostRepeats, repeatsToSettle, type Term, type Test, testOf } from '../../compare/chance.js';
import { failureChange, neverFailed } from '../../compare/failures.js';
import { latencyChange, type LatencyChange, testLatency } from '../../compare/latency.js';
import type { Pair, Scope } from '../../compare/pairs.js';
import { known, logOf, mean, median } from '../../numbers.js';
import { whyOf } from './every-request.js';
import { inWords, isShare, type Judgement, met, missed, unknown } from './judgement.js';
import type { Measure } from './measure.js';

/** A figure against its reference, in the budget's unit. */
export interface Step {
  from: number;
  to: number;
  isOneTick?: boolean;
  /** A sentence on what `to` counts. */
  why?: string;
  runs: [number, number];
  /** Null where no noise is known that could explain it. */
  test: Test | null;
}

export function latencyStep(budget: Budget, change: LatencyChange, { after }: Pair): Step {
  // A budget that asks for a gain is not missed by chance when the figure is clearly short of that gain.
  const asked = Math.log1p(Math.max(-0.99, Math.min(0, budget.limit / 100)));
  const before = change.before.map((reading) => ({ ...reading, log: reading.log + asked }));
  const test = testLatency({ ...change, from: change.from * Math.exp(asked), before });
  return { ...change, runs: [before.length, change.after.length], test, why: whyOf(after) };
}

export function failureStep(budget: Budget, pair: Pair): Step {
  const { from, to, test } = failureChange(pair);
  const inPercent = (share: number) => 100 * (budget.metric === 'error-rate' ? share : 1 - share);
  const isTested =
    !neverFailed(pair.before) && satisfies({ ...budget, operator: budget.operator.startsWith('<') ? '<=' : '>=' }, 0);
  return {
    from: inPercent(from),
    to: inPercent(to),
    runs: [pair.before.length, pair.after.length],
    test: isTested ? test : null,
    why: whyOf(pair.after),
  };
}

/** What chance does to the logarithm of a run's throughput, read from neighbouring buckets so that a ramp is no noise. */
function throughputNoiseOf({ run: { timeline, load } }: Scope): Term[] {
  // The first and the last bucket are seldom whole.
  const rates = known(timeline.succeededPerSecond.slice(1, -1));
  if (load?.model === 'burst' || rates.length < 2 || mean(rates) === 0) return [];
  const squares = rates.slice(1).map((rate, at) => (rate - rates[at]!) ** 2 / 2);
  return [{ variance: mean(squares) / rates.length / mean(rates) ** 2, degrees: squares.length }];
}

export function stepBetween(budget: Budget, before: Measure, after: Measure): Step {
  const pair = { before: before.scopes, after: after.scopes };
  if (isLatencyMetric(budget.metric)) return latencyStep(budget, latencyChange(pair, budget.metric)!, pair);
  if (isShare(budget)) return failureStep(budget, pair);
  const [earlier, later] = [before.values.map(logOf), after.values.map(logOf)];
  const between = betweenRuns(earlier, later);
  const variance = between.variance * (1 / earlier.length + 1 / later.length);
  const difference = mean(later) - mean(earlier) - Math.log1p(Math.max(0, budget.limit / 100));
  const terms =
    between.degrees > 0 ? [{ ...between, variance }] : [...pair.before, ...pair.after].flatMap(throughputNoiseOf);
  const test = terms.length > 0 ? testOf(difference, terms) : null;
  return { from: median(before.values)!, to: median(after.values)!, runs: [earlier.length, later.length], test };
}

/** In percentage points for a share, and otherwise in percent. */
export const changeIn = (budget: Budget, { from, to }: Pick<Step, 'from' | 'to'>): number =>
  isShare(budget) || to === from ? to - from : 100 * (to / from - 1);

/** The clock cannot tell one tick from no change. */
export const isWithin = (budget: Budget, step: Pick<Step, 'from' | 'to' | 'isOneTick'>): boolean =>
  satisfies(budget, changeIn(budget, step)) || (step.isOneTick === true && budget.limit >= 0);

export function stepInWords(budget: Budget, step: Step, title: string): string {
  const change = changeIn(budget, step);
  const signed = `${change < 0 ? '' : '+'}${number(change)}${isShare(budget) ? ' points' : '%'}`;
  const isExcused = isWithin(budget, step) && !satisfies(budget, change);
  const size = isExcused ? ' (one tick of the clock)' : Number.isFinite(change) ? ` (${signed})` : '';
  const [measured, reference] = toldApart((value) => inWords(budget, value), step.to, step.from);
  return `${budget.metric} was ${measured}, against ${reference} in ${title}${size}.${step.why ?? ''}`;
}

export function doubtInWords({ runs }: Step, test: Test, tests = 1): string {
  const noise = runs[0] + runs[1] > 2 ? 'the noise between runs' : 'the noise of one run each';
  const repeats = repeatsToSettle(test, runs, tests);
  const advice = repeats
    ? `About ${repeats} repeats of each would settle it (--repeat ${repeats}).`
    : `It would take over ${mostRepeats} repeats of each to settle it: try longer runs, or a quieter machine.`;
  return `That is over the limit, but cannot be told from ${noise}. ${advice}`;
}

export function judgeStep(budget: Budget, step: Step, title: string): Judgement {
  const message = stepInWords(budget, step, title);
  if (isWithin(budget, step)) return met(message);
  if (!step.test || step.test.pValue <= limits.significance) return missed(message);
  return unknown(`${message} ${doubtInWords(step, step.test)}`);
}
