import type { Variant } from '../../../model/report.js';
import { recordsFailures } from '../../../model/warnings.js';
import { warningsWith } from '../../warnings/list.js';
import { brokenLabelsOf, losesMuch, lossInWords } from '../../losses.js';
import { isEndpoint } from '../../compare/pairs.js';
import { isFinished } from '../../../model/metrics.js';
import { counted, duration, list, named, percent, verb } from '../../../text/words.js';
import {
  budgetClause,
  causeOf,
  fewestRunsOf,
  figureInWords,
  gapInWords,
  inOrder,
  mostNames,
  namesOf,
  troubleOf,
  typicalRunOf,
  withFigures,
} from './phrases.js';
import { beats, figureOf, hasWorseFigure, holdsUp, type Judging, type Standings } from '../../judge/ranking.js';

/** A rare label can fail every time and hardly move the total. */
function onBrokenLabels(variant: Variant): string[] {
  if (variant.labels.filter(isEndpoint).length < 2) return [];
  const shares = brokenLabelsOf(variant).map(({ name, errorRate }) => `${percent(errorRate)} of ${named(name)}`);
  return shares.length > 0 ? [`${list(shares)} failed`] : [];
}

function onSlowestLabel({ labels }: Variant): string[] {
  const [slowest, next] = labels
    .filter((label) => isEndpoint(label) && label.p95Ms !== null)
    .sort((a, b) => b.p95Ms! - a.p95Ms!);
  return next && slowest!.p95Ms! > next.p95Ms!
    ? [`Its slowest label is ${named(slowest!.name)}, with p95 ${duration(slowest!.p95Ms!)}`]
    : [];
}

/** How the first budget was missed, if that is by a figure which the verdict does not give anyway. */
function unseenMissOf({ budgetResults }: Variant, { budgets, metric }: Judging): string | undefined {
  const miss = budgetResults.find(({ outcome }) => outcome === 'missed');
  const budget = budgets.find(({ text }) => text === miss?.budget);
  const isGiven = budget?.metric === metric.name || budget?.metric.endsWith('-rate');
  return isGiven && !budget!.label && !budget!.relativeToBaseline ? undefined : miss?.message;
}

/** Totals that lead or tie do not show why a budget is missed or cannot be judged. */
function onLeadersBudget(leaders: readonly Variant[], judging: Judging): string[] {
  const reasons = inOrder(leaders, judging).flatMap((variant) => {
    const result = variant.budgetResults.find(({ outcome }) => outcome === variant.budget);
    if (!result || variant.budget === 'met' || (variant.budget === 'missed' && !unseenMissOf(variant, judging)))
      return [];
    const standing = variant.budget === 'missed' ? 'misses' : 'cannot be judged on';
    return `${named(variant.name)} ${standing} ${result.budget}: ${result.message.replace(/\.$/, '')}`;
  });
  return reasons.slice(0, 1);
}

function alone(variant: Variant, judging: Judging): string[] {
  const { requests, failed, runs } = variant.overview!;
  const scope = `${counted(requests, 'request')}${runs > 1 ? ` in ${runs} runs` : ''}`;
  const [commonest] = typicalRunOf(variant)!.errors;
  if (failed === requests)
    return [`${named(variant.name)} failed every request (${scope}), most often with "${commonest!.cause}"`];
  const noneSeen = warningsWith('no-pass', variant.runs).length > 0 ? 'no recorded failure' : 'no failure';
  const none = variant.runs.every(recordsFailures) ? noneSeen : 'an unknown number of failures';
  const failures = failed === 0 ? none : `${percent(failed / requests)} failures`;
  const speed = figureInWords(variant, judging);
  const figures =
    losesMuch(variant) && failed > 0
      ? `${failures} in ${scope}, and ${speed} for the rest`
      : `${speed} and ${failures}, over ${scope}`;
  const missed = variant.budgetResults.filter(({ outcome }) => outcome === 'missed').map(({ budget }) => budget);
  const miss = unseenMissOf(variant, judging);
  const standing = {
    met: 'meets the budget, with',
    missed: `misses the budget (${list(missed)})${miss ? `: ${miss} In all, it had` : ', with'}`,
    unknown: 'cannot be judged against the budget; it had',
    none: 'had',
  }[variant.budget ?? 'none'];
  const cause = causeOf(variant);
  return [
    `${named(variant.name)} ${standing} ${figures}`,
    ...(commonest && losesMuch(variant) ? [`The commonest error was "${commonest.cause}"`] : []),
    ...onBrokenLabels(variant),
    ...onSlowestLabel(variant),
    ...(cause ? [`It shows ${cause}`] : []),
  ];
}

