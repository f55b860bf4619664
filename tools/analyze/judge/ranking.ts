import type { Finding } from '../../model/findings.js';
import type { Budget, Variant } from '../../model/report.js';
import { isOfMachine } from '../compare/objections.js';
import type { Contest } from './contests.js';
import { losesMuch, lossesOf } from '../losses.js';
import { isClean, isFinished, type Metric, listObservations } from '../../model/metrics.js';
import { mean, median } from '../numbers.js';

/** What every sentence of a verdict draws on. */
export interface Judging {
  /** All of the batch, in the order of its table. */
  variants: readonly Variant[];
  metric: Metric;
  budgets: readonly Budget[];
  contests: readonly Contest[];
  findings: readonly Finding[];
  /** The variants are a git ref and the working tree. */
  isAgainstRef: boolean;
}

export interface Standings {
  /** Those that no other is shown to beat, the best figure first. */
  leaders: Variant[];
  /** The worst first. */
  behind: Variant[];
  /** The one that beats all others and finished every run. */
  winner: Variant | null;
}

export const isJudged = (variant: Variant) => variant.runs.some(isClean);

/** The budget decides; where it does not, a variant that lost much of its load did not hold up. */
export function holdsUp(variant: Variant): boolean {
  return variant.budget === 'met' || (variant.budget !== 'missed' && !losesMuch(variant));
}

/** The same figure as in the table of variants. */
export function readPrimary(variant: Variant): number | null {
  return median(listObservations(variant));
}

/** The variant that it changes: the one that its `versus` names, or the first. The first has none. */
export function findRival(variant: Variant, variants: readonly Variant[]): Variant | undefined {
  const { versus = variants[0]!.name } = variant.asked ?? {};
  return variants.find((other) => other !== variant && other.name === versus);
}

export function findContest({ contests }: Judging, a: Variant, b: Variant): Contest | undefined {
  return contests.find(({ pair }) => pair.includes(a) && pair.includes(b));
}

export function beats(judging: Judging, a: Variant, b: Variant): boolean {
  return a !== b && findContest(judging, a, b)?.ahead === a;
}

/** Whether its figure is the worse one, which is not so for a variant that is behind by its failures alone. */
export function hasWorseFigure({ metric }: Judging, variant: Variant, rival: Variant): boolean {
  const [own, other] = [readPrimary(variant), readPrimary(rival)];
  return own !== null && other !== null && own > other !== metric.higherIsBetter;
}

export function rankVariants(field: readonly Variant[], judging: Judging): Standings {
  const badness = (variant: Variant) => {
    const figure = readPrimary(variant);
    return figure === null ? Number.MAX_VALUE : judging.metric.higherIsBetter ? -figure : figure;
  };
  const ranked = field.filter(isJudged).sort((a, b) => badness(a) - badness(b));
  const unbeaten = ranked.filter((variant) => !ranked.some((other) => beats(judging, other, variant)));
  // Failures and latency can beat each other in a circle, and then nobody is ahead.
  const leaders = unbeaten.length > 0 ? unbeaten : ranked;
  const weighLoss = (variant: Variant) => (losesMuch(variant) ? mean(lossesOf(variant)) : 0);
  const behind = ranked
    .filter((variant) => !leaders.includes(variant))
    .reverse()
    .sort((a, b) => weighLoss(b) - weighLoss(a));
  const [first] = leaders;
  const isFair = (other: Variant) => {
    const { pair, comparison } = findContest(judging, first!, other)!;
    const side = pair[0] === first ? 'baseline' : 'variant';
    return comparison.objections.every((objection) => objection.favours !== side || isOfMachine(objection));
  };
  const wins = first && leaders.length === 1 && behind.length > 0 && isFinished(first);
  return {
    leaders,
    behind,
    winner: wins && behind.every((other) => beats(judging, first, other) && isFair(other)) ? first : null,
  };
}
