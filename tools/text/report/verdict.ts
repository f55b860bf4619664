// All that a verdict can state. Each kind of statement is one sentence, which holds whatever stands before or after it.
import { counted, duration, list, named, number, percent, toldApart, verb } from '../words.js';
import { answerSentences } from './answers.js';
import { commitsInWords } from './bisect.js';
import { firstSentences } from './brief.js';
import { budgetInWords } from './gate.js';
import { entries, figure, gapIn, names, value, valuesIn } from './phrases.js';
import type { Entry, Gap, Outcome } from './phrases.js';
import { bytesInWords, queriesInWords } from './work.js';

/** What changed in a label. */
interface Change {
  label: string;
  metric: string;
  from: number;
  to: number;
  /** Null for a before and an after; `against` is null for the baseline. */
  sides: { name: string; against: string | null } | null;
  isSingleRun: boolean;
}

const nameEarlier = (against: string | null) => (against === null ? 'the baseline' : named(against));
const inLater = ({ sides }: Change) => (sides ? ` in ${named(sides.name)}` : '');
const upFrom = (from: string, { sides }: Change) =>
  `, up from ${from}${sides ? ` in ${nameEarlier(sides.against)}` : ''}`;
const onOneRun = (isSingleRun: boolean) => (isSingleRun ? ', on one run' : '');
const withoutStop = (text: string) => text.replace(/\.$/, '');

const STANDINGS = { best: 'holds up best', 'least-bad': 'does least badly', ahead: 'leads' };
const COURSES = {
  drift: 'got slower under a steady load',
  'tail-rise': 'were slow for a time',
  'failure-stretch': 'failed for a time',
};
const TROUBLES = {
  lossy: 'had failed or dropped requests',
  missed: 'missed the budget',
  unknown: 'cannot be judged',
  unfinished: 'did not finish',
};

