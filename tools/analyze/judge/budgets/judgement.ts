import { isLatencyMetric } from '../../../model/metrics.js';
import type { Budget, BudgetResult, Variant } from '../../../model/report.js';
import { duration, number, percent, rate } from '../../../text/words.js';

export type Outcome = BudgetResult['outcome'];
export type Judgement = Omit<BudgetResult, 'budget'>;
export type Judged = Pick<Variant, 'name' | 'runs' | 'capacity'>;

/** What relative budgets hold a variant to. */
export interface Reference {
  variant: Judged;
  /** As a sentence names it. */
  title: string;
  /** Those that it was judged by. */
  budgets: readonly Budget[];
}

export const met = (message: string): Judgement => ({ outcome: 'met', message });
export const unknown = (message: string): Judgement => ({ outcome: 'unknown', message });
export const missed = (message: string): Judgement => ({ outcome: 'missed', message });

export function worstOutcome(outcomes: readonly Outcome[]): Outcome {
  return outcomes.includes('missed') ? 'missed' : outcomes.includes('unknown') ? 'unknown' : 'met';
}

export const isShare = ({ metric }: Budget) => metric.endsWith('-rate');

export function inWords(budget: Budget, value: number): string {
  const { metric } = budget;
  if (isLatencyMetric(metric)) return duration(value);
  if (isShare(budget)) return percent(value / 100);
  if (metric === 'recovery') return `${number(value)} s`;
  return metric === 'dropped' ? number(value) : rate(value);
}
