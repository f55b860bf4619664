import type { Variant } from '../../../model/report.js';
import { lossInWords } from '../../losses.js';
import { isClean, metricInWords } from '../../../model/metrics.js';
import { causeInWords } from '../../explain/causes/diagnose.js';
import { list, named, number, verb } from '../../../text/words.js';
import { contestOf, figureOf, isJudged, type Judging } from '../../judge/ranking.js';

export const mostNames = 4;

export const namesOf = (variants: readonly Variant[]) =>
  list(
    variants.map((variant) => named(variant.name)),
    mostNames,
  );

/** Names stand in the order of the table, whatever their rank. */
export const inOrder = (some: readonly Variant[], { variants }: Judging) =>
  variants.filter((one) => some.includes(one));

export const typicalRunOf = ({ runs, overview }: Variant) => runs[overview?.typicalRun ?? 0];

export function fewestRunsOf(variants: readonly Variant[]): number {
  return Math.min(...variants.map((variant) => variant.runs.filter(isClean).length));
}

const noFigure = 'no successful request';

/** Such as "104 ms". */
export function valueInWords(variant: Variant, { metric }: Judging): string {
  const figure = figureOf(variant);
  return figure === null ? noFigure : metricInWords(metric, figure);
}

/** Such as "p95 104 ms". */
export function figureInWords(variant: Variant, judging: Judging): string {
  return figureOf(variant) === null ? noFigure : `${judging.metric.name} ${valueInWords(variant, judging)}`;
}

/** Such as "a (p95 104 ms) and b (114 ms)". */
export function withFigures(variants: readonly Variant[], judging: Judging): string {
  const entryOf = (variant: Variant, index: number) =>
    `${named(variant.name)} (${(index === 0 ? figureInWords : valueInWords)(variant, judging)})`;
  return list(inOrder(variants, judging).map(entryOf), mostNames);
}

/** How the figure of `variant` stands to that of `reference`, and how sure that is. */
export function gapInWords(variant: Variant, reference: Variant, judging: Judging): string | null {
  const contest = contestOf(judging, variant, reference);
  if (!contest?.comparison.ratio) return null;
  const { ratio, interval } = contest.comparison;
  const oriented = (value: number) => (contest.pair[1] === variant ? value : 1 / value);
  const size = `${number(oriented(ratio))} times as high`;
  if (!interval) return `${size}, on one run`;
  const ends = interval.map(oriented).sort((a, b) => a - b);
  return `${size}; 95% interval ${ends.map(number).join(' to ')}`;
}

/** The main cause in the variant's typical run, if the server's figures show one, with the caveat that they leave. */
export function causeOf(variant: Variant): string | undefined {
  const main = typicalRunOf(variant)?.diagnoses[0];
  return main && causeInWords(main);
}

/** Such as "failed 19% of its requests and shows thread-pool starvation"; empty when nothing is wrong. */
export function troubleOf(variant: Variant): string {
  const cause = causeOf(variant);
  return [lossInWords(variant), cause && `shows ${cause}`].filter(Boolean).join(', and ');
}

/** A clause on the budget, to follow the variants' names and figures. */
export function budgetClause(variants: readonly Variant[]): string {
  const met = variants.filter((variant) => variant.budget === 'met');
  const missed = variants.filter((variant) => variant.budget === 'missed');
  const count = variants.length;
  const all = count === 1 ? '' : count === 2 ? 'both ' : 'all ';
  if (met.length === count) return `, and ${all}${verb(count, 'meet')} the budget`;
  if (missed.length === count) return `, but ${all}${verb(count, 'miss', 'misses')} the budget`;
  return missed.length === 0 ? '' : `, but ${namesOf(missed)} ${verb(missed.length, 'miss', 'misses')} the budget`;
}

/** A clause on the variants that the verdict does not cover. */
export function unjudgedClause(variants: readonly Variant[]): string {
  const unjudged = variants.filter((variant) => !isJudged(variant));
  if (unjudged.length === 0) return '';
  const why = unjudged.every(({ skipped }) => skipped !== null)
    ? 'did not run'
    : `${verb(unjudged.length, 'have', 'has')} no complete run`;
  return `; ${namesOf(unjudged)} ${why}`;
}
