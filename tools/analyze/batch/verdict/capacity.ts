import { countedInstead } from '../../../model/journeys.js';
import type { Capacity, Report, Variant } from '../../../model/report.js';
import { causeInWords } from '../../explain/causes/diagnose.js';
import { groupBy, known } from '../../numbers.js';
import { duration, list, named, number, rate } from '../../../text/words.js';
import { fewestRunsOf, namesOf, unjudgedClause } from './phrases.js';
import { isJudged, type Judging, standingsOf } from '../../judge/ranking.js';

const mostBrackets = 4;

function bracketInWords({ lowPerSecond: low, highPerSecond: high, atLeast }: Capacity): string {
  if (low === null) return high === null ? 'no rate that could be judged' : `less than ${rate(high)}`;
  return atLeast || high === null ? `at least ${rate(low)}` : `${number(low)} to ${rate(high)}`;
}

/** Where capacity settles nothing, the server's cost of a request still says something. */
function costClause(variants: readonly Variant[]): string {
  const costs = known(variants.map((variant) => variant.capacity!.cpuMsPerRequest));
  if (costs.length < variants.length || costs.length > mostBrackets) return '';
  return `, at ${list(costs.map(duration), mostBrackets)} of server CPU a request`;
}

/** What the server showed at the first rate that was too much for it. */
function onFirstMisses(variants: readonly Variant[]): string[] {
  const missed = variants.filter(({ capacity }) => capacity!.firstMiss?.outcome === 'missed');
  const causeOf = ({ capacity }: Variant) => capacity!.firstMiss!.diagnoses.map(causeInWords)[0];
  if (variants.length === 1) {
    return missed.map((variant) => {
      const { ratePerSecond, budgets } = variant.capacity!.firstMiss!;
      const cause = causeOf(variant);
      const miss = budgets.length > 0 ? `missed ${list(budgets)}` : 'did not take the whole load';
      return `At ${rate(ratePerSecond)} it ${miss}, ${cause ? `with ${cause}` : 'for a cause that the figures do not show'}.`;
    });
  }
  const clauses = groupBy(missed.filter(causeOf), causeOf).map(
    (alike) => `${causeOf(alike[0]!)} in ${alike.length === variants.length ? 'each' : namesOf(alike)}`,
  );
  return clauses.length > 0 ? [`The first rate that was missed shows ${clauses.join('; ')}.`] : [];
}

export function capacityVerdict(variants: readonly Variant[], judging: Judging): Report['verdict'] {
  const judged = variants.filter((variant) => variant.capacity && isJudged(variant));
  const { winner } = standingsOf(judged, judging);
  const brackets = judged.map(
    ({ name, capacity }, index) => `${named(name)} ${index === 0 ? 'sustains ' : ''}${bracketInWords(capacity!)}`,
  );
  const basis = fewestRunsOf(judged) === 1 ? ', on one search each' : '';
  const limit = judged.some(({ capacity }) => capacity!.generatorLimited)
    ? 'load generator, or its machine, gave out before the server'
    : judged.some(({ capacity }) => capacity!.atLeast) && "search ended before it found the server's limit";
  const ranking = winner
    ? `${named(winner.name)} has the highest capacity${basis}.`
    : `No variant is shown to have the highest capacity: the ${limit || `search does not set one apart${basis}`}.`;
  const counted = countedInstead(variants);
  const sentences = [
    `${list(brackets, mostBrackets)}${costClause(judged)}${unjudgedClause(variants)}.`,
    counted && `These rates count ${counted}, not requests.`,
    judged.length > 1 ? ranking : limit && `The ${limit}.`,
    ...onFirstMisses(judged),
  ];
  return { text: sentences.filter(Boolean).join(' '), winner: winner?.name ?? null };
}
