import { stringify } from 'csv-stringify/sync';
import type { Report } from '../model/report.js';
import type { LatencyStats, Label, Run } from '../model/run.js';
import { withoutControls } from '../text/lines.js';
import { allRuns } from './common/runs.js';
import { figureNames } from './tables/runs.js';

type Row = Record<string, unknown>;

interface Sheet {
  /** Named as in report.json, and the same for every report. */
  columns: string[];
  rows: (report: Report) => Row[];
}

const words = (text: string) => text.split(/\s+/);
const latencyColumns = (of: string) => figureNames.map((name) => `${of}.${name}Ms`);
const countColumns = [
  ...words('requests succeeded failed successRate errorRate'),
  ...['succeeded', 'failed', 'all'].flatMap(latencyColumns),
];

function flatLatencies(kinds: Label['latencyMs'] & { engine?: LatencyStats | null }): Row {
  return Object.fromEntries(
    Object.entries(kinds).flatMap(([of, figures]) => figureNames.map((name) => [`${of}.${name}Ms`, figures?.[name]])),
  );
}

function runSheet(columns: string[], listRows: (run: Run) => Row[]): Sheet {
  return {
    columns: ['variant', 'repeat', ...columns],
    rows: (report) =>
      allRuns(report).flatMap(({ variant, run }) =>
        listRows(run).map((row) => ({ ...row, variant: variant.name, repeat: run.repeat })),
      ),
  };
}

const seriesColumns = words(`plannedPerSecond sentPerSecond succeededPerSecond failedPerSecond droppedPerSecond inFlight
  p50Ms p95Ms p99Ms maxMs connectMs users threads minThreads queue workItemsPerSecond cpuPercent memoryMb
  meanMs errorRate`);

function timelineRows({ timeline, server }: Run): Row[] {
  const series = Object.entries({ ...timeline, ...server?.timeline });
  return timeline.sentPerSecond.map((_, bucket) => ({
    ...Object.fromEntries(series.map(([name, values]) => [name, Array.isArray(values) ? values[bucket] : values])),
    atSeconds: bucket * timeline.bucketSeconds,
  }));
}

function seriesRows({ timeline }: Run, named: { values: (number | null)[] }[] = []): Row[] {
  return named.flatMap(({ values, ...series }) =>
    values.map((value, bucket) => ({ ...series, atSeconds: bucket * timeline.bucketSeconds, value })),
  );
}

const sheets: Record<string, Sheet> = {
  'variants.csv': {
    columns:
      words(`variant skipped budget runs requests failed dropped successRate activeSuccessPerSecond meanMs p50Ms p95Ms
      p99Ms peakThreads peakQueue cpuMsPerRequest lowPerSecond highPerSecond atLeast`),
    rows: ({ variants }) =>
      variants.map((each) => ({ ...each, runs: null, ...each.overview, ...each.capacity, variant: each.name })),
  },
  'comparisons.csv': {
    columns: words('variant baseline metric ratio intervalLow intervalHigh verdict note'),
    rows: ({ comparisons }) =>
      comparisons.map((row) => ({ ...row, intervalLow: row.interval?.[0], intervalHigh: row.interval?.[1] })),
  },
  'budgets.csv': {
    columns: words('variant budget outcome message'),
    rows: ({ variants }) =>
      variants.flatMap(({ name, budgetResults }) => budgetResults.map((result) => ({ ...result, variant: name }))),
  },
  'findings.csv': {
    columns: words('kind variant label headline against metric from to'),
    rows: ({ findings = [] }) => findings.map((finding) => ({ ...finding, ...finding.change })),
  },
  'variant-labels.csv': {
    columns: words('variant label kind requests failed errorRate meanMs p50Ms p95Ms p99Ms'),
    rows: ({ variants }) =>
      variants.flatMap(({ name, labels }) => labels.map((row) => ({ ...row, variant: name, label: row.name }))),
  },
  'calls.csv': {
    columns: words(
      'variant label kind statement perRequest msPerRequest medianMs repeats failedPerRequest function file line',
    ),
    rows: ({ variants }) =>
      variants.flatMap(({ name, calls = [] }) => calls.map((call) => ({ ...call, variant: name }))),
  },
  'capacity.csv': {
    columns: words(`variant repeat ratePerSecond outcome activeSuccessPerSecond p50Ms p95Ms p99Ms errorRate dropped
      cpuMsPerRequest`),
    rows: ({ variants }) =>
      variants.flatMap(({ name, capacity }) => capacity?.steps.map((step) => ({ ...step, variant: name })) ?? []),
  },
  'runs.csv': runSheet(
    [
      ...words('engine status problem startedAt'),
      ...countColumns,
      ...latencyColumns('engine'),
      ...words(`planned dropped interrupted durationSeconds successPerSecond activeSuccessPerSecond peakInFlight
        minThreads peakThreads peakQueue workItems peakCpuPercent cpuMsPerRequest peakMemoryMb`),
    ],
    ({ summary, server, ...run }) => [
      { ...run, ...summary, ...server, ...flatLatencies({ ...summary.latencyMs, engine: summary.engineDurationMs }) },
    ],
  ),
  'labels.csv': runSheet(['label', 'kind', ...countColumns], (run) =>
    run.labels.map((label) => ({ ...label, label: label.name, ...flatLatencies(label.latencyMs) })),
  ),
  'errors.csv': runSheet(
    words('cause count firstAtSeconds lastAtSeconds sentFromSeconds sentToSeconds'),
    (run) => run.errors,
  ),
  'label-errors.csv': runSheet(
    words('label cause count firstAtSeconds lastAtSeconds sentFromSeconds sentToSeconds'),
    (run) => run.labels.flatMap(({ name, errors = [] }) => errors.map((error) => ({ ...error, label: name }))),
  ),
  'culprits.csv': runSheet(words('function file line activity call share'), (run) => run.culprits ?? []),
  'checks.csv': runSheet(words('name passed failed'), (run) => run.checks),
  'bursts.csv': runSheet(words('atSeconds requests spreadSeconds peakInFlight'), (run) => run.bursts),
  'distribution.csv': runSheet(words('percentile latencyMs'), (run) => run.distribution),
  'timeline.csv': runSheet(['atSeconds', 'bucketSeconds', ...seriesColumns], timelineRows),
  'custom-metrics.csv': runSheet(words('name meaning atSeconds value'), (run) => seriesRows(run, run.timeline.custom)),
  'server.csv': runSheet(words('name role unit atSeconds value'), (run) => seriesRows(run, run.server?.series)),
  'jmeter-summary.csv': runSheet(
    words(`label samples average min max stdDev errorPercent throughputPerSecond receivedKbPerSecond sentKbPerSecond
      averageBytes`),
    (run) => run.jmeterSummary ?? [],
  ),
};

/** A spreadsheet may trim a cell before it looks for a formula, or split "a;=1+1" at the semicolon. */
function cellText(text: string): string {
  return withoutControls(text).replace(/(?<=^|;)(?=[\s"\p{Cf}]*[=+@＝＋＠－-])/gu, "'");
}

export const csvFileNames = Object.keys(sheets);

/** Every file of `csvFileNames`, unrounded. One with no rows has its header alone. */
export function renderCsv(report: Report): Record<string, string> {
  const options = { cast: { boolean: String, string: cellText } };
  const files = Object.entries(sheets).map(([name, { columns, rows }]) => {
    const records = rows(report).map((row) => columns.map((column) => row[column]));
    return [name, stringify([columns, ...records], options)];
  });
  return Object.fromEntries(files);
}
