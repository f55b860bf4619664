// What statements about variants are made of, and those that any kind of verdict makes.
import { connectionLeaks } from '../../../model/call-faults.js';
import { isClean, metricInWords } from '../../../model/metrics.js';
import type { Variant } from '../../../model/report.js';
import type { Entry, Gap } from '../../../text/report/phrases.js';
import { ifRoom, type Statement } from '../../../text/report/verdict.js';
import { lossInWords } from '../../losses.js';
import { groupBy } from '../../numbers.js';
import { beats, findContest, readPrimary, hasWorseFigure, type Judging } from '../ranking.js';

const mostLossesTold = 2;

export const listNames = (variants: readonly Variant[]) => variants.map(({ name }) => name);

/** Names stand in the order of the table, whatever their rank. */
export const inOrder = (some: readonly Variant[], { variants }: Judging) =>
  variants.filter((one) => some.includes(one));

export const typicalRun = ({ runs, overview }: Variant) => runs[overview?.typicalRun ?? 0];

export const fewestRuns = (variants: readonly Variant[]) =>
  Math.min(...variants.map((variant) => variant.runs.filter(isClean).length));

export function entry(variant: Variant, { metric }: Judging, name = variant.name): Entry {
  const figure = readPrimary(variant);
  return { name, metric: metric.name, figure: figure === null ? null : metricInWords(metric, figure) };
}

export const entries = (variants: readonly Variant[], judging: Judging) =>
  inOrder(variants, judging).map((variant) => entry(variant, judging));

/** To the first of `rivals` that beats it. Null where failures alone decided, since the successes' ratio would mislead. */
export function gap(variant: Variant, rivals: readonly Variant[], judging: Judging): Gap | null {
  const rival = rivals.find((other) => beats(judging, other, variant));
  const contest = rival && hasWorseFigure(judging, variant, rival) ? findContest(judging, variant, rival) : undefined;
  if (!contest?.comparison.ratio) return null;
  const { ratio, interval, verdict } = contest.comparison;
  const oriented = (value: number) => (contest.pair[1] === variant ? value : 1 / value);
  const ends = verdict === 'single-run' ? undefined : interval?.map(oriented).sort((a, b) => a - b);
  return { ratio: oriented(ratio), interval: ends ?? null };
}

/** Why these cannot be told apart, when it is not that their figures are close. */
export function objections(variants: readonly Variant[], { contests }: Judging): Statement[] {
  const contested = contests.find(
    ({ pair, isContested }) => isContested && pair.every((one) => variants.includes(one)),
  );
  return contested?.comparison.note ? ifRoom([{ kind: 'quote', text: contested.comparison.note }]) : [];
}

export function losses(variants: readonly Variant[]): Statement[] {
  const lossy = variants.filter(lossInWords);
  if (lossy.length > mostLossesTold) return [{ kind: 'losses', names: listNames(lossy) }];
  return lossy.map((variant) => ({ kind: 'loss', name: variant.name, loss: lossInWords(variant)! }));
}

export function budgetOutcomes(variants: readonly Variant[]): Statement[] {
  const judged = variants.filter(({ budget }) => budget === 'met' || budget === 'missed');
  return groupBy(judged, ({ budget }) => budget).map((alike) => ({
    kind: 'budget',
    names: listNames(alike),
    outcome: alike[0]!.budget === 'met' ? 'met' : 'missed',
  }));
}

/** It goes before any change in a label, which may be only its wake. */
export function onLeaks(variants: readonly Variant[]): Statement[] {
  const leaking = variants.filter(({ extraRun }) => extraRun && connectionLeaks(extraRun).length > 0);
  return leaking.length > 0 ? [{ kind: 'leak', names: listNames(leaking) }] : [];
}
