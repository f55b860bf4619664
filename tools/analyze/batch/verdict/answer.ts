// The answer to a scenario's question, for the variants that say what it asks of them.
import { cleanRunsOf } from '../../../model/metrics.js';
import type { Variant } from '../../../model/report.js';
import type { Run } from '../../../model/run.js';
import { duration, list, named, number, verb } from '../../../text/words.js';
import { groupBy, known, median } from '../../numbers.js';
import { lossInWords } from '../../losses.js';
import { isFinished } from '../../../model/metrics.js';
import { causeOf, fewestRunsOf, inOrder, namesOf, troubleOf, valueInWords, withFigures } from './phrases.js';
import { objectionAmong, onLeaders, onNoneHolding, onSharedCause } from './ranking.js';
import { beats, figureOf, holdsUp, isJudged, type Judging, type Standings } from '../../judge/ranking.js';

function onRemedy(variant: Variant, first: Variant, judging: Judging): string {
  const { subject } = variant.asked!;
  const figures = `${judging.metric.name} goes from ${valueInWords(first, judging)} to ${valueInWords(variant, judging)}`;
  const objection = objectionAmong([first, variant], judging);
  if (objection) return `${subject} cannot be judged, though ${figures}. ${objection}`;
  const helps = beats(judging, variant, first);
  const isEnough = variant.budget === 'met' && !holdsUp(first);
  const ifItHelps = !holdsUp(variant) ? 'helps, but not enough' : isEnough ? 'is enough' : 'helps';
  const answer = helps ? ifItHelps : beats(judging, first, variant) ? 'makes it worse' : 'does not clearly help';
  const loss = lossInWords(variant);
  const clauses = [
    figures,
    loss && `it ${loss}`,
    !isFinished(variant) && 'not all of its runs completed',
    variant.budget === 'met' && 'the budget is met',
    variant.budget === 'missed' && `the budget is ${first.budget === 'missed' ? 'still ' : ''}missed`,
  ].filter((clause) => typeof clause === 'string');
  return `${subject} ${answer}: ${list(clauses, Infinity)}`;
}

/** What the server spent on a request, where all of them recorded it. */
function onSpending(variants: readonly Variant[]): string[] {
  const spent = (figure: (run: Run) => number | null | undefined, inWords: (value: number) => string, noun: string) => {
    const values = known(variants.map((variant) => median(cleanRunsOf(variant).map(figure))));
    return values.length === variants.length ? [`${list(values.map(inWords), Infinity)} ${noun}`] : [];
  };
  const parts = [
    ...spent(({ server }) => server?.cpuMsPerRequest, duration, 'of CPU'),
    ...spent(
      ({ server, summary }) => server?.workItems && server.workItems / summary.requests,
      number,
      'work items of the thread pool',
    ),
  ];
  return parts.length > 0 ? [`In that order, a request takes ${parts.join(', and ')}`] : [];
}

function onCost(variants: readonly Variant[], first: Variant, judging: Judging): string[] {
  const all = [first, ...variants];
  const costly = variants.filter((variant) => beats(judging, first, variant));
  const objection = variants.map((variant) => objectionAmong([first, variant], judging)).find(Boolean);
  const measure = judging.metric.higherIsBetter ? 'throughput' : 'latency';
  const answer =
    costly.length > 0
      ? `has a clear cost${costly.length < variants.length ? ` in ${namesOf(costly)}` : ''}`
      : objection
        ? `cannot be priced in ${measure}`
        : `has no clear cost in ${measure}`;
  const figures = all.map((variant) => {
    const loss = lossInWords(variant);
    return `${valueInWords(variant, judging)} in ${named(variant.name)}${loss ? ` (it ${loss})` : ''}`;
  });
  return [
    `${variants[0]!.asked!.subject} ${answer}: ${judging.metric.name} is ${list(figures, Infinity)}`,
    ...onSpending(all),
    ...(objection ? [objection] : []),
  ];
}

/** The variants that the question does not ask about. */
function onOthers(others: readonly Variant[], judging: Judging): string[] {
  const wordings = {
    met: ['meet the budget', 'meets the budget'],
    missed: ['miss the budget', 'misses the budget'],
    unknown: ['cannot be judged against the budget', 'cannot be judged against the budget'],
    none: ['ran too', 'ran too'],
  } as const;
  const clauses = groupBy(others, ({ budget }) => budget).map((alike) => {
    const [plural, singular] = wordings[alike[0]!.budget ?? 'none'];
    return `${withFigures(alike, judging)} ${verb(alike.length, plural, singular)}`;
  });
  return clauses.length > 0 ? [clauses.join('; ')] : [];
}

/** Sentences without their ends; none if the question asks nothing, or the variants that it needs have no figure. */
export function onQuestion(standings: Standings, judging: Judging): string[] {
  const [first, ...rest] = judging.variants as [Variant, ...Variant[]];
  const judged = rest.filter(isJudged);
  const asked = judged.filter((variant) => variant.asked && figureOf(variant) !== null);
  if (asked.length === 0 || !isJudged(first) || figureOf(first) === null) return [];
  const ofKind = (kind: string) => asked.filter((variant) => variant.asked!.kind === kind);
  const winner = standings.winner && holdsUp(standings.winner) ? standings.winner : null;
  const all = inOrder([first, ...judged], judging);
  const shared = onSharedCause(all);
  // A cost is told with each variant's losses.
  const cause = shared.length === 0 && causeOf(first);
  const trouble = ofKind('remedy').length > 0 ? troubleOf(first) : cause && `shows ${cause}`;
  return [
    ...ofKind('remedy').map((variant) => onRemedy(variant, first, judging)),
    ...groupBy(ofKind('cost'), (variant) => variant.asked!.subject).flatMap((alike) => onCost(alike, first, judging)),
    ...(fewestRunsOf([first, ...asked]) === 1 ? ['That rests on one run of each'] : []),
    ...onNoneHolding(all),
    ...(winner ? [onLeaders(standings, judging)] : []),
    ...onOthers(
      judged.filter((variant) => variant !== winner && !asked.includes(variant)),
      judging,
    ),
    ...(trouble ? [`${named(first.name)} ${trouble}`] : shared),
  ];
}