/** Why the leaders cannot be told apart, when it is not that their figures are close. */
export function objectionAmong(leaders: readonly Variant[], judging: Judging): string | undefined {
  return judging.contests
    .filter(({ pair }) => pair.every((variant) => leaders.includes(variant)))
    .find(({ isContested }) => isContested)
    ?.comparison.note?.replace(/\.$/, '');
}

export function onLeaders({ leaders, behind, winner }: Standings, judging: Judging): string {
  const noneHolds = ![...leaders, ...behind].some(holdsUp);
  const budget = noneHolds ? '' : budgetClause(inOrder(leaders, judging));
  if (leaders.length === 1) {
    const [leader] = leaders as [Variant];
    const loss = lossInWords(leader);
    const caveat = isFinished(leader) ? budget : ', but not all of its runs completed';
    const standing = winner && noneHolds ? 'does least badly' : winner && holdsUp(winner) ? 'holds up best' : 'leads';
    return `${named(leader.name)} ${standing}, with ${figureInWords(leader, judging)}${loss ? ` (it ${loss})` : ''}${caveat}`;
  }
  const names = withFigures(leaders, judging);
  const objection = objectionAmong(leaders, judging);
  if (objection) return `${names} cannot be ranked. ${objection}`;
  const runs = fewestRunsOf(leaders);
  const tie = runs === 1 ? 'are too close to rank on one run' : `show no clear difference over ${runs} runs`;
  const lossy = inOrder(leaders, judging).filter(lossInWords);
  const losses =
    lossy.length > 2
      ? `; ${lossy.length} of them had failed or dropped requests`
      : lossy.map((variant) => `; ${named(variant.name)} ${lossInWords(variant)}`).join('');
  if (behind.length === 0) return `${names} ${tie}${budget}${losses}`;
  const standing = leaders.every((variant) => holdsUp(variant) && isFinished(variant)) ? 'hold up' : 'lead';
  return `${names} ${standing}${budget}; they ${tie}${losses}`;
}

/** The figures and troubles of a variant that is behind, to follow its name. */
export function shortcomingOf(variant: Variant, rivals: readonly Variant[], judging: Judging): string {
  const trouble = troubleOf(variant);
  if (figureOf(variant) === null) return `: it ${trouble}`;
  const rival = rivals.find((other) => beats(judging, other, variant))!;
  // Where failures alone decided, the ratio of the successes would only mislead.
  const gap = hasWorseFigure(judging, variant, rival) ? gapInWords(variant, rival, judging) : null;
  return `, with ${figureInWords(variant, judging)}${gap ? ` (${gap})` : ''}${trouble ? `: it ${trouble}` : ''}`;
}

function onBehind({ leaders, behind }: Standings, judging: Judging): string {
  const [worst, ...rest] = behind as [Variant, ...Variant[]];
  const shortcoming = shortcomingOf(worst, [...leaders, ...behind.toReversed()], judging);
  if (rest.length === 0) return `${named(worst.name)} falls behind${shortcoming}`;
  const cause = causeOf(worst);
  const alike = cause && rest.every((variant) => causeOf(variant) === cause) ? ', for the same reason' : '';
  const names = rest.length > mostNames ? counted(rest.length, 'other') : withFigures(rest, judging);
  const others = `${names} ${verb(rest.length, 'fall')} behind too${alike}`;
  return `${named(worst.name)} does worst${shortcoming}; ${others}`;
}

export function onSharedCause(leaders: readonly Variant[]): string[] {
  const [cause, ...others] = new Set(leaders.map(causeOf));
  return cause && others.length === 0 ? [`Each shows ${cause}`] : [];
}

export function onNoneHolding(variants: readonly Variant[]): string[] {
  if (variants.some(holdsUp)) return [];
  const all = variants.length === 2 ? 'both' : 'all';
  const allMiss = variants.every(({ budget }) => budget === 'missed');
  return [`No variant holds up${allMiss ? `: ${all} miss the budget` : ''}`];
}

function onAllFailing(variants: readonly Variant[]): string {
  const causes = new Set(variants.map(({ runs, overview }) => `"${runs[overview!.typicalRun!]!.errors[0]!.cause}"`));
  return `No variant holds up: ${namesOf(variants)} failed every request, most often with ${list([...causes])}`;
}

/** The sentences, without their ends, on variants that all ran under one load. At least one has a complete run. */
export function onRanking(standings: Standings, judging: Judging): string[] {
  const { leaders, behind } = standings;
  const all = inOrder([...leaders, ...behind], judging);
  if (all.length === 1) return alone(all[0]!, judging);
  if (all.every(({ overview }) => overview!.successRate === 0)) return [onAllFailing(all)];
  return [
    ...onNoneHolding(all),
    onLeaders(standings, judging),
    ...onLeadersBudget(leaders, judging),
    ...(behind.length > 0 ? [onBehind(standings, judging)] : onSharedCause(leaders)),
  ];
}
