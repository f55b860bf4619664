// A run's series as the lines of a chart.
import { list } from '../../../text/words.js';
import type { Measure, PageData, PageRun } from '../../common/page-data.js';
import type { Line, Plot } from '../../common/plot.js';
import { data } from './data.js';
import type { View } from './state.js';

export interface ShownRun {
  variant: PageData['variants'][number];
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

/** A run's line on a chart of all variants. */
export function styleLine({ variant: { color, dash }, index, run }: ShownRun): Omit<Line, 'points'> {
  return { label: run.name, color, dash, variants: [index] };
}

const NEARLY_LEVEL = 0.9;
const SLIVER = 0.1;

/** A run ends within its last bucket, so a fall there is no fall of the rate. */
function withoutLastFall(values: (number | null)[]): (number | null)[] {
  return (values.at(-1) ?? 0) < NEARLY_LEVEL * (values.at(-2) ?? 0) ? values.slice(0, -1) : values;
}

/** A request or two that spill over the end of the load are no course of latency. */
function endsInSliver(sent: (number | null)[] = []): boolean {
  const last = sent.at(-1) ?? 0;
  return last > 0 && last < SLIVER * (sent.at(-2) ?? 0);
}

export function timeline({ run, hidden }: ShownRun, { series, isCount }: Measure) {
  const { bucketSeconds } = run;
  const values = hidden ? [] : (run.series[series] ?? []);
  const isLatency = series.endsWith('Ms');
  const whole = isLatency && endsInSliver(run.series.sentPerSecond) ? values.slice(0, -1) : values;
  const points = (isCount ? withoutLastFall(values) : whole).map((y, bucket) => ({
    x: (bucket + 0.5) * bucketSeconds,
    y,
    allFailed: y === null && isLatency && run.series.errorRate?.[bucket] === 1,
  }));
  return { bucketSeconds, points };
}

/** At each time, the highest percentage of failures among the runs. */
export function drawFailures(runs: ShownRun[]): Line | undefined {
  const failing = runs
    .filter(({ run, hidden }) => !hidden && run.series.errorRate?.some(Boolean))
    .map(({ run }) => run);
  if (failing.length === 0) return undefined;
  const bucketSeconds = Math.min(...failing.map((run) => run.bucketSeconds));
  const seconds = Math.max(...failing.map((run) => run.series.errorRate!.length * run.bucketSeconds));
  const points = Array.from({ length: Math.ceil(seconds / bucketSeconds) }, (_, bucket) => {
    const x = (bucket + 0.5) * bucketSeconds;
    return {
      x,
      y: 100 * Math.max(...failing.map((run) => run.series.errorRate![Math.floor(x / run.bucketSeconds)] ?? 0)),
    };
  });
  const whose =
    failing.length > 1
      ? `, the worst of ${list(
          failing.map(({ name }) => name),
          2,
        )}`
      : ` in ${failing[0]!.name}`;
  return { label: `failed${runs.length > 1 ? whose : ''}`, color: 'bad', dash: 0, filled: true, bucketSeconds, points };
}

/** Runs take place one after another, so a chart of several can have the clock of only one. */
export function pickClock(runs: ShownRun[]): Plot['clock'] {
  const shown = runs.filter(({ hidden }) => !hidden).map(({ run }) => run);
  const { originSeconds, name } = shown[0] ?? {};
  if (originSeconds == null) return undefined;
  return shown.every((run) => run.originSeconds === originSeconds) ? { originSeconds } : { originSeconds, of: name };
}
