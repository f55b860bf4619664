// All that a verdict can state. Each kind of statement is one sentence, which holds whatever stands before or after it.
import { counted, duration, list, named, number, percent, rate, verb } from '../words.js';
import { budgetInWords } from './gate.js';
import { moreWorkInWords } from './work.js';

const MOST_NAMES = 4;

type Outcome = 'met' | 'missed' | 'unknown';

/** A variant's primary figure, with its unit; null if no request succeeded. */
export interface Entry {
  name: string;
  metric: string;
  figure: string | null;
}

/** `interval` is null with one run each. */
export interface Gap {
  ratio: number;
  interval: number[] | null;
}

export interface Bracket {
  name: string;
  lowPerSecond: number | null;
  highPerSecond: number | null;
  atLeast: boolean;
}

/** Values of the swept setting. */
export interface Swept {
  setting: string;
  values: string[];
}

const NO_FIGURE = 'no successful request';
const names = (all: string[]) => list(all.map(named), MOST_NAMES);
const value = ({ figure }: Entry) => figure ?? NO_FIGURE;
const figure = (entry: Entry) => (entry.figure === null ? NO_FIGURE : `${entry.metric} ${entry.figure}`);
const entries = (all: Entry[]) =>
  list(
    all.map((entry, index) => `${named(entry.name)} (${(index === 0 ? figure : value)(entry)})`),
    MOST_NAMES,
  );
const valuesIn = (all: Entry[]) =>
  list(
    all.map((entry) => `${value(entry)} in ${named(entry.name)}`),
    Infinity,
  );
const at = ({ setting, values }: Swept) => `at ${setting} = ${list([...new Set(values)], 5)}`;
const over = (runs: number) => (runs === 1 ? 'on one run each' : `over ${runs} runs`);
const gapIn = ({ ratio, interval }: Gap) =>
  `${number(ratio)} times as high${interval ? `; 95% interval ${interval.map(number).join(' to ')}` : ', on one run'}`;

function bracket({ lowPerSecond: low, highPerSecond: high, atLeast }: Bracket): string {
  if (low === null) return high === null ? 'no rate that could be judged' : `less than ${rate(high)}`;
  return atLeast || high === null ? `at least ${rate(low)}` : `${number(low)} to ${rate(high)}`;
}

const BUDGET = {
  met: ['meet the budget', 'meets the budget'],
  missed: ['miss the budget', 'misses the budget'],
  unknown: ['cannot be judged against the budget', 'cannot be judged against the budget'],
  none: ['ran too', 'ran too'],
} as const;
const budgetVerb = (outcome: Outcome | null, count: number) => BUDGET[outcome ?? 'none'][Number(count === 1)]!;

const STANDINGS = { best: 'holds up best', 'least-bad': 'does least badly', ahead: 'leads' };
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

