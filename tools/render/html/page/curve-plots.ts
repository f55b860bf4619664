import type { Plot, Point } from '../../common/plot.js';
import { data } from './data.js';
import type { View } from './state.js';
import { chosenRuns, styleLine } from './time-lines.js';

export function curvePlots({ hiddenVariants }: View): Plot[] {
  const isShown = ({ variant }: Point) => !hiddenVariants.includes(variant!);
  return data.curves.map((plot) => ({
    ...plot,
    lines: plot.lines.map((line) => ({ ...line, points: line.points.filter(isShown) })),
  }));
}

/** Each nine of a percentile takes the same width, which spreads out the tail. */
function nines(percentile: number): number {
  return -Math.log10(1 - percentile / 100);
}

export function distributionPlot(view: View): Plot {
  const lines = chosenRuns(view).map((shown) => ({
    ...styleLine(shown),
    points: (shown.hidden ? [] : shown.run.distribution)
      .filter(({ percentile }) => percentile < 100)
      .map(({ percentile, latencyMs }) => ({
        x: nines(percentile),
        y: latencyMs,
        title: `p${Number(percentile.toFixed(5))}`,
      })),
  }));
  const max = Math.max(1, ...lines.flatMap(({ points }) => points.map(({ x }) => x)));
  const ticks = [0, 50, 90, 95, 99, 99.9, 99.99, 99.999, 99.9999]
    .map((percentile) => ({ value: nines(percentile), label: percentile === 0 ? 'min' : `p${percentile}` }))
    .filter(({ value }) => value <= max + 1e-6);
  return { title: 'Distribution of latency, of successes', unit: 'ms', x: { title: 'Percentile', max, ticks }, lines };
}
