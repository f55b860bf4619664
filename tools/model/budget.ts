import { InputError } from '../errors.js';
import type { Budget } from './report.js';
import { limits } from './limits.js';
import { isWorkMetric, latencyMetrics } from './metrics.js';
import { redactName } from '../text/masked-names.js';
import { redact } from '../text/redact.js';

const forms = `Valid forms:
  p95<500ms            also ${latencyMetrics.filter((name) => name !== 'p95').join(', ')}; in ms or s; with < or <=
  error-rate<1%        success-rate>99.9%
  dropped<1            recovery<10s
  throughput>100/s     capacity>500/s
  queries<10           bytes<50kB   both for each request; also cpu<5ms, and memory<512MB at its peak
  Login:p95<500ms      for one label; *:p95<500ms for each
  p95<+10%             against --baseline, or else the first variant; also error-rate<+1%, throughput>-10%, *:queries<=+0
In a shell, put the budget in quotes.`;

/** The label of a budget that each label has to meet. */
export const everyLabel = '*';

/** Stands for a budget among the results, when a script has failed its own run. */
export const scriptsOwnLimits = "the script's own limits";

interface Rule {
  isUpperLimit: boolean;
  unit: Budget['unit'];
  /** What each unit that may be written is worth in `unit`. */
  written: Record<string, number>;
  takesLabel: boolean;
  takesBaseline: boolean;
}

const latency: Rule = {
  isUpperLimit: true,
  unit: 'ms',
  written: { ms: 1, s: 1000 },
  takesLabel: true,
  takesBaseline: true,
};
const share: Rule = { ...latency, unit: '%', written: { '%': 1 } };
const rate: Rule = {
  isUpperLimit: false,
  unit: '/s',
  written: { '/s': 1, '': 1 },
  takesLabel: false,
  takesBaseline: true,
};
const rules = new Map<string, Rule>([
  ...latencyMetrics.map((name) => [name, latency] as const),
  ['error-rate', share],
  ['success-rate', { ...share, isUpperLimit: false }],
  ['dropped', { isUpperLimit: true, unit: 'count', written: { '': 1 }, takesLabel: false, takesBaseline: false }],
  ['recovery', { ...latency, unit: 's', written: { s: 1, ms: 0.001 }, takesBaseline: false }],
  ['throughput', rate],
  ['capacity', rate],
  ['queries', { ...latency, unit: 'count', written: { '': 1 } }],
  ['bytes', { ...latency, unit: 'B', written: { '': 1, B: 1, kB: 1e3, MB: 1e6 } }],
  ['cpu', { ...latency, takesLabel: false }],
  ['memory', { ...latency, unit: 'MB', written: { MB: 1, GB: 1024 }, takesLabel: false }],
]);

// The label takes all up to the last colon, so it can hold colons of its own.
const syntax = /^(?:(.+):)?\s*([a-z][\w.() -]*?)\s*([<>]=?)\s*([+-]?)\s*(\d+(?:\.\d+)?|\.\d+)\s*([a-z%/]*)$/is;

export function parseBudget(input: string): Budget {
  const text = input.trim();
  const refuse = (cause: string) => new InputError(`The budget "${redact(text)}" ${cause}. ${forms}`);
  const [, labelText, name, operator, sign, amount, unitText] = syntax.exec(text) ?? [];
  if (!name || !operator) {
    throw refuse(/\d,\d/.test(text) ? 'has a comma in its number: write 1500 or 1.5' : 'cannot be read');
  }
  // k6 writes p(95), and people write "error rate".
  const metric = name.toLowerCase().replace(/[()]/g, '').replace(/[ _]/, '-');
  const label = labelText?.trim() || null;
  const unit = unitText!.toLowerCase();
  const rule = rules.get(metric);
  if (!rule) throw refuse(`names "${name}", which is no figure that a budget can limit`);
  if (operator.startsWith('<') !== rule.isUpperLimit) {
    throw refuse(`points the wrong way: ${metric} takes ${rule.isUpperLimit ? '< or <=' : '> or >='}`);
  }
  if (label !== null && !rule.takesLabel) throw refuse(`has a label, but ${metric} is known only for the whole run`);
  if (label === everyLabel && metric === 'recovery') throw refuse('is for every label, but recovery needs one by name');

  const common = { text, metric, label, operator: operator as Budget['operator'] };
  if (sign) {
    if (!rule.takesBaseline) throw refuse(`has a sign, but ${metric} cannot be limited against a baseline`);
    if (unit === '%') return { ...common, limit: Number(sign + amount), unit: '%', relativeToBaseline: true };
    if (!isWorkMetric(metric)) throw refuse('has a sign, so it is a change from the baseline and must be in %');
  }
  // No more is no more, in any unit.
  const isNone = sign && !unit && Number(amount) === 0;
  const worth = isNone ? 1 : Object.entries(rule.written).find(([written]) => written.toLowerCase() === unit)?.[1];
  if (worth === undefined) {
    const units = Object.keys(rule.written).filter(Boolean).join(' or ');
    throw refuse(units ? `needs its limit in ${units}` : 'takes a plain count');
  }
  const limit = withoutFloatError(Number(sign! + amount) * worth);
  if (sign) return { ...common, limit, unit: rule.unit, relativeToBaseline: true };
  if (rule.unit === '%' && limit > 100) throw refuse('is above 100%');
  if ((operator === '<' && limit === 0) || (operator === '>' && rule.unit === '%' && limit === 100)) {
    throw refuse(`can never be met: write ${operator}= for ${operator}`);
  }
  return { ...common, limit, unit: rule.unit, relativeToBaseline: false };
}

/** So that 7 failures in 100 are 7%, and not a hair above it. */
function withoutFloatError(value: number): number {
  return Number(value.toFixed(9));
}

export function satisfies({ operator, limit }: Budget, measured: number): boolean {
  const value = withoutFloatError(measured);
  if (value === limit) return operator.endsWith('=');
  return value < limit === operator.startsWith('<');
}

/** Labels are masked in the report, so a budget's label must be too, or it would match none. */
export function redactBudget(budget: Budget, shownAs?: string): Budget {
  if (budget.label === null) return budget;
  const label = shownAs ?? redactName(budget.label);
  return { ...budget, label, text: label + budget.text.slice(budget.text.lastIndexOf(':')) };
}

/** Whether a budget is on this label, or with null on the whole run. */
export const covers = (budget: Budget, label: string | null): boolean =>
  budget.label === label || (label !== null && budget.label === everyLabel);

/**
 * The share of failures beyond which a latency budget is missed: a server that refuses its work is quick.
 * Where a budget on failures covers the same requests, that one decides.
 */
export function toleratedFailures(budgets: readonly Budget[], label: string | null): number {
  const limitsFailures = (budget: Budget) => budget.metric.endsWith('-rate') && !budget.relativeToBaseline;
  return budgets.some((budget) => limitsFailures(budget) && covers(budget, label)) ? 1 : limits.heavyLoss;
}
