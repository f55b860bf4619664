import type { PageRun, PageVariant } from '../render/shared/page-data.js';
import { data, seriesNames } from './data.js';
import type { Line, Mark, Plot } from './plot.js';
import type { View } from './state.js';

interface Measure extends Partial<Pick<Line, 'color' | 'dash' | 'thin' | 'filled'>> {
  series: string;
  /** Beside the other measures of its panel. */
  label: string;
  /** As a chart of its own. */
  title: string;
}

interface Panel {
  title: string;
  unit: string;
  measures: Measure[];
}

function single(series: string, title: string, unit: string): Panel {
  return { title, unit, measures: [{ series, title, label: '' }] };
}

const p95: Measure = { series: 'p95Ms', label: 'p95', title: 'p95 latency' };
const reference = { color: 'muted', dash: 1, thin: true };

/** Latency stands right above the server's figures, which explain it. */
const panels: Panel[] = [
  {
    title: 'Requests',
    unit: 'req/s',
    measures: [
      { series: 'plannedPerSecond', label: 'planned', title: 'Planned', ...reference },
      { series: 'sentPerSecond', label: 'sent', title: 'Sent', color: 'ink', thin: true },
      { series: 'succeededPerSecond', label: 'succeeded', title: 'Succeeded' },
      { series: 'failedPerSecond', label: 'failed', title: 'Failed', color: 'bad', filled: true },
      { series: 'droppedPerSecond', label: 'dropped', title: 'Dropped', color: 'bad', dash: 2 },
    ],
  },
  {
    title: 'Latency',
    unit: 'ms',
    measures: [
      { series: 'p50Ms', label: 'p50', title: 'p50 latency', dash: 1, thin: true },
      p95,
      { series: 'p99Ms', label: 'p99', title: 'p99 latency', dash: 2, thin: true },
    ],
  },
  {
    title: 'Pool threads',
    unit: '',
    measures: [
      { series: 'threads', label: 'threads', title: 'Pool threads' },
      { series: 'minThreads', label: 'minimum', title: 'Minimum threads', ...reference },
    ],
  },
  single('queue', 'Pool queue', 'items'),
  single('cpuPercent', 'Server CPU', '%'),
  {
    title: 'Concurrency',
    unit: '',
    measures: [
      { series: 'inFlight', label: 'in flight', title: 'Requests in flight' },
      { series: 'users', label: 'users', title: 'Users', ...reference },
    ],
  },
  single('connectMs', 'Mean connect wait', 'ms'),
  single('workItemsPerSecond', 'Work items done', 'items/s'),
  single('memoryMb', 'Server memory', 'MB'),
  ...seriesNames
    .filter((name) => name.startsWith('custom:'))
    .map((name) => single(name, name.replace('custom:', ''), '')),
];

/** Overlaid, these come first, so that they fit on one screen. */
const leadingSeries = ['succeededPerSecond', 'failedPerSecond', 'p95Ms', 'threads', 'queue', 'cpuPercent'];

export interface ShownRun {
  variant: PageVariant;
  index: number;
  run: PageRun;
  hidden: boolean;
}

/** The chosen run of each variant that has one. */
export function chosenRuns({ repeat, hiddenVariants }: View): ShownRun[] {
  return data.variants.flatMap((variant, index) => {
    const run = variant.runs.find((each) => repeat === null || each.repeat === repeat);
    return run ? { variant, index, run, hidden: hiddenVariants.includes(index) } : [];
  });
}

export function runName({ variant, run }: ShownRun): string {
  return run.status === 'complete' ? variant.name : `${variant.name} (${run.status})`;
}

function timeline({ run, hidden }: ShownRun, series: string): Pick<Line, 'points' | 'bucketSeconds'> {
  const { bucketSeconds } = run;
  const values = hidden ? [] : (run.series[series] ?? []);
  return { bucketSeconds, points: values.map((y, bucket) => ({ x: (bucket + 0.5) * bucketSeconds, y })) };
}

function marksOf({ variant, run }: ShownRun): Mark[] {
  return run.diagnoses.map((diagnosis) => ({ ...diagnosis, color: variant.color }));
}

/** A chart of nothing but gaps says nothing, and nor does one of failures that never happened. */
function isWorthDrawing({ series, color }: Measure, runs: ShownRun[]): boolean {
  return runs.some(({ run }) => run.series[series]?.some((value) => (color === 'bad' ? value : value !== null)));
}

function overlaid({ series, title }: Measure, unit: string, runs: ShownRun[]): Plot {
  const lines = runs.map((shown) => {
    const { color, dash } = shown.variant;
    return { label: runName(shown), color, dash, variants: [shown.index], ...timeline(shown, series) };
  });
  const marked = series === p95.series ? runs.filter(({ hidden }) => !hidden) : [];
  const marks = marked.flatMap((shown) =>
    marksOf(shown).map((mark) => (runs.length > 1 ? { ...mark, subject: shown.variant.name } : mark)),
  );
  return { title, unit, x: 'time', lines, marks, limit: data.limits[series] };
}

export function headlinePlot(view: View): Plot {
  return overlaid({ ...p95, title: 'p95 latency of successful requests' }, 'ms', chosenRuns(view));
}

/** One chart a measure, with a line for each variant. */
export function overlaidPlots(runs: ShownRun[]): Plot[] {
  const drawn = panels.flatMap(({ unit, measures }) =>
    measures.filter((measure) => isWorthDrawing(measure, runs)).map((measure) => ({ measure, unit })),
  );
  const rank = ({ measure }: (typeof drawn)[number]) => (leadingSeries.includes(measure.series) ? 0 : 1);
  return drawn.sort((a, b) => rank(a) - rank(b)).map(({ measure, unit }) => overlaid(measure, unit, runs));
}

/** For each run a column of charts. The charts of a row share their y axis. */
export function sideBySidePlots(runs: ShownRun[]): Plot[][] {
  const rows = panels.flatMap(({ title, unit, measures }) => {
    const drawn = measures.filter((measure) => isWorthDrawing(measure, runs));
    const lines = runs.map((shown) =>
      drawn.map((measure) => ({ color: shown.variant.color, dash: 0, ...measure, ...timeline(shown, measure.series) })),
    );
    const limit = drawn.includes(p95) ? (data.limits.p95Ms ?? data.limits.p99Ms ?? data.limits.p50Ms) : undefined;
    return drawn.length > 0 ? { title, unit, limit, lines } : [];
  });
  const lanes = Math.max(...runs.map(({ run }) => run.diagnoses.length));
  return runs.map((shown, column) =>
    rows.map(({ lines, ...row }, rowIndex) => ({
      ...row,
      subject: runName(shown),
      x: 'time',
      lines: lines[column] ?? [],
      scaleWith: lines.flat(),
      bands: marksOf(shown).slice(0, 1),
      marks: rowIndex === 0 ? marksOf(shown) : [],
      lanes: rowIndex === 0 ? lanes : 0,
    })),
  );
}
