import type { ChartOptions, Scale } from 'chart.js';
import { formatElapsed } from '../../../text/durations.js';
import { duration, number } from '../../../text/words.js';
import type { Plot } from '../../common/plot.js';
import { formatClock, shownClock } from './clock.js';
import type { View } from './state.js';
import { paint } from './theme.js';

type Axis = NonNullable<NonNullable<ChartOptions<'line'>['scales']>[string]>;

/** The same for every chart, so that stacked time axes line up. */
const Y_AXIS_WIDTH_PX = 50;
const TIME_TICK_SPACING_PX = 62;
const HEADROOM = 1.08;
const tickStepsSeconds = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10_800, 21_600, 43_200];

function tickStep({ min, max, chart }: Scale): number {
  // From two minutes on, a label has two parts.
  const spacing = TIME_TICK_SPACING_PX * (max > 120 ? 1.4 : 1);
  const finest = ((max - min) * spacing) / Math.max(chart.width - Y_AXIS_WIDTH_PX, 100);
  return tickStepsSeconds.find((seconds) => seconds >= finest) ?? Math.ceil(finest / 86_400) * 86_400;
}

/** At round times of the run, or of the clock. */
function timeTicks(scale: Scale, originSeconds = 0): { value: number }[] {
  const step = tickStep(scale);
  const first = Math.ceil((originSeconds + scale.min) / step);
  const length = Math.floor((originSeconds + scale.max) / step) - first + 1;
  return Array.from({ length }, (_, index) => ({ value: (first + index) * step - originSeconds }));
}

export function xAxis(plot: Plot, view: View): Axis {
  const { x } = plot;
  const { fromSeconds, toSeconds } = view;
  const clock = shownClock(plot, view);
  const isTime = x === 'time';
  const fixedTicks = (scale: Scale) =>
    isTime ? timeTicks(scale, clock?.originSeconds) : x.ticks?.map(({ value }) => ({ value }));
  const label = (at: number) =>
    isTime ? formatElapsed(at) : (x.ticks?.find(({ value }) => value === at)?.label ?? number(at));
  const clockTitle = clock && plot.subject === undefined && `UTC${clock.of ? `, in the run of ${clock.of}` : ''}`;
  const title = isTime ? !plot.sharesAxis && clockTitle : x.title;
  return {
    type: 'linear',
    min: isTime ? fromSeconds : 0,
    max: isTime ? toSeconds : x.max,
    title: title ? { display: true, text: title, color: paint('muted'), padding: 0 } : {},
    border: { color: paint('axis') },
    grid: { drawOnChartArea: false, tickLength: 4, color: paint('axis') },
    // A label at either end must not narrow the chart, or stacked ones would not line up.
    afterFit: (scale) => void (isTime && Object.assign(scale, { paddingLeft: 0, paddingRight: 0 })),
    afterBuildTicks: (scale) => void (scale.ticks = fixedTicks(scale) ?? scale.ticks),
    ticks: {
      color: paint('muted'),
      display: !plot.sharesAxis,
      maxRotation: 0,
      ...(isTime ? { autoSkip: false } : { maxTicksLimit: 12 }),
      callback(this: Scale, value) {
        return clock ? formatClock(clock.originSeconds + Number(value), tickStep(this)) : label(Number(value));
      },
    },
  } as Axis;
}

function tickLabel(value: number, unit: string): string {
  if (value === 0) return '0';
  if (unit === 'ms') return duration(value);
  if (unit === '%') return `${number(value)}%`;
  if (value >= 1e6) return `${number(value / 1e6)}M`;
  return value >= 10_000 ? `${number(value / 1000)}k` : number(value);
}

export function isLogarithmic({ unit }: Plot, { logScale }: View): boolean {
  return logScale && unit === 'ms';
}

/** The values that the y axis must hold: those in view, on every chart that shares the axis. */
function valuesInView({ lines, scaleWith = lines, limit, x }: Plot, { fromSeconds, toSeconds }: View): number[] {
  const values = scaleWith.flatMap(({ points, bucketSeconds = 0 }) =>
    points
      .filter((point) => x !== 'time' || (point.x > fromSeconds - bucketSeconds && point.x < toSeconds + bucketSeconds))
      .flatMap(({ y }) => y ?? []),
  );
  return limit ? [...values, limit.value] : values;
}

function logarithmicRange(values: number[]): Axis {
  const positive = values.filter((value) => value > 0);
  const lowest = positive.reduce((a, b) => Math.min(a, b), positive[0] ?? 1) / HEADROOM;
  const max = positive.reduce((a, b) => Math.max(a, b), lowest * 2.5) * 1.2;
  const steps = max / lowest < 300 ? [1, 2, 5] : [1];
  const decades = Array.from({ length: 13 }, (_, index) => 10 ** (Math.floor(Math.log10(lowest)) + index));
  const ticks = decades.flatMap((decade) => steps.map((step) => step * decade));
  const min = ticks.findLast((value) => value <= lowest) ?? lowest;
  const shown = ticks.filter((value) => value >= min && value <= max);
  return {
    type: 'logarithmic',
    min,
    max,
    afterBuildTicks: (scale) => void (scale.ticks = shown.map((value) => ({ value }))),
  };
}

function linearRange(values: number[], { fullScale }: Plot): Axis {
  const highest = values.reduce((a, b) => Math.max(a, b), 0);
  const lowest = values.reduce((a, b) => Math.min(a, b), 0);
  const max = fullScale ? Math.max(fullScale, highest) : highest * HEADROOM || 1;
  return { type: 'linear', min: lowest * HEADROOM, max };
}

export function yAxis(plot: Plot, view: View): Axis {
  const values = valuesInView(plot, view);
  return {
    ...(isLogarithmic(plot, view) ? logarithmicRange(values) : linearRange(values, plot)),
    afterFit: (scale) => void (scale.width = Y_AXIS_WIDTH_PX),
    border: { display: false },
    grid: { color: paint('grid'), drawTicks: false },
    ticks: {
      color: paint('muted'),
      padding: 6,
      maxTicksLimit: plot.fullScale ? 4 : 6,
      display: values.length > 0,
      includeBounds: false,
      autoSkip: isLogarithmic(plot, view),
      precision: values.every(Number.isInteger) ? 0 : undefined,
      callback: (value) => tickLabel(Number(value), plot.unit),
    },
  } as Axis;
}
