// The sentences that answer a scenario's question: a remedy, a cost, a capacity or a sweep.
import { list, named, number, rate, verb } from '../words.js';
import { at, figure, gapIn, MOST_NAMES, names, over, value, valuesIn } from './phrases.js';
import type { Entry, Gap, Outcome, Swept } from './phrases.js';

export interface Bracket {
  name: string;
  lowPerSecond: number | null;
  highPerSecond: number | null;
  atLeast: boolean;
}

/** Of a variant, against the one that it changes. */
export interface Effect {
  name: string;
  verdict: 'better' | 'worse' | 'unclear' | 'contested';
  ratio: number | null;
  interval: number[] | null;
}

export interface Remedy {
  subject: string;
  effect: Effect;
  from: Entry;
  to: Entry;
  runs: number;
}

function bracket({ lowPerSecond: low, highPerSecond: high, atLeast }: Omit<Bracket, 'name'>): string {
  if (low === null) return high === null ? 'no rate that could be judged' : `less than ${rate(high)}`;
  return atLeast || high === null ? `at least ${rate(low)}` : `${number(low)} to ${rate(high)}`;
}

/** How far the figure moved up (1) or down (-1). Where that is unclear, the most that its interval allows. */
function amount({ verdict, ratio, interval }: Effect, way: 1 | -1): string {
  const toPercent = (each: number) => Number((100 * way * (each - 1)).toFixed(6));
  if (verdict === 'contested' || ratio === null || interval === null) return 'an unknown amount';
  if (verdict !== 'unclear' && toPercent(ratio) > 0) return `${number(Math.round(toPercent(ratio)))}%`;
  // One that is worse with the better figure has lost requests.
  if (verdict !== 'unclear') return verdict === 'worse' ? 'an unknown amount' : 'nothing';
  const most = Math.ceil(Math.max(...interval.map(toPercent)));
  return most > 0 ? `at most ${number(most)}%` : 'nothing';
}

/** "45% to mean latency in A and 70% in B". */
function amounts(effects: Effect[], way: 1 | -1, object: string): string {
  const parts = effects.map((effect, index) =>
    [amount(effect, way), index === 0 && object, effects.length > 1 && `in ${named(effect.name)}`]
      .filter(Boolean)
      .join(' '),
  );
  return list(parts, Infinity);
}

const bound = ({ from, effect }: Remedy) =>
  from.metric === 'throughput' ? `gains ${amount(effect, 1)}` : `saves ${amount(effect, -1)}`;

const REMEDIES = {
  enough: 'is enough',
  helps: 'helps',
  'not-enough': 'helps, but not enough',
  unclear: 'does not clearly help',
  worse: 'makes it worse',
  contested: 'cannot be judged',
};
const SEARCH_LIMITS = {
  generator: 'The load generator, or its machine, gave out first',
  steps: "The search ended before it found the server's limit",
};
const onOneSearch = (runs: number) => (runs === 1 ? ', on one search each' : '');

