// The answer to a scenario's question, for the variants that say what it asks of them.
import { cleanRunsOf } from '../../../model/metrics.js';
import type { Variant } from '../../../model/report.js';
import type { Effect } from '../../../text/report/answers.js';
import { ifRoom, type Statement } from '../../../text/report/verdict.js';
import { groupBy, median } from '../../numbers.js';
import { findContest, findRival, holdsUp, isJudged, type Judging, readPrimary, type Standings } from '../ranking.js';
import { budgetOutcomes, entry, fewestRuns, inOrder, losses, objections } from './facts.js';
import { noneHoldsUp } from './standings.js';

/** A variant that the question asks about, and the one that it changes. */
type Pair = [rival: Variant, variant: Variant];

function readEffect([rival, variant]: Pair, judging: Judging): Effect {
  const { pair, ahead, isContested, comparison } = findContest(judging, rival, variant)!;
  const orient = (ratio: number) => (pair[1] === variant ? ratio : 1 / ratio);
  const decided = ahead === variant ? 'better' : ahead === rival ? 'worse' : 'unclear';
  return {
    name: variant.name,
    verdict: isContested ? 'contested' : decided,
    ratio: comparison.ratio && orient(comparison.ratio),
    interval: comparison.interval?.map(orient) ?? null,
  };
}

function onRemedy(pair: Pair, judging: Judging): Statement {
  const [rival, variant] = pair;
  const effect = readEffect(pair, judging);
  const facts = { subject: variant.asked!.subject, effect, runs: fewestRuns(pair) };
  const figures = { from: entry(rival, judging), to: entry(variant, judging) };
  // Where the budget can be met and it does not, a small gain or none is the same answer.
  const fallsShort = variant.budget === 'missed' && judging.variants.some(({ budget }) => budget === 'met');
  if (fallsShort && !holdsUp(rival) && ['better', 'unclear'].includes(effect.verdict))
    return { kind: 'no-remedy', ...facts, ...figures };
  const isEnough = variant.budget === 'met' && !holdsUp(rival);
  const reach = isEnough ? 'enough' : holdsUp(variant) ? 'helps' : 'not-enough';
  return { kind: 'remedy', ...facts, ...figures, reach };
}

function onCost(pairs: readonly Pair[], judging: Judging): Statement {
  const effects = pairs.map((pair) => readEffect(pair, judging));
  // The largest leads. Bounds come last, or their "at most" would seem to hold for the rest.
  const weigh = ({ verdict, ratio }: Effect) => (verdict === 'unclear' ? -1 : Math.abs(Math.log(ratio || 1)));
  effects.sort((a, b) => weigh(b) - weigh(a));
  return { kind: 'cost', subject: pairs[0]![1].asked!.subject, metric: judging.metric.name, effects };
}

/** Counts are exact, so they show a cost that is lost in the noise of latency. */
function onWorkItems(pair: Pair): Statement[] {
  const [from, to] = pair.map((variant) =>
    median(cleanRunsOf(variant).map(({ server, summary }) => server?.workItems && server.workItems / summary.requests)),
  );
  return from && to ? [{ kind: 'work-items', against: pair[0].name, name: pair[1].name, from, to }] : [];
}

const saysBudget = (answer: Statement) =>
  answer.kind === 'no-remedy' || (answer.kind === 'remedy' && answer.effect.verdict === 'better');

/** None if the question asks nothing, or the variants that it needs have no figure. */
export function onQuestion(standings: Standings, judging: Judging): Statement[] {
  const judged = judging.variants.filter(isJudged);
  const pairs = judged
    .map((variant) => [variant.asked && findRival(variant, judging.variants), variant])
    .filter((pair): pair is Pair => pair.every((one) => one && isJudged(one) && readPrimary(one) !== null));
  if (pairs.length === 0) return [];

  const isCost = ([, variant]: Pair) => variant.asked!.kind === 'cost';
  const questions = groupBy(pairs, (pair) => (isCost(pair) ? pair[1].asked!.subject : pair));
  const answers = questions.map((alike) => (isCost(alike[0]!) ? onCost(alike, judging) : onRemedy(alike[0]!, judging)));
  const compared = [...new Set(pairs.flat())];
  const allMiss = judged.every(({ budget }) => budget === 'missed');
  const noneHolds: Statement[] = allMiss ? [{ kind: 'all-miss' }] : noneHoldsUp(judged);
  // "Enough" and "not enough" have said how a variant stands.
  const untold = questions.filter((_, index) => !saysBudget(answers[index]!)).flat();
  const missing = noneHolds.length > 0 ? [] : untold.map(([, variant]) => variant).filter((one) => !holdsUp(one));
  const [instead] = compared.some(holdsUp) ? [] : inOrder(standings.leaders, judging).filter(holdsUp);
  return [
    ...answers,
    ...noneHolds,
    ...losses(judged),
    ...budgetOutcomes(missing),
    ...pairs.flatMap((pair) => objections(pair, judging)).slice(0, 1),
    ...ifRoom(instead ? [{ kind: 'holds-up', entry: entry(instead, judging) }] : []),
    ...(fewestRuns(compared) === 1 ? [{ kind: 'one-run' } as const] : []),
    ...ifRoom(pairs.filter(isCost).slice(-1).flatMap(onWorkItems)),
  ];
}
