import type { Comparison } from '../../../model/comparison.js';
import { isComparedLatency } from '../../../model/changes.js';
import type { Budget, BudgetResult, Variant } from '../../../model/report.js';
import { bytesInWords } from '../../../text/report/work.js';
import { duration, number, percent, rate } from '../../../text/words.js';

export type Outcome = BudgetResult['outcome'];
export type Judgement = Omit<BudgetResult, 'budget'>;
export type Judged = Pick<Variant, 'name' | 'runs' | 'capacity' | 'calls' | 'extraRun'>;

/** A variant, and what it is compared with. */
export interface Match {
  variant: Variant;
  earlier: Variant;
  comparison: Comparison;
  isBaseline: boolean;
  /** `earlier`, as a sentence names it. */
  title: string;
  /** Those that `earlier` was judged by. */
  budgets: readonly Budget[];
  /** Where rounds are added until all is decided: the most that there can be. */
  mostRounds: number | undefined;
}

export const met = (message: string): Judgement => ({ outcome: 'met', message });
export const unknown = (message: string): Judgement => ({ outcome: 'unknown', message });
export const undecided = (message: string): Judgement => ({ ...unknown(message), needsMoreRuns: true });
export const missed = (message: string): Judgement => ({ outcome: 'missed', message });

export function worstOutcome(outcomes: readonly Outcome[]): Outcome {
  return outcomes.includes('missed') ? 'missed' : outcomes.includes('unknown') ? 'unknown' : 'met';
}

export const isShare = ({ metric }: Pick<Budget, 'metric'>) => metric.endsWith('-rate');

export function inWords(budget: Pick<Budget, 'metric'>, value: number): string {
  const { metric } = budget;
  if (isComparedLatency(metric) || metric === 'cpu') return duration(value);
  if (metric === 'bytes') return bytesInWords(value);
  if (metric === 'memory') return `${number(value)} MB`;
  if (isShare(budget)) return percent(value / 100);
  if (metric === 'recovery') return `${number(value)} s`;
  return metric === 'dropped' || metric === 'queries' ? number(value) : rate(value);
}

const subjects: Record<string, string> = {
  queries: 'queries a request were',
  bytes: 'a reply was',
  cpu: 'CPU a request was',
  memory: 'peak memory was',
};

/** How a message on this figure begins, such as "p95 was". */
export const introduce = (metric: string): string => subjects[metric] ?? `${metric} was`;