export const answerSentences = {
  remedy(s: Remedy & { reach: keyof typeof REMEDIES }) {
    const { verdict } = s.effect;
    const answer = `${s.subject} ${REMEDIES[verdict === 'better' ? s.reach : verdict]}`;
    const figures = `${s.from.metric} goes from ${value(s.from)} to ${value(s.to)}`;
    if (verdict !== 'unclear') return `${answer}: ${figures}`;
    return `${answer}, and ${bound(s)}${s.runs === 1 ? `: ${figures}` : ''}`;
  },
  'no-remedy'(s: Remedy) {
    const gain = s.effect.verdict === 'better' ? '' : `, and ${s.runs === 1 ? 'shows no clear gain' : bound(s)}`;
    return `${s.subject} is not enough: it misses the budget, with ${figure(s.to)} against ${value(s.from)} in ${named(s.from.name)}${gain}`;
  },
  'holds-up': (s: { entry: Entry }) => `${named(s.entry.name)} holds up, with ${figure(s.entry)}`,
  cost: (s: { subject: string; metric: string; effects: Effect[] }) =>
    s.metric === 'throughput'
      ? `${s.subject} takes ${amounts(s.effects, -1, 'off throughput')}`
      : `${s.subject} adds ${amounts(s.effects, 1, `to ${s.metric} latency`)}`,
  'work-items': (s: { against: string; name: string; from: number; to: number }) =>
    `A request takes ${s.from.toFixed(1)} work items in ${named(s.against)} and ${s.to.toFixed(1)} in ${named(s.name)}`,
  'all-miss': () => 'Every variant misses the budget',
  'one-run': () => 'The comparison rests on one run',

  capacities: (s: { brackets: Bracket[] }) =>
    list(
      s.brackets.map((each, index) => `${named(each.name)} ${index === 0 ? 'sustains ' : ''}${bracket(each)}`),
      MOST_NAMES,
    ),
  'level-capacities': (s: { brackets: Bracket[]; runs: number }) =>
    `Each variant sustains at least ${rate(Math.min(...s.brackets.map(({ lowPerSecond }) => lowPerSecond!)))}, ` +
    `and none is clearly ahead${onOneSearch(s.runs)}`,
  'rates-count': (s: { noun: string }) => `The rates count ${s.noun}, not requests`,
  'highest-capacity': (s: { name: string | undefined; runs: number }) =>
    `${s.name ? `${named(s.name)} is` : 'No variant is clearly'} ahead${onOneSearch(s.runs)}`,
  cpu(s: { subject: string; isRemedy: boolean; ratePerSecond: number; effect: Effect }) {
    const { verdict } = s.effect;
    const saves = verdict === 'better' || (s.isRemedy && verdict !== 'worse');
    const change = saves ? `saves ${amount(s.effect, -1)} of` : `adds ${amount(s.effect, 1)} to`;
    const doubt = s.isRemedy && verdict === 'unclear' ? `${REMEDIES.unclear}, and ` : '';
    return `${named(s.subject)} ${doubt}${change} a request's CPU at ${rate(s.ratePerSecond)}`;
  },
  'search-limit': (s: { by: keyof typeof SEARCH_LIMITS }) => SEARCH_LIMITS[s.by],
  'first-miss': (s: { name: string; ratePerSecond: number; budgets: string[] }) =>
    `At ${rate(s.ratePerSecond)} ${named(s.name)} ${s.budgets.length > 0 ? `missed ${list(s.budgets)}` : 'did not take the whole load'}`,

  trend: (s: { first: Entry; last: Entry; from: Swept; to: Swept; runs: number }) =>
    `${named(s.first.name)} goes from ${figure(s.first)} ${at(s.from)} to ${figure(s.last)} ${at(s.to)}${s.runs === 1 ? ' (one run each)' : ''}`,
  'budget-at': (s: { outcome: Outcome; where: Swept }) => `The budget is ${s.outcome} ${at(s.where)}`,
  'behind-at': (s: { names: string[]; where: Swept }) =>
    `${names(s.names)} ${verb(s.names.length, 'fall')} behind ${at(s.where)}`,
  'missed-at': (s: { names: string[]; where: Swept }) =>
    `${names(s.names)} ${verb(s.names.length, 'fall behind and miss', 'falls behind and misses')} the budget ${at(s.where)}`,
  'tie-at': (s: { where: Swept; runs: number }) => `There is no clear difference ${at(s.where)}, ${over(s.runs)}`,
  'contested-at': (s: { names: string[]; where: Swept }) => `${names(s.names)} cannot be ranked ${at(s.where)}`,
  'figures-at': (s: { entries: Entry[]; where: Swept; gap: Gap | null }) =>
    `The ${s.entries[0]!.metric} ${at(s.where)} is ${valuesIn(s.entries)}${s.gap?.interval ? ` (${gapIn(s.gap)})` : ''}`,
  'nothing-alike': (s: { setting: string }) =>
    `No two variants completed a run at the same value of ${s.setting}, so none can be compared`,
};
