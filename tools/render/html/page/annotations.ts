import { Chart, type Plugin } from 'chart.js';
import type { Limit, Line, Mark, Plot } from '../../common/plot.js';
import { paint } from './theme.js';

const MOST_LABELLED_MARKS = 3;
const LABELLED_LANE_PX = 17;
const BARE_LANE_PX = 4;
const NARROW_CHART_PX = 400;

/** The room that a plot's marks need above it. */
export function marksHeight({ marks = [], lanes = marks.length }: Plot): number {
  return lanes <= MOST_LABELLED_MARKS ? lanes * LABELLED_LANE_PX : lanes * BARE_LANE_PX + LABELLED_LANE_PX;
}

function stretches({ scales, chartArea }: Chart, spans: Mark['spans']): { left: number; width: number }[] {
  return spans
    .map(({ fromSeconds, toSeconds }) => {
      const left = Math.max(scales.x!.getPixelForValue(fromSeconds), chartArea.left);
      return { left, width: Math.min(scales.x!.getPixelForValue(toSeconds), chartArea.right) - left };
    })
    .filter(({ width }) => width > 0);
}

function write({ ctx, chartArea }: Chart, text: string, left: number, baseline: number): void {
  const x = Math.max(chartArea.left, Math.min(left, chartArea.right - ctx.measureText(text).width));
  ctx.strokeStyle = paint('page', 0.85);
  ctx.lineWidth = 3;
  ctx.lineJoin = 'round';
  ctx.strokeText(text, x, baseline);
  ctx.fillStyle = paint('muted');
  ctx.fillText(text, x, baseline);
}

function drawMarks(chart: Chart, marks: Mark[]): void {
  const lane = marks.length <= MOST_LABELLED_MARKS ? LABELLED_LANE_PX : BARE_LANE_PX;
  const barTop = (index: number) => chart.chartArea.top - 8 - (marks.length - 1 - index) * lane;
  marks.forEach((mark, index) => {
    const bars = stretches(chart, mark.spans);
    const [widest] = bars.toSorted((a, b) => b.width - a.width);
    const text = mark.subject ? `${mark.subject}: ${mark.label}` : mark.label;
    if (widest && lane === LABELLED_LANE_PX) write(chart, text, widest.left, barTop(index) - 3);
    chart.ctx.fillStyle = paint(mark.color, 0.5);
    for (const { left, width } of bars) chart.ctx.fillRect(left, barTop(index), Math.max(width, 2), 3);
  });
  if (lane === BARE_LANE_PX) {
    const causes = new Set(marks.map(({ label }) => label));
    write(chart, `Bars: ${[...causes].join('; ')}`, 0, barTop(0) - 4);
  }
}

function drawLimit(chart: Chart, { value, label }: Limit): void {
  const { ctx, chartArea, scales } = chart;
  const y = Math.round(scales.y!.getPixelForValue(value)) + 0.5;
  ctx.strokeStyle = paint('muted');
  ctx.lineWidth = 1;
  ctx.setLineDash([4, 3]);
  ctx.stroke(new Path2D(`M${chartArea.left} ${y}H${chartArea.right}`));
  ctx.setLineDash([]);
  const baseline = y - chartArea.top < 14 ? y + 13 : y - 5;
  const { width } = ctx.measureText(label);
  const points = chart.getSortedVisibleDatasetMetas().flatMap(({ data }) => data);
  const countCovered = (left: number) =>
    points.filter((point) => point.x > left - 8 && point.x < left + width + 8 && Math.abs(point.y - baseline + 4) < 12)
      .length;
  const [left, right] = [chartArea.left + 4, chartArea.right - width];
  write(chart, label, countCovered(right) < countCovered(left) ? right : left, baseline);
}

/** Bars from the foot of the chart, whose whole height is 100%. The smallest share still shows. */
function drawFailures(chart: Chart, { points, bucketSeconds = 1 }: Line): void {
  const { ctx, chartArea } = chart;
  const bars = new Path2D();
  const caps = new Path2D();
  for (const { x, y } of points) {
    const [bar] = stretches(chart, [{ fromSeconds: x - bucketSeconds / 2, toSeconds: x + bucketSeconds / 2 }]);
    if (!y || !bar) continue;
    const height = Math.max(3, (chartArea.height * y) / 100);
    bars.rect(bar.left, chartArea.bottom - height, Math.max(bar.width, 1), height);
    caps.rect(bar.left, chartArea.bottom - height, Math.max(bar.width, 1), y === 100 ? 4 : 1);
  }
  ctx.fillStyle = paint('bad', 0.18);
  ctx.fill(bars);
  ctx.fillStyle = paint('bad');
  ctx.fill(caps);
  if (chartArea.width < NARROW_CHART_PX) return;
  ctx.textAlign = 'right';
  ctx.fillText('100% failed', chartArea.right, chartArea.top + 15);
  ctx.fillText('50%', chartArea.right, chartArea.top + chartArea.height / 2 + 4);
  ctx.textAlign = 'left';
}

/** Draws the page's colour behind a chart, then its diagnoses and its budget line. */
export function annotations(plotNow: () => Plot): Plugin<'line'> {
  return {
    id: 'annotations',
    beforeDraw(chart) {
      const { ctx, chartArea } = chart;
      ctx.save();
      ctx.fillStyle = paint('page');
      ctx.fillRect(0, 0, chart.width, chart.height);
      for (const band of plotNow().bands ?? []) {
        ctx.fillStyle = paint(band.color, 0.09);
        for (const { left, width } of stretches(chart, band.spans))
          ctx.fillRect(left, chartArea.top, width, chartArea.height);
      }
      ctx.restore();
    },
    afterDatasetsDraw(chart) {
      const { marks = [], limit, failures } = plotNow();
      chart.ctx.save();
      chart.ctx.font = `11px ${Chart.defaults.font.family}`;
      chart.ctx.textBaseline = 'alphabetic';
      if (failures) drawFailures(chart, failures);
      drawMarks(chart, marks);
      if (limit) drawLimit(chart, limit);
      chart.ctx.restore();
    },
  };
}
