import {
  Chart,
  Filler,
  Legend,
  LinearScale,
  LineController,
  LineElement,
  LogarithmicScale,
  PointElement,
  Title,
  Tooltip,
  type ChartDataset,
  type ChartOptions,
  type TooltipItem,
} from 'chart.js';
import zoomPlugin from 'chartjs-plugin-zoom';
import { formatQuantity } from '../../../text/format.js';
import { dashPatterns } from '../../common/looks.js';
import { marksHeight } from './annotations.js';
import { isLogarithmic, xAxis, yAxis } from './axes.js';
import { wholeSeconds } from './data.js';
import type { Line, Plot, Point } from '../../common/plot.js';
import { zoomTo, type View } from './state.js';
import { paint } from './theme.js';

export type LineChart = Chart<'line', Point[]>;

Chart.register(LineController, LineElement, PointElement, LinearScale, LogarithmicScale);
Chart.register(Filler, Legend, Title, Tooltip, zoomPlugin);
Chart.defaults.font.family = getComputedStyle(document.body).fontFamily;
Chart.defaults.font.size = 11;

const MOST_DOTS = 60;

/** A value between two gaps has no line to show it. Where values are few, the scraps of a broken line get dots too. */
function gapStyle({ points, thin, emphasis }: Line): Partial<ChartDataset<'line', Point[]>> {
  const radius = thin || points.length > MOST_DOTS ? 2 : emphasis === 'strong' ? 3.5 : 2.5;
  const isAlone = points.map(({ y }, at) => y !== null && (points[at - 1]?.y ?? points[at + 1]?.y) == null);
  const scraps = points.filter(({ y }, at) => y !== null && points[at - 1]?.y == null).length;
  const radii = isAlone.map((alone) => (alone || (scraps > 1 && points.length <= MOST_DOTS) ? radius : 0));
  return { pointRadius: radii.some(Boolean) ? radii : 0, pointBorderWidth: 0 };
}

/** Both ends of each bucket, so that a stretch begins and ends at the times that a finding gives. */
function toSteps(points: Point[], bucketSeconds = 1): Point[] {
  return points.flatMap(({ x, y }) => [-0.5, 0.5].map((side) => ({ x: x + side * bucketSeconds, y })));
}

/** Each is larger than the one before and lies behind it, so that equal results all show. */
const markers = [
  { pointStyle: 'circle', pointRadius: 3 },
  { pointStyle: 'rectRot', pointRadius: 5 },
  { pointStyle: 'triangle', pointRadius: 7 },
] as const;

function markerStyle({ points, color }: Line): Partial<ChartDataset<'line', Point[]>> {
  const pointBackgroundColor = points.map(({ caveat }) => paint(caveat ? 'page' : color));
  return { ...markers[Number(color) % markers.length], pointBorderWidth: 1.5, pointBackgroundColor };
}

/** The lowest order is drawn last. */
const weights = {
  thin: { width: 1, opacity: 1, order: -20 },
  strong: { width: 2.75, opacity: 1, order: -10 },
  plain: { width: 1.75, opacity: 1, order: 0 },
  faint: { width: 1.25, opacity: 0.55, order: 10 },
  area: { width: 0, opacity: 1, order: 20 },
};

function dataset(line: Line, plot: Plot, view: View): ChartDataset<'line', Point[]> {
  const logarithmic = isLogarithmic(plot, view);
  const points = line.points.map((point) => (logarithmic && !point.y ? { ...point, y: null } : point));
  const { width, opacity, order } = weights[line.filled ? 'area' : (line.emphasis ?? (line.thin ? 'thin' : 'plain'))];
  const color = paint(line.color, opacity);
  return {
    label: line.label,
    data: line.isStepped ? toSteps(points, line.bucketSeconds) : points,
    borderColor: color,
    borderWidth: width,
    borderDash: dashPatterns[line.dash],
    borderJoinStyle: 'round',
    backgroundColor: paint(line.shade ?? line.color, line.filled ? 0.1 : 0.25),
    fill: (line.filled || line.shade !== undefined) && 'origin',
    order: order - line.dash,
    clip: plot.x === 'time' ? { left: 0, right: 0, top: 3, bottom: 3 } : 10,
    pointHoverRadius: 7,
    pointBackgroundColor: color,
    ...(plot.hasMarkers ? markerStyle(line) : line.isStepped ? { pointRadius: 0 } : gapStyle({ ...line, points })),
  };
}

function shareZoom({ chart }: { chart: Chart }): void {
  zoomTo(chart.scales.x!.min, chart.scales.x!.max);
}

function zoomOptions(): NonNullable<ChartOptions<'line'>['plugins']>['zoom'] {
  return {
    limits: { x: { min: 0, max: wholeSeconds } },
    pan: { enabled: true, mode: 'x', modifierKey: 'shift', onPanComplete: shareZoom },
    zoom: {
      mode: 'x',
      drag: { enabled: true, threshold: 8, backgroundColor: paint('ink', 0.1) },
      wheel: { enabled: true, modifierKey: 'ctrl' },
      pinch: { enabled: true },
      onZoomComplete: shareZoom,
    },
  };
}

function tooltipLine({ dataset: { label }, raw }: TooltipItem<'line'>, unit: string): string {
  const { y, caveat } = raw as Point;
  return ` ${label}: ${formatQuantity(y ?? 0, unit)}${caveat ? ` (${caveat})` : ''}`;
}

export function chartContent(plot: Plot, view: View) {
  const isTimeline = plot.x === 'time';
  const options: ChartOptions<'line'> = {
    animation: false,
    parsing: false,
    maintainAspectRatio: false,
    // Timelines have the shared cursor in place of hover effects, and the zoom plugin listens for itself.
    events: isTimeline ? [] : ['mousemove', 'mouseout', 'click', 'touchstart', 'touchmove'],
    interaction: { mode: 'nearest', intersect: false },
    layout: { autoPadding: false, padding: { top: 8 + marksHeight(plot), right: 14 } },
    scales: { x: xAxis(plot, view), y: yAxis(plot, view) },
    plugins: {
      legend: { display: false },
      tooltip: {
        callbacks: { title: ([item]) => (item?.raw as Point).title, label: (item) => tooltipLine(item, plot.unit) },
      },
      zoom: isTimeline ? zoomOptions() : {},
    },
  };
  return { data: { datasets: plot.lines.map((line) => dataset(line, plot, view)) }, options };
}
