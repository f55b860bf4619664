// The answer to a scenario's question, for the variants that say what it asks of them.
import { cleanRunsOf } from '../../../model/metrics.js';
import type { Variant } from '../../../model/report.js';
import type { Run } from '../../../model/run.js';
import type { Statement } from '../../../text/report/verdict.js';
import { groupBy, known, median } from '../../numbers.js';
import { beats, readPrimary, holdsUp, isJudged, type Judging, type Standings } from '../ranking.js';
import { budgetOutcomes, entries, entry, fewestRuns, losses, listNames, objections } from './facts.js';
import { noneHoldsUp, onLeaders, unfinished } from './standings.js';

function judgeEffect(variant: Variant, first: Variant, judging: Judging) {
  if (objections([first, variant], judging).length > 0) return 'contested';
  if (!beats(judging, variant, first)) return beats(judging, first, variant) ? 'worse' : 'unclear';
  if (!holdsUp(variant)) return 'not-enough';
  return variant.budget === 'met' && !holdsUp(first) ? 'enough' : 'helps';
}

function onRemedy(variant: Variant, first: Variant, judging: Judging): Statement[] {
  const [from, to, answer] = [
    entry(first, judging),
    entry(variant, judging),
    judgeEffect(variant, first, judging),
  ] as const;
  return [
    { kind: 'remedy', subject: variant.asked!.subject, answer, from, to },
    ...(answer === 'contested' ? objections([first, variant], judging) : losses([variant])),
    ...unfinished([variant]),
  ];
}

/** What the server spent on a request, where all of them recorded it. */
function onSpending(variants: readonly Variant[]): Statement[] {
  const typical = (figure: (run: Run) => number | null | undefined) =>
    known(variants.map((variant) => median(cleanRunsOf(variant).map(figure))));
  const ms = typical(({ server }) => server?.cpuMsPerRequest);
  const counts = typical(({ server, summary }) => server?.workItems && server.workItems / summary.requests);
  const names = listNames(variants);
  return [
    ...(ms.length === names.length ? [{ kind: 'cpu', names, ms } as const] : []),
    ...(counts.length === names.length ? [{ kind: 'work-items', names, counts } as const] : []),
  ];
}

function onCost(variants: readonly Variant[], first: Variant, judging: Judging): Statement[] {
  const all = [first, ...variants];
  const why = variants.flatMap((variant) => objections([first, variant], judging)).slice(0, 1);
  const cost: Statement = {
    kind: 'cost',
    subject: variants[0]!.asked!.subject,
    costly: listNames(variants.filter((variant) => beats(judging, first, variant))),
    isContested: why.length > 0,
    measure: judging.metric.higherIsBetter ? 'throughput' : 'latency',
    entries: entries(all, judging),
  };
  return [cost, ...losses(all), ...onSpending(all), ...why];
}

/** None if the question asks nothing, or the variants that it needs have no figure. */
export function onQuestion(standings: Standings, judging: Judging): Statement[] {
  const [first, ...rest] = judging.variants as [Variant, ...Variant[]];
  const judged = rest.filter(isJudged);
  const asked = judged.filter((variant) => variant.asked && readPrimary(variant) !== null);
  if (asked.length === 0 || !isJudged(first) || readPrimary(first) === null) return [];
  const [remedies, costs] = ['remedy', 'cost'].map((kind) => asked.filter((variant) => variant.asked!.kind === kind));
  const winner = standings.winner && holdsUp(standings.winner) ? standings.winner : null;
  const others = judged.filter((variant) => !asked.includes(variant) && variant !== winner);
  return [
    ...remedies!.flatMap((variant) => onRemedy(variant, first, judging)),
    ...groupBy(costs!, (variant) => variant.asked!.subject).flatMap((alike) => onCost(alike, first, judging)),
    ...(fewestRuns([first, ...asked]) === 1 ? [{ kind: 'one-run' } as const] : []),
    ...noneHoldsUp([first, ...judged]),
    ...(winner ? onLeaders(standings, judging) : []),
    ...budgetOutcomes(remedies!.filter((variant) => variant !== winner)),
    ...groupBy(others, ({ budget }) => budget).map((alike): Statement => ({
      kind: 'others',
      entries: entries(alike, judging),
      outcome: alike[0]!.budget,
    })),
    ...(remedies!.length > 0 ? losses([first]) : []),
  ];
}
