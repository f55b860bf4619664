import type { Report } from '../../model/report.js';

/** False only while more rounds could change how a variant stands against its budgets. */
export function isSettled({ variants }: Report): boolean {
  return !variants.some(
    ({ budget, budgetResults }) => budget === 'unknown' && budgetResults.some(({ needsMoreRuns }) => needsMoreRuns),
  );
}
