// Tables with any number of rows a run. The page has room for only so many; CSV and JSON hold them all.
import type { Report } from '../../model/report.js';
import type { JmeterRow, Label, Run } from '../../model/run.js';
import { formatPercent } from '../../text/format.js';
import { counted, list, withDecimals } from '../../text/words.js';
import { allRuns } from '../common/runs.js';
import { shortenedAmong } from '../../text/names.js';
import { latencyColumns } from './runs.js';
import {
  buildTable,
  countColumns,
  elapsedColumn,
  faultColumn,
  figureColumn,
  runColumns,
  shareColumn,
  textColumn,
  type Column,
  type Table,
} from './table.js';

const MOST_ROWS = 200;
const FEWEST_ROWS_A_RUN = 3;
const MOST_CHARACTERS = 160;

/** The first column of a list holds a user's text, of any length. */
export function withShortNames(table: Table, column: number, mostCharacters = MOST_CHARACTERS): Table {
  const short = shortenedAmong(
    table.rows.map((row) => row[column]!.text),
    mostCharacters,
  );
  return {
    ...table,
    rows: table.rows.map((row) => row.with(column, { ...row[column]!, text: short(row[column]!.text) })),
  };
}

/** Where there is no room for all, each run keeps the items with the largest `weight`. */
function listTable<Item>(
  report: Report,
  listItems: (run: Run) => Item[],
  weight: (item: Item) => number,
  columns: Column<Item>[],
): Table {
  const lists = allRuns(report).map((variantRun) => ({ variantRun, items: listItems(variantRun.run) }));
  const total = lists.reduce((sum, { items }) => sum + items.length, 0);
  const rowsARun = total <= MOST_ROWS ? total : Math.max(FEWEST_ROWS_A_RUN, Math.floor(MOST_ROWS / lists.length));
  const rows = lists.flatMap(({ variantRun, items }) => {
    const heaviest = new Set(items.toSorted((a, b) => weight(b) - weight(a)).slice(0, rowsARun));
    return items.filter((item) => heaviest.has(item)).map((item) => ({ ...item, ...variantRun }));
  });
  const table = buildTable(rows, [...(lists.length > 1 ? runColumns(report) : []), ...columns]);
  const names = table.headings.findIndex(({ title }) => title === columns[0]!.title);
  const leftOut = `Each run's gravest rows are shown, and ${counted(total - rows.length, 'other row')} left out. --csv and --json have all.`;
  return { ...withShortNames(table, names), leftOut: total > rows.length ? leftOut : undefined };
}

/** Any failure outweighs any latency, and how rare a label is counts for nothing. */
const concern = (errorRate: number | null, latencyMs = 0) => (errorRate ? 1 + errorRate : latencyMs / (latencyMs + 1));

export function runLabelsTable(report: Report): Table {
  const cell = ({ name, kind }: Label) => ({
    text: name,
    note: kind === 'request' ? undefined : kind,
  });
  return listTable(
    report,
    (run: Run) => run.labels,
    (label) => concern(label.errorRate, label.latencyMs.succeeded?.p95),
    [
      { title: 'Label', isText: true, cell },
      ...countColumns<Label>((label) => label),
      ...latencyColumns<Label>((label) => label.latencyMs.succeeded),
    ],
  );
}

const hasSendTimes = (error: Run['errors'][number]) => error.sentFromSeconds !== undefined;

/** By time sent, as findings and the recovery have it. An earlier release kept only when they ended. */
const errorTimeColumns: Column<Run['errors'][number]>[] = [
  elapsedColumn('Sent from', (error) => error.sentFromSeconds),
  elapsedColumn('Sent until', (error) => error.sentToSeconds),
  elapsedColumn('First ended at', (error) => (hasSendTimes(error) ? null : error.firstAtSeconds)),
  elapsedColumn('Last ended at', (error) => (hasSendTimes(error) ? null : error.lastAtSeconds)),
];

export function errorsTable(report: Report): Table {
  return listTable(
    report,
    (run: Run) => run.errors,
    (error) => error.count,
    [
      textColumn('Cause', (error) => error.cause),
      textColumn('Labels', ({ labels }) => (labels?.length ? list(labels.map(shortenedAmong(labels, 60))) : null)),
      figureColumn('Requests', '', (error) => error.count),
      ...errorTimeColumns,
      textColumn('First reply', ({ firstReply }) => firstReply && (firstReply.body || '(empty)')),
    ],
  );
}

export function labelErrorsTable(report: Report): Table {
  const listErrors = ({ labels }: Run) =>
    labels.flatMap(({ name, requests, errors = [] }) =>
      errors.map((error) => ({ ...error, name, share: error.count / requests })),
    );
  return listTable(report, listErrors, (error) => error.share, [
    textColumn('Label', (error) => error.name),
    textColumn('Cause', (error) => shortenedAmong([], MOST_CHARACTERS)(error.cause)),
    figureColumn('Requests', '', (error) => error.count),
    shareColumn('Of the label', (error) => error.share),
    ...errorTimeColumns,
  ]);
}

export function checksTable(report: Report): Table {
  return listTable(
    report,
    (run: Run) => run.checks,
    (check) => check.failed,
    [
      textColumn('Check', (check) => check.name),
      figureColumn('Passed', '', (check) => check.passed),
      faultColumn('Failed', (check) => check.failed),
    ],
  );
}

export function burstsTable(report: Report): Table {
  const listBursts = (run: Run) => run.bursts.map((burst) => ({ ...burst, planned: run.load?.burstSize }));
  return listTable(report, listBursts, (burst) => burst.spreadSeconds, [
    elapsedColumn('Burst at', (burst) => burst.atSeconds),
    figureColumn('Planned at once', '', (burst) => burst.planned),
    figureColumn('Sent', '', (burst) => burst.requests),
    figureColumn('Spread over', 's', (burst) => burst.spreadSeconds),
    figureColumn('Peak in flight', '', (burst) => burst.peakInFlight),
  ]);
}

/** Titled and rounded as JMeter's own listener has it. */
export function jmeterSummaryTable(report: Report): Table {
  const decimals = (count: number) => (value: number) => withDecimals(value, count);
  const percent = (value: number) => formatPercent(value, 2);
  const weight = (row: JmeterRow) => (row.label === 'TOTAL' ? 3 : concern(row.errorPercent / 100, row.average));
  return listTable(report, (run: Run) => run.jmeterSummary ?? [], weight, [
    textColumn('Label', (row) => row.label),
    figureColumn('# Samples', '', (row) => row.samples),
    figureColumn('Average', '', (row) => row.average),
    figureColumn('Min', '', (row) => row.min),
    figureColumn('Max', '', (row) => row.max),
    figureColumn('Std. Dev.', '', (row) => row.stdDev, decimals(2)),
    figureColumn('Error %', '', (row) => row.errorPercent, percent),
    figureColumn('Throughput', '', (row) => row.throughputPerSecond, jmeterRate),
    figureColumn('Received KB/sec', '', (row) => row.receivedKbPerSecond, decimals(2)),
    figureColumn('Sent KB/sec', '', (row) => row.sentKbPerSecond, decimals(2)),
    figureColumn('Avg. Bytes', '', (row) => row.averageBytes, decimals(1)),
  ]);
}

function jmeterRate(perSecond: number): string {
  if (perSecond >= 1) return `${perSecond.toFixed(1)}/sec`;
  return perSecond * 60 >= 1 ? `${(perSecond * 60).toFixed(1)}/min` : `${(perSecond * 3600).toFixed(1)}/hour`;
}
