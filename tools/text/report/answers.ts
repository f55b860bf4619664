// The sentences that answer a scenario's question: a remedy, a cost, a capacity or a sweep.
import { counted, duration, list, named, number, rate, verb } from '../words.js';
import { at, budgetVerb, entries, figure, gapIn, MOST_NAMES, names, over, value, valuesIn } from './phrases.js';
import type { Entry, Gap, Outcome, Swept } from './phrases.js';

export interface Bracket {
  name: string;
  lowPerSecond: number | null;
  highPerSecond: number | null;
  atLeast: boolean;
}

function bracket({ lowPerSecond: low, highPerSecond: high, atLeast }: Bracket): string {
  if (low === null) return high === null ? 'no rate that could be judged' : `less than ${rate(high)}`;
  return atLeast || high === null ? `at least ${rate(low)}` : `${number(low)} to ${rate(high)}`;
}

const REMEDIES = {
  enough: 'is enough',
  helps: 'helps',
  'not-enough': 'helps, but not enough',
  unclear: 'does not clearly help',
  worse: 'makes it worse',
  contested: 'cannot be judged',
};
const SEARCH_LIMITS = {
  generator: 'The load generator, or its machine, gave out before the server',
  steps: "The search ended before it found the server's limit",
};

export const answerSentences = {
  remedy: (s: { subject: string; answer: keyof typeof REMEDIES; from: Entry; to: Entry }) =>
    `${s.subject} ${REMEDIES[s.answer]}: ${s.from.metric} goes from ${value(s.from)} to ${value(s.to)}`,
  cost(s: { subject: string; costly: string[]; isContested: boolean; measure: string; entries: Entry[] }) {
    const where = s.costly.length < s.entries.length - 1 ? ` in ${names(s.costly)}` : '';
    const otherwise = `has ${s.isContested ? 'an unknown' : 'no clear'} cost in ${s.measure}`;
    return `${s.subject} ${s.costly.length > 0 ? `has a clear cost${where}` : otherwise}: ${s.entries[0]!.metric} is ${valuesIn(s.entries)}`;
  },
  cpu: (s: { names: string[]; ms: number[] }) =>
    `A request takes ${list(
      s.ms.map((ms, index) => `${duration(ms)}${index === 0 ? ' of server CPU' : ''} in ${named(s.names[index]!)}`),
      MOST_NAMES,
    )}`,
  'work-items': (s: { names: string[]; counts: number[] }) =>
    `The thread pool runs ${list(
      s.counts.map(
        (count, index) =>
          `${index === 0 ? `${counted(count, 'work item')} a request` : number(count)} in ${named(s.names[index]!)}`,
      ),
      MOST_NAMES,
    )}`,
  'one-run': () => 'The comparison rests on one run of each',
  others: (s: { entries: Entry[]; outcome: Outcome | null }) =>
    `${entries(s.entries)} ${budgetVerb(s.outcome, s.entries.length)}`,

  capacities: (s: { brackets: Bracket[] }) =>
    list(
      s.brackets.map((each, index) => `${named(each.name)} ${index === 0 ? 'sustains ' : ''}${bracket(each)}`),
      MOST_NAMES,
    ),
  'rates-count': (s: { noun: string }) => `The rates count ${s.noun}, not requests`,
  'highest-capacity': (s: { name: string | undefined; runs: number }) =>
    `${s.name ? `${named(s.name)} has` : 'No variant is shown to have'} the highest capacity${s.runs === 1 ? ', on one search each' : ''}`,
  'search-limit': (s: { by: keyof typeof SEARCH_LIMITS }) => SEARCH_LIMITS[s.by],
  'first-miss': (s: { name: string; ratePerSecond: number; budgets: string[]; cause: string | undefined }) =>
    `At ${rate(s.ratePerSecond)} ${named(s.name)} ${s.budgets.length > 0 ? `missed ${list(s.budgets)}` : 'did not take the whole load'}, ` +
    (s.cause ? `with ${s.cause}` : 'for a cause that the figures do not show'),
  'first-misses': (s: { names: string[]; cause: string }) =>
    `The first rate that was missed shows ${s.cause} in ${names(s.names)}`,

  trend: (s: { first: Entry; last: Entry; from: Swept; to: Swept; runs: number }) =>
    `${named(s.first.name)} goes from ${figure(s.first)} ${at(s.from)} to ${figure(s.last)} ${at(s.to)}${s.runs === 1 ? ' (one run each)' : ''}`,
  'budget-at': (s: { outcome: Outcome; where: Swept }) => `The budget is ${s.outcome} ${at(s.where)}`,
  'cause-at': (s: { cause: string; where: Swept }) => `The server shows ${s.cause} ${at(s.where)}`,
  'behind-at': (s: { names: string[]; where: Swept }) =>
    `${names(s.names)} ${verb(s.names.length, 'fall')} behind ${at(s.where)}`,
  'tie-at': (s: { names: string[]; where: Swept; runs: number }) =>
    `${names(s.names)} show no clear difference ${at(s.where)}, ${over(s.runs)}`,
  'contested-at': (s: { names: string[]; where: Swept }) => `${names(s.names)} cannot be ranked ${at(s.where)}`,
  'figures-at': (s: { entries: Entry[]; where: Swept; gap: Gap | null }) =>
    `The ${s.entries[0]!.metric} ${at(s.where)} is ${valuesIn(s.entries)}${s.gap ? ` (${gapIn(s.gap)})` : ''}`,
  'nothing-alike': (s: { setting: string }) =>
    `No two variants completed a run at the same value of ${s.setting}, so none can be compared`,
};
