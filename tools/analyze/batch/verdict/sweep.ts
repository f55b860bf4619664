import type { Report, Variant } from '../../../model/report.js';
import { groupBy } from '../../numbers.js';
import { list, named, verb } from '../../../text/words.js';
import { causeOf, fewestRunsOf, figureInWords, inOrder, unjudgedClause, valueInWords } from './phrases.js';
import { objectionAmong, shortcomingOf } from './ranking.js';
import { holdsUp, isJudged, type Judging, type Standings, standingsOf } from '../../judge/ranking.js';

const groupsOf = (variants: readonly Variant[]) => [...new Set(variants.map((variant) => named(variant.group)))];

function valuesInWords(variants: readonly Variant[], setting: string): string {
  return `${setting} = ${list([...new Set(variants.map((variant) => String(variant.settings[setting])))], 5)}`;
}

/** One group at several values: how its figure moves, and where the budget holds. */
export function trendVerdict(variants: readonly Variant[], setting: string, judging: Judging): Report['verdict'] {
  const judged = variants.filter(isJudged);
  const at = (variant: Variant) => `${figureInWords(variant, judging)} at ${valuesInWords([variant], setting)}`;
  const basis = fewestRunsOf(judged) === 1 ? ' (one run each)' : '';
  const outcomes = (['met', 'missed'] as const).flatMap((outcome) => {
    const those = judged.filter((variant) => variant.budget === outcome);
    return those.length === 0 ? [] : [`${outcome} at ${valuesInWords(those, setting)}`];
  });
  const cause = judged.map(causeOf).findLast(Boolean);
  const troubled = judged.filter((variant) => causeOf(variant) === cause);
  const findings = [
    ...(outcomes.length > 0 ? [`The budget is ${outcomes.join(', and ')}`] : []),
    ...(cause ? [`${outcomes.length > 0 ? 'it' : 'It'} shows ${cause} at ${valuesInWords(troubled, setting)}`] : []),
  ];
  const trend = `${named(judged[0]!.group)} goes from ${at(judged[0]!)} to ${at(judged.at(-1)!)}${basis}`;
  return {
    text: `${[trend, findings.join('; ')].filter(Boolean).join('. ')}${unjudgedClause(variants)}.`,
    winner: null,
  };
}

/** A group wins when it is never behind, and every other group is behind it wherever the groups part. It has to hold up somewhere. */
function winnerOf(parted: readonly Standings[]): string | null {
  const [first, ...others] = new Set(parted.map(({ winner }) => winner?.group));
  const everHolds = parted.some(({ winner }) => winner && holdsUp(winner));
  return others.length === 0 && everHolds ? (first ?? null) : null;
}

function whereTheyPart(rounds: readonly Standings[], setting: string): string {
  const behind = groupBy(
    rounds.flatMap((round) => round.behind),
    (variant) => variant.group,
  );
  const clauses = groupBy(behind, (variants) => valuesInWords(variants, setting)).map((alike) => {
    const groups = groupsOf(alike.flat());
    return `${list(groups)} ${verb(groups.length, 'fall')} behind at ${valuesInWords(alike[0]!, setting)}`;
  });
  const level = rounds.filter((round) => round.behind.length === 0).flatMap((round) => round.leaders);
  const rest = level.length > 0 ? [`there is no clear difference at ${valuesInWords(level, setting)}`] : [];
  return [...clauses.slice(0, 3), ...rest].join('; ');
}

/** Several groups, each at several values: where they part, and by how much at the last such value. */
export function sweepVerdict(
  variants: readonly Variant[],
  fields: readonly Variant[][],
  setting: string,
  judging: Judging,
): Report['verdict'] {
  const rounds = fields
    .map((field) => standingsOf(field, judging))
    .filter((round) => round.leaders.length + round.behind.length > 1);
  const parted = rounds.filter((round) => round.behind.length > 0);
  const ending = `${unjudgedClause(variants)}.`;
  const last = parted.at(-1);
  if (!last) {
    const all = rounds.flatMap((round) => round.leaders);
    const objection = rounds.map((round) => objectionAmong(round.leaders, judging)).find(Boolean);
    const basis = fewestRunsOf(all) === 1 ? 'on one run each' : `over ${fewestRunsOf(all)} runs`;
    const finding = objection
      ? `cannot be ranked: ${objection}`
      : `show no clear difference at ${valuesInWords(all, setting)}, ${basis}`;
    const missed = all.filter((variant) => variant.budget === 'missed');
    const budget = missed.length > 0 ? `. The budget is missed at ${valuesInWords(missed, setting)}` : '';
    return { text: `${list(groupsOf(all))} ${finding}${budget}${ending}`, winner: null };
  }
  const { leaders, behind } = last;
  const worst = behind[0]!;
  const leading = inOrder(leaders, judging).map((one) => `${valueInWords(one, judging)} in ${named(one.group)}`);
  const detail =
    `At ${valuesInWords(leaders, setting)}, ${judging.metric.name} is ${list(leading)}` +
    `${leaders.every(({ budget }) => budget === 'missed') ? ', which misses the budget' : ''}, ` +
    `and ${named(worst.group)} trails${shortcomingOf(worst, [...leaders, ...behind.toReversed()], judging)}`;
  return { text: `${whereTheyPart(rounds, setting)}. ${detail}${ending}`, winner: winnerOf(parted) };
}