const sentences = {
  /** A sentence of a finding, an objection, a culprit or a run's problem. */
  quote: ({ text }: { text: string }) => text.replace(/\.$/, ''),
  'no-run': () => 'No run completed, so there is no verdict',
  unjudged: (s: { names: string[]; wereSkipped: boolean }) =>
    `${names(s.names)} ${s.wereSkipped ? 'did not run' : `${verb(s.names.length, 'have', 'has')} no complete run`}`,
  unfinished: (s: { name: string }) => `Not all runs of ${named(s.name)} completed`,

  answer: (s: { isYes: boolean }) => (s.isYes ? 'Yes' : 'No'),
  'labels-changed': (s: { count: number; of: number; how: string }) => `${s.count} of ${s.of} labels ${s.how}`,
  'slower-with-work'(s: {
    label: string;
    factor: number;
    /** Null for a before and an after; `against` is null for the baseline. */
    sides: { variant: string; against: string | null } | null;
    isSingleRun: boolean;
    work: { metric: string; from: number; to: number; calls: number | undefined };
    isCause: boolean;
  }) {
    const than = s.sides?.against ? named(s.sides.against) : 'the baseline';
    const sides = s.sides ? ` in ${named(s.sides.variant)} than in ${than}` : '';
    const slower = `${named(s.label)} is ${number(s.factor)} times slower${sides}${s.isSingleRun ? ', on one run' : ''}`;
    return `${slower}${s.isCause ? ':' : ', and'} it ${s.sides ? '' : 'now '}${moreWorkInWords(s.work)}`;
  },
  'whole-changed': (s: { name: string; against: string; metric: string; gap: Gap }) =>
    `In ${named(s.name)} against ${named(s.against)}, the ${s.metric} of all requests is ${gapIn(s.gap)}`,
  totals: (s: { entries: Entry[] }) => `Over all requests, ${s.entries[0]!.metric} is ${valuesIn(s.entries)}`,

  alone(s: {
    entry: Entry;
    requests: number;
    runs: number;
    failures: string;
    isLossy: boolean;
    budget: Outcome | null;
    missed: string[];
    /** The default check that is unknown, where the user's budgets are not. */
    open: string | undefined;
  }) {
    const scope = `${counted(s.requests, 'request')}${s.runs > 1 ? ` in ${s.runs} runs` : ''}`;
    const figures = s.isLossy
      ? `${s.failures} in ${scope}, and ${figure(s.entry)} for the rest`
      : `${figure(s.entry)} and ${s.failures}, over ${scope}`;
    const which = s.missed.length > 0 ? ` (${list(s.missed)})` : '';
    if (s.open) return `${named(s.entry.name)} cannot be judged on ${budgetInWords(s.open)}, with ${figures}`;
    return `${named(s.entry.name)} ${s.budget ? `${budgetVerb(s.budget, 1)}${which}, with` : 'had'} ${figures}`;
  },
  'all-failed': (s: { names: string[]; errors: string[] }) =>
    `${names(s.names)} failed every request, most often with ${list([...new Set(s.errors)].map((error) => `"${error}"`))}`,
  'commonest-error': (s: { error: string }) => `The commonest error was "${s.error}"`,
  'broken-labels': (s: { labels: { name: string; errorRate: number }[] }) =>
    `${list(s.labels.map(({ name, errorRate }) => `${percent(errorRate)} of ${named(name)}`))} failed`,
  'slowest-label': (s: { name: string; p95Ms: number }) =>
    `The slowest label is ${named(s.name)}, with p95 ${duration(s.p95Ms)}`,

  'none-holds-up': () => 'No variant holds up',
  leader: (s: { entry: Entry; standing: keyof typeof STANDINGS; meetsBudget: boolean }) =>
    `${named(s.entry.name)} ${STANDINGS[s.standing]}, with ${figure(s.entry)}${s.meetsBudget ? ', and meets the budget' : ''}`,
  tie: (s: { entries: Entry[]; runs: number; areAhead: boolean }) =>
    `${entries(s.entries)} ${s.areAhead ? 'lead, and ' : ''}${s.runs === 1 ? 'cannot be ranked on one run' : `show no clear difference over ${s.runs} runs`}`,
  contested: (s: { entries: Entry[] }) => `${entries(s.entries)} cannot be ranked`,
  behind: (s: { entry: Entry; gap: Gap | null }) =>
    `${named(s.entry.name)} falls behind, with ${figure(s.entry)}${s.gap ? ` (${gapIn(s.gap)})` : ''}`,
  'also-behind': (s: { entries: Entry[] }) =>
    `${s.entries.length > MOST_NAMES ? `${s.entries.length} other variants` : entries(s.entries)} ${verb(s.entries.length, 'fall')} behind too`,
  budget: (s: { names: string[]; outcome: Outcome }) => `${names(s.names)} ${budgetVerb(s.outcome, s.names.length)}`,
  'budget-reason': (s: { name: string; budget: string; outcome: Outcome; message: string }) =>
    `${named(s.name)} ${s.outcome === 'missed' ? 'misses' : 'cannot be judged on'} ${budgetInWords(s.budget)}: ${s.message.replace(/\.$/, '')}`,
  loss: (s: { name: string; loss: string }) => `${named(s.name)} ${s.loss}`,
  losses: (s: { names: string[] }) => `${names(s.names)} had failed or dropped requests`,
  cause: (s: { names: string[]; cause: string }) =>
    `${s.names.length > MOST_NAMES ? `${names(s.names.slice(0, 1))} and ${s.names.length - 1} others` : names(s.names)} ${verb(s.names.length, 'show')} ${s.cause}`,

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

type Sentences = typeof sentences;

export type Statement = {
  [Kind in keyof Sentences]: { kind: Kind } & (Parameters<Sentences[Kind]> extends [infer Data] ? Data : unknown);
}[keyof Sentences];

export function verdictInWords(statements: readonly Statement[]): string {
  const said = statements.map((statement) => (sentences[statement.kind] as (data: Statement) => string)(statement));
  return [...new Set(said)].map((sentence) => `${sentence}.`).join(' ');
}
