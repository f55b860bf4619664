// All that a verdict can state. Each kind of statement is one sentence, which holds whatever stands before or after it.
import { counted, duration, list, named, number, percent, verb } from '../words.js';
import { answerSentences } from './answers.js';
import { budgetInWords } from './gate.js';
import { budgetVerb, entries, figure, gapIn, MOST_NAMES, names, valuesIn } from './phrases.js';
import type { Entry, Gap, Outcome } from './phrases.js';
import { moreWorkInWords } from './work.js';

const STANDINGS = { best: 'holds up best', 'least-bad': 'does least badly', ahead: 'leads' };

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

  ...answerSentences,
};

type Sentences = typeof sentences;

/** An extra is said only where there is room, so the answer has to be true without it. */
export type Statement = { isExtra?: true } & {
  [Kind in keyof Sentences]: { kind: Kind } & (Parameters<Sentences[Kind]> extends [infer Data] ? Data : unknown);
}[keyof Sentences];

export const ifRoom = (statements: readonly Statement[]): Statement[] =>
  statements.map((statement) => ({ ...statement, isExtra: true }));

export function verdictInWords(statements: readonly Statement[]): string {
  const said = statements.map((statement) => (sentences[statement.kind] as (data: Statement) => string)(statement));
  return [...new Set(said)].map((sentence) => `${sentence}.`).join(' ');
}
