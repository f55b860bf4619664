import type { Capacity, Comparison, Overview, Report, Variant } from '../../model/report.js';
import { formatPercent, formatRatio } from '../../text/format.js';
import { counted, number } from '../../text/words.js';
import { isSearch } from '../common/runs.js';
import { capacityCpuColumns } from './capacity-cpu.js';
import { buildTable, countColumns, faultColumn, figureColumn, type Cell, type Column, type Table } from './table.js';

const comparisonTones = { better: 'good', worse: 'bad', unclear: undefined, 'single-run': undefined } as const;
const outcomeTones = { met: 'good', missed: 'bad', unknown: undefined } as const;

export function outcomeCell(outcome: keyof typeof outcomeTones): Cell {
  return { text: outcome, tone: outcomeTones[outcome] };
}

export function comparisonVerdictCell({ verdict }: Comparison): Cell {
  return { text: verdict === 'single-run' ? 'one run' : verdict, tone: comparisonTones[verdict] };
}

export function intervalText({ interval }: Comparison): string | null {
  return interval && interval.map(formatRatio).join(' to ');
}

export function capacityText({ lowPerSecond, highPerSecond, atLeast }: Capacity): string {
  if (lowPerSecond === null) return highPerSecond === null ? 'unknown' : `under ${number(highPerSecond)}`;
  if (atLeast || highPerSecond === null) return `at least ${number(lowPerSecond)}`;
  return `${number(lowPerSecond)} to ${number(highPerSecond)}`;
}

function statusNote({ skipped, runs }: Variant): string | undefined {
  if (skipped !== null) return 'skipped';
  const notes = (['failed', 'partial'] as const).flatMap((status) => {
    const count = runs.filter((run) => run.status === status).length;
    if (count === 0) return [];
    return count === runs.length ? status : `${count} of ${runs.length} runs ${status}`;
  });
  return notes.join(', ') || undefined;
}

/** "46× lower" is grasped at once, and "0.0217×" is not. */
export function ratioInWords(ratio: number): string {
  if (ratio === 0 || ratio === 1) return formatRatio(ratio);
  const factor = Math.max(ratio, 1 / ratio);
  const size = factor < 2 ? formatPercent(Math.abs(ratio - 1) * 100, 0) : formatRatio(factor);
  return `${size} ${ratio < 1 ? 'lower' : 'higher'}`;
}

function ratioCell(report: Report, { name }: Variant): Cell | null {
  const comparison = report.comparisons.find(({ variant }) => variant === name);
  if (!comparison) {
    return report.comparisons.some(({ baseline }) => baseline === name) ? { text: 'baseline', tone: 'quiet' } : null;
  }
  const { text: verdict, tone } = comparisonVerdictCell(comparison);
  if (comparison.ratio === null) return { text: verdict, tone };
  return { text: ratioInWords(comparison.ratio), value: comparison.ratio, note: verdict, tone };
}

function deciding(column: Column<Variant>): Column<Variant> {
  const bold = (cell: Cell | null): Cell | null => cell && { ...cell, tone: 'deciding' };
  return { ...column, cell: (variant) => bold(column.cell(variant)) };
}

/** The table that answers the question. */
export function variantsTable(report: Report, { withRatios = true } = {}): Table {
  const { name: metric, unit } = report.primaryMetric;
  const searched = isSearch(report);
  const primaryHasColumn = searched || ['p50', 'p95', 'p99'].includes(metric);
  const overview = (key: keyof Omit<Overview, 'primaryByRun'>) => (variant: Variant) => variant.overview?.[key];
  const columns: Column<Variant>[] = [
    { title: 'Variant', isText: true, cell: (variant) => ({ text: variant.name, variant, note: statusNote(variant) }) },
    {
      title: 'Capacity',
      unit: 'req/s',
      cell: ({ capacity }) => (capacity ? { text: capacityText(capacity), value: capacity.lowPerSecond ?? 0 } : null),
    },
    ...capacityCpuColumns(report),
    ...countColumns<Variant>((variant) => variant.overview),
    faultColumn('Dropped', overview('dropped')),
    figureColumn('Succeeded', 'req/s', searched ? () => null : overview('activeSuccessPerSecond')),
    figureColumn('p50', 'ms', overview('p50Ms')),
    figureColumn('p95', 'ms', overview('p95Ms')),
    figureColumn('p99', 'ms', overview('p99Ms')),
    figureColumn(metric, unit, primaryHasColumn ? () => null : overview('primary')),
    { title: `${metric} vs baseline`, cell: (variant) => (withRatios ? ratioCell(report, variant) : null) },
    figureColumn('Peak threads', '', overview('peakThreads')),
    figureColumn('Peak queue', '', overview('peakQueue')),
    { title: 'Budget', isOutcome: true, cell: ({ budget }) => budget && outcomeCell(budget) },
  ];
  return buildTable(
    report.variants,
    columns.map((column) => (column.title.toLowerCase() === metric ? deciding(column) : column)),
  );
}

/** What a reader must know to read the variants table. */
export function variantsTableNote(report: Report): string {
  const mostRuns = Math.max(...report.variants.map(({ overview }) => overview?.runs ?? 0));
  const judged = report.variants.flatMap(({ budgetResults }) => budgetResults.map(({ budget }) => budget));
  const budgets = [...new Set([...report.budgets.map(({ text }) => text), ...judged])];
  return [
    'Latencies are of successful requests.',
    mostRuns > 1 &&
      `Over ${counted(mostRuns, 'run')}, counts are totals, peaks the highest, ratios of geometric means, and the rest medians.`,
    isSearch(report) && 'Figures are from the highest rate that met the budget, or the lowest if none did.',
    budgets.length > 0 && `Budget: ${budgets.join(', ')}.`,
  ]
    .filter(Boolean)
    .join(' ');
}