const sentences = {
  /** A sentence of a finding or an objection. */
  quote: ({ text }: { text: string }) => withoutStop(text),
  'no-run': () => 'No run completed, so there is no verdict',
  unjudged: (s: { names: string[]; wereSkipped: boolean }) =>
    `${names(s.names)} ${s.wereSkipped ? 'did not run' : `${verb(s.names.length, 'have', 'has')} no complete run`}`,
  unfinished: (s: { name: string }) => `Not all runs of ${named(s.name)} completed`,
  tally: (s: { names: string[]; trouble: keyof typeof TROUBLES }) =>
    `${s.names.length > 1 ? `${s.names.length} variants` : names(s.names)} ${TROUBLES[s.trouble]}`,

  commits: commitsInWords,
  'other-commits': (s: { share: number; against: string }) =>
    `${s.share < 0.5 ? `That is only about ${percent(s.share)} of the change` : 'It is not the only change'} since ${named(s.against)}`,

  speed(s: Change) {
    const factor = Math.max(s.to / s.from, s.from / s.to);
    const size = `${Number.isFinite(factor) ? `${number(factor)} times ` : ''}${s.to > s.from ? 'slower' : 'faster'}`;
    const than = s.sides ? `${inLater(s)} than in ${nameEarlier(s.sides.against)}` : '';
    return `${named(s.label)} is ${size}${s.metric === 'p50' ? '' : ` at ${s.metric}`}${than}${onOneRun(s.isSingleRun)}`;
  },
  failing: (s: Change) =>
    `${named(s.label)} fails ${percent(s.to)} of its requests${inLater(s)}${upFrom(percent(s.from), s)}${onOneRun(s.isSingleRun)}`,
  gone: (s: Change) => `${named(s.label)} is gone${s.sides ? ` from ${named(s.sides.name)}` : ''}`,
  queries(s: Change) {
    const [from, to] = toldApart(number, s.from, s.to);
    return `${named(s.label)} makes ${queriesInWords(to)}${inLater(s)}${s.from > 0 ? upFrom(from, s) : ''}`;
  },
  reply: (s: Change) =>
    `${named(s.label)} replies with ${bytesInWords(s.to)}${inLater(s)}${upFrom(bytesInWords(s.from), s)}`,
  // After "up from 4.", a digit would read as a decimal.
  'more-labels': (s: { count: number; how: string }) =>
    `Another ${s.count === 1 ? 'label is' : `${number(s.count)} labels are`} ${s.how} too`,
  memory: (s: { name: string }) => `The memory of ${named(s.name)} keeps growing`,
  leak: (s: { names: string[] }) => `${names(s.names)} ${verb(s.names.length, 'leak')} connections`,
  course: (s: { name: string; label: string | null; course: keyof typeof COURSES }) =>
    `In ${named(s.name)}, requests${s.label === null ? '' : ` of ${named(s.label)}`} ${COURSES[s.course]}`,
  'whole-changed': (s: { name: string; against: string | null; metric: string; gap: Gap }) =>
    `In ${named(s.name)} against ${nameEarlier(s.against)}, the ${s.metric} of all requests is ${gapIn(s.gap)}`,
  'before-after': (s: {
    entry: Entry;
    before: Entry;
    against: string | null;
    hasPassed: boolean;
    isSingleRun: boolean;
  }) =>
    `${s.hasPassed ? 'No slowdown was found:' : 'Over all requests,'} ${s.entry.metric} is ${value(s.entry)}, ` +
    `against ${value(s.before)} in ${nameEarlier(s.against)}${onOneRun(s.isSingleRun)}`,
  totals: (s: { entries: Entry[] }) => `Over all requests, ${s.entries[0]!.metric} is ${valuesIn(s.entries)}`,

  alone(s: { entry: Entry; requests: number; runs: number; failures: string; isLossy: boolean; meetsBudget: boolean }) {
    const scope = `${counted(s.requests, 'request')}${s.runs > 1 ? ` in ${s.runs} runs` : ''}`;
    const figures = s.isLossy
      ? `${s.failures} in ${scope}, and ${figure(s.entry)} for the rest`
      : `${figure(s.entry)} and ${s.failures}, over ${scope}`;
    return `${named(s.entry.name)} ${s.meetsBudget ? 'meets the budget, with' : 'had'} ${figures}`;
  },
  'all-failed': (s: { names: string[]; errors: string[] }) =>
    `${names(s.names)} failed every request, most often with ${list([...new Set(s.errors)].map((error) => `"${error}"`))}`,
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
  behind: (s: { entry: Entry; gap: Gap | null; missesBudget: boolean }) =>
    `${named(s.entry.name)} falls behind${s.missesBudget ? ' and misses the budget' : ''}, with ${figure(s.entry)}${s.gap ? ` (${gapIn(s.gap)})` : ''}`,
  'also-behind': (s: { names: string[] }) => `${names(s.names)} ${verb(s.names.length, 'fall')} behind too`,
  budget: (s: { names: string[]; outcome: 'met' | 'missed' }) =>
    `${names(s.names)} ${s.outcome === 'met' ? verb(s.names.length, 'meet') : verb(s.names.length, 'miss', 'misses')} the budget`,
  'budget-reason'(s: { name: string; budgets: string[]; outcome: Outcome; message: string }) {
    const reason = withoutStop(firstSentences(s.message, 24));
    const stands = s.outcome === 'missed' ? 'misses' : 'cannot be judged on';
    return `${named(s.name)} ${stands} ${list(s.budgets.map(budgetInWords))}${reason && `: ${reason}`}`;
  },
  loss: (s: { name: string; loss: string }) => `${named(s.name)} ${s.loss}`,
  losses: (s: { names: string[] }) => `${names(s.names)} ${TROUBLES.lossy}`,

  ...answerSentences,
};

type Sentences = typeof sentences;

interface Marks {
  /** It is said only where there is room, so the answer has to be true without it. */
  isExtra?: true;
  /** The one that it tells. */
  finding?: object;
}

export type Statement = Marks &
  {
    [Kind in keyof Sentences]: { kind: Kind } & (Parameters<Sentences[Kind]> extends [infer Data] ? Data : unknown);
  }[keyof Sentences];

export const ifRoom = (statements: readonly Statement[]): Statement[] =>
  statements.map((statement) => ({ ...statement, isExtra: true }));

export function statementsInWords(statements: readonly Statement[]): string {
  const said = statements.map((statement) => (sentences[statement.kind] as (data: Statement) => string)(statement));
  return [...new Set(said)].map((sentence) => `${sentence}.`).join(' ');
}
