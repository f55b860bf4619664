// Which of two variants is ahead, by their comparison.
import { changeIn } from '../../model/changes.js';
import type { Comparison, Objection } from '../../model/comparison.js';
import { limits } from '../../model/limits.js';
import { cleanRunsOf, isClean, listObservations } from '../../model/metrics.js';
import type { Variant } from '../../model/report.js';
import { named } from '../../text/words.js';
import type { Compared } from '../compare/compare.js';
import { isOfMachine, objectionFor } from '../compare/objections.js';
import { losesMuch, lossesOf, lossInWords, shortfallOf } from '../losses.js';
import { sum } from '../numbers.js';

type Pair = [base: Variant, other: Variant];

export interface Contest {
  pair: Pair;
  comparison: Comparison;
  /** The one that the data shows to be better, if it shows either to be. */
  ahead: Variant | null;
  /** The figures differ or are missing, and the comparison's note says why that settles nothing. */
  isContested: boolean;
}

/** Every run of `variant` lost over twice as much of its load as any run of `other`. */
function losesClearlyMore(variant: Variant, other: Variant): boolean {
  const [own, others] = [lossesOf(variant), lossesOf(other)];
  if (own.length === 0 || others.length === 0) return false;
  const [least, most] = [Math.min(...own), Math.max(...others)];
  const requests = sum(cleanRunsOf(variant).map(({ summary }) => summary.requests + shortfallOf(summary).count));
  if (least === 1) return most < 1;
  return least > 2 * most && least - most > limits.notableLoss && least * requests >= limits.fewestTellingFailures;
}

function whyNoRatio(pair: Pair, metric: string): string {
  const unfinished = pair.find((variant) => !variant.runs.some(isClean));
  if (unfinished) return `${named(unfinished.name)} has no complete run.`;
  const open = pair.find((variant) => variant.capacity?.atLeast);
  if (open) return `The capacity of ${named(open.name)} is only a lower bound.`;
  const without = pair.find((variant) => listObservations(variant).length === 0);
  if (without)
    return `${named(without.name)} ${metric === 'capacity' ? 'met the budget at no rate' : 'failed every request'}.`;
  const zero = pair.find((variant) => listObservations(variant).includes(0));
  return zero
    ? `${named(zero.name)} had a ${metric} of 0, which gives no ratio.`
    : `The two have no ${metric} to compare.`;
}

function objectionInWords(objection: Objection, [base, other]: Pair, metric: string): string {
  const fact = `${named((objection.favours === 'baseline' ? base : other).name)} ${objection.text}`;
  return isOfMachine(objection)
    ? `The machine could explain the difference, since ${fact}.`
    : `${fact}, so its ${metric} does not count in its favour.`;
}

type Decision = { ahead: Variant | null; note: string | null; isContested?: boolean };

const contested = (note: string): Decision => ({ ahead: null, note, isContested: true });

function byCapacity(pair: Pair, { ratio }: Compared, leader: Variant | null): Decision {
  if (pair.some(({ capacity }) => capacity?.atLeast) || (ratio === null && !leader))
    return contested(whyNoRatio(pair, 'capacity'));
  if (leader) return { ahead: leader, note: ratio === null ? whyNoRatio(pair, 'capacity') : null };
  if (ratio === 1) return { ahead: null, note: null };
  const [lower, higher] = ratio! > 1 ? pair : [pair[1], pair[0]];
  const isApart = (higher.capacity!.lowPerSecond ?? 0) >= (lower.capacity!.highPerSecond ?? Infinity);
  return contested(`The capacity brackets ${isApart ? 'are too close to rank without --repeat' : 'overlap'}.`);
}

function decide(pair: Pair, compared: Compared): Decision {
  const { metric, ratio, interval, objections } = compared;
  const { verdict = 'unclear', from = null, to = null } = changeIn(compared, metric) ?? {};
  const higherIsBetter = metric === 'throughput' || metric === 'capacity';
  const isVariant = verdict === 'contested' ? to! > from! === higherIsBetter : verdict === 'better';
  const leader = verdict === 'unclear' ? null : pair[Number(isVariant)]!;
  if (metric === 'capacity') return byCapacity(pair, compared, leader);

  const findRival = (variant: Variant) => (variant === pair[0] ? pair[1] : pair[0]);
  const nameSide = (variant: Variant) => (variant === pair[0] ? 'baseline' : 'variant');
  const failing = pair.find((one) => losesClearlyMore(one, findRival(one)));
  // A few failures against much slower answers is a trade, which is not ours to judge.
  if (failing && (failing !== leader || losesMuch(failing))) {
    const objection = objectionFor(objections.filter(isOfMachine), nameSide(findRival(failing)), null);
    if (objection) return contested(objectionInWords(objection, pair, metric));
    return { ahead: findRival(failing), note: `${named(failing.name)} ${lossInWords(failing)}.` };
  }
  if (leader) {
    const objection = objectionFor(objections, nameSide(leader), ratio);
    if (objection) return contested(objectionInWords(objection, pair, metric));
    if (verdict === 'contested') return contested(`${named(leader.name)} ${lossInWords(leader)}.`);
    return { ahead: leader, note: ratio === null ? whyNoRatio(pair, metric) : null };
  }
  if (!interval) return contested(whyNoRatio(pair, metric));
  const isNearly = interval[0] > 1 || interval[1] < 1;
  return { ahead: null, note: isNearly ? 'With this much noise, more runs are needed to be sure.' : null };
}

export function contestBetween(pair: Pair, compared: Compared): Contest {
  const { ahead, note, isContested = false } = decide(pair, compared);
  const isSingle = Math.min(...compared.basis!.runs) === 1 && (compared.ratio !== null || ahead);
  const decided = ahead === null ? 'unclear' : ahead === pair[1] ? 'better' : 'worse';
  const { basis, changes, labels, objections, ...primary } = compared;
  const verdict = isSingle ? 'single-run' : decided;
  return { pair, ahead, isContested, comparison: { ...primary, verdict, note, basis, changes, labels, objections } };
}
