// What a gate says.
import { named, percent } from '../words.js';

/** A check of the default gate has a name such as "no slowdown", which would read as part of the sentence. */
export const budgetInWords = (budget: string): string =>
  /^no [a-z ]+$/.test(budget) ? `the check "${budget}"` : budget;

export function resultInWords(result: { name: string; budget: string; outcome: string; message: string }): string {
  const { name, budget, outcome, message } = result;
  return `${name} ${outcome === 'missed' ? 'missed' : 'cannot be judged on'} ${budgetInWords(budget)}: ${message}`;
}

/** `ratio` is the worst that the intervals leave possible. Where more is better, it is below 1. */
export function marginInWords({
  metric,
  label,
  ratio,
}: {
  metric: string;
  label: string | null;
  ratio: number;
}): string {
  const isRate = metric === 'throughput' || metric === 'capacity';
  const loss = isRate ? 1 - ratio : ratio - 1;
  if (loss <= 0) return 'The intervals leave no room for a slowdown.';
  const figure = `${metric}${label === null ? '' : ` of ${named(label)}`}`;
  const isOfWork = ['bytes', 'cpu', 'memory'].includes(metric);
  return `It could have missed a ${isOfWork ? 'rise' : 'slowdown'} of up to ${percent(loss)}, in the ${figure}.`;
}

/** By what decided the number of runs. */
export const moreRunsAdvice = {
  'max-time': 'More rounds would narrow the intervals: run again with a higher --max-time.',
  repeat:
    'More runs would narrow the intervals: run again with a higher --repeat, or with no `repeat`, and loadlab goes on until it can decide.',
  baseline: "The noise that is left is the baseline's: record it again with a higher --repeat.",
  'baseline-files':
    'More runs would narrow the intervals: give several files as A=1.jtl A=2.jtl, and as --baseline a report.json that was made so.',
  files: 'More runs would narrow the intervals: give several files of each side, each as NAME=FILE under one name.',
};
