import type { Report } from '../../model/report.js';

/** A baseline gains no runs. Beyond three times as many, nearly all the noise that is left is its own. */
export const runsThatHelp = (ofBaseline: number): number => 3 * Math.max(1, ofBaseline);

export const isLimitedByBaseline = ({ baselineComparisons = [] }: Report): boolean =>
  baselineComparisons.length > 0 &&
  baselineComparisons.every(({ basis }) => basis && basis.runs[1] >= runsThatHelp(basis.runs[0]));

/** False only while more rounds could change how a variant stands against its budgets. */
export function isSettled(report: Report): boolean {
  const isOpen = report.variants.some(
    ({ budget, budgetResults }) => budget === 'unknown' && budgetResults.some(({ needsMoreRuns }) => needsMoreRuns),
  );
  return !isOpen || isLimitedByBaseline(report);
}
