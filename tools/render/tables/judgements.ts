import type { Comparison, Report } from '../../model/report.js';
import { countedInstead } from '../../model/journeys.js';
import { formatQuantity, formatRatio } from '../../text/format.js';
import { allRuns } from '../common/runs.js';
import { buildTable, faultColumn, figureColumn, shareColumn, textColumn, variantColumn, type Table } from './table.js';
import { comparisonVerdictCell, intervalText, outcomeCell } from './variants.js';

/** Between variants, and then with --baseline. */
export const allComparisons = ({ comparisons, baselineComparisons = [] }: Report): Comparison[] => [
  ...comparisons,
  ...baselineComparisons.map((comparison) => ({ ...comparison, baseline: 'the baseline' })),
];

export function comparisonsTable(report: Report): Table {
  const named = (name: string) => ({ text: name, variant: report.variants.find((variant) => variant.name === name) });
  return buildTable(allComparisons(report), [
    { title: 'Variant', isText: true, cell: ({ variant }) => named(variant) },
    { title: 'Against', isText: true, cell: ({ baseline }) => named(baseline) },
    textColumn('Metric', ({ metric }) => metric),
    figureColumn('Ratio', '', ({ ratio }) => ratio, formatRatio),
    { ...textColumn('95% interval', intervalText), isText: false },
    { title: 'Verdict', cell: comparisonVerdictCell },
    textColumn('Note', ({ note }) => note),
  ]);
}

export function budgetsTable(report: Report): Table {
  const rows = report.variants.flatMap((variant) => variant.budgetResults.map((result) => ({ variant, ...result })));
  return buildTable(rows, [
    variantColumn(),
    textColumn('Budget', ({ budget }) => budget),
    { title: 'Outcome', isText: true, isOutcome: true, cell: ({ outcome }) => outcomeCell(outcome) },
    textColumn('Measured', ({ message }) => message),
  ]);
}

/** Each repeat's primary metric, in figures and as dots on one scale. */
export function spreadTable(report: Report): Table {
  const { name, unit } = report.primaryMetric;
  const rows = report.variants.map((variant) => ({ variant, values: variant.overview?.primaryByRun ?? [] }));
  const largest = Math.max(...rows.flatMap(({ values }) => values.map((value) => value ?? 0)));
  const repeats = [...new Set(allRuns(report).map(({ run }) => run.repeat))].sort((a, b) => a - b);
  const repeatColumn = (repeat: number) =>
    figureColumn(`Run ${repeat}`, unit, ({ variant, values }: (typeof rows)[number]) =>
      values.find((_, index) => variant.runs[index]?.repeat === repeat),
    );
  return buildTable(rows, [
    variantColumn(),
    ...repeats.map(repeatColumn),
    {
      title: `${name} from 0 to ${formatQuantity(largest, unit)}`,
      isText: true,
      cell({ variant, values }) {
        const dots = values.filter((value) => value !== null).map((value) => value / largest);
        return largest > 0 && dots.length > 0 ? { text: '', variant, dots } : null;
      },
    },
  ]);
}

const stepOutcomes = {
  met: outcomeCell('met'),
  missed: outcomeCell('missed'),
  'generator-limited': { text: 'generator gave out' },
  failed: { text: 'run failed', tone: 'bad' },
} as const;

export function capacityStepsTable(report: Report): Table {
  const rows = report.variants.flatMap((variant) => variant.capacity?.steps.map((step) => ({ variant, step })) ?? []);
  const repeated = rows.some(({ step }) => step.repeat > 1);
  return buildTable(rows, [
    variantColumn(),
    figureColumn('Run', '', ({ step }) => (repeated ? step.repeat : null)),
    figureColumn('Offered', `${countedInstead(report.variants) ?? 'req'}/s`, ({ step }) => step.ratePerSecond),
    figureColumn('Succeeded', 'req/s', ({ step }) => step.activeSuccessPerSecond),
    shareColumn('Errors', ({ step }) => step.errorRate),
    faultColumn('Dropped', ({ step }) => step.dropped),
    figureColumn('p50', 'ms', ({ step }) => step.p50Ms),
    figureColumn('p95', 'ms', ({ step }) => step.p95Ms),
    figureColumn('p99', 'ms', ({ step }) => step.p99Ms),
    figureColumn('CPU', 'ms/req', ({ step }) => step.cpuMsPerRequest),
    { title: 'Budget', isOutcome: true, cell: ({ step }) => stepOutcomes[step.outcome] },
  ]);
}

export function settingsTable({ variants }: Report): Table {
  const names = [...new Set(variants.flatMap(({ settings }) => Object.keys(settings)))];
  const rows = names.length > 0 ? variants.map((variant) => ({ variant })) : [];
  const setting = (name: string) =>
    textColumn(name, ({ variant }: (typeof rows)[number]) => variant.settings[name]?.toString());
  return buildTable(rows, [variantColumn(), ...names.map(setting)]);
}
