import { number } from '../../../text/words.js';
import type { Measure, Panel } from '../../common/page-data.js';
import type { Line, Plot } from '../../common/plot.js';
import { data } from './data.js';
import type { View } from './state.js';
import { chosenRuns, pickClock, drawFailures, styleLine, timeline, type ShownRun } from './time-lines.js';

/** In times the highest value that it is the minimum of. */
const FAR_MINIMUM = 3;

interface Charted {
  panel: Panel;
  measure: Measure;
}

const charted = () => data.panels.flatMap((panel) => panel.measures.map((measure) => ({ panel, measure })));

export const chosenLatency = ({ statistic }: View) => charted().find(({ measure }) => measure.statistic === statistic)!;

/** A chart of nothing but gaps says nothing, and nor does one of failures that never happened. */
function isWorthDrawing({ series, color, statistic, isOptional }: Measure, runs: ShownRun[], view: View): boolean {
  if (statistic === view.statistic) return true;
  return (
    !isOptional &&
    runs.some(({ run }) => run.series[series]?.some((value) => (color === 'bad' ? value : value !== null)))
  );
}

function overlaid({ panel, measure }: Charted, runs: ShownRun[]): Plot {
  const lines = runs.map((shown) => ({ ...styleLine(shown), ...timeline(shown, panel, measure) }));
  const failures = measure.statistic ? drawFailures(runs) : undefined;
  return { ...panel, title: measure.title, limit: measure.limit, x: 'time', lines, failures, clock: pickClock(runs) };
}

/** With the diagnoses, the findings and the failures on it. */
export function markedPlot(chart: Charted, runs: ShownRun[]): Plot {
  const marks = runs
    .filter(({ hidden }) => !hidden)
    .flatMap(({ variant, run }) =>
      run.marks.map((mark) => (runs.length > 1 ? { ...mark, subject: variant.shortName } : mark)),
    );
  return { ...overlaid(chart, runs), marks, failures: drawFailures(runs) };
}

export function headlinePlot(view: View): Plot {
  const title = `${view.statistic} of successful requests, by time sent`;
  return { ...markedPlot(chosenLatency(view), chosenRuns(view)), title };
}

export function backlogPlot(view: View): Plot {
  const inFlight = charted().find(({ measure }) => measure.series === 'inFlight')!;
  return { ...markedPlot(inFlight, chosenRuns(view)), title: 'Requests waiting for a response' };
}

/** One chart a measure, with a line for each variant. */
export function overlaidPlots(runs: ShownRun[], view: View): Plot[] {
  const latency = chosenLatency(view).measure;
  const leads = ({ measure }: Charted) => Number(measure === latency || !!measure.leads);
  return charted()
    .filter(({ measure }) => isWorthDrawing(measure, runs, view))
    .sort((a, b) => leads(b) - leads(a))
    .map((chart) => (chart.measure === latency ? markedPlot : overlaid)(chart, runs));
}

function findHighest(lines: Line[]): number {
  return lines.reduce((most, { points }) => Math.max(most, ...points.map(({ y }) => y ?? 0)), 0);
}

/** A minimum of thousands of threads would flatten every thread count, so it is told and not drawn. */
function withoutFarMinimums(columns: (Line & Measure)[][]): { lines: Line[][]; scaleWith: Line[] } {
  const reach = FAR_MINIMUM * findHighest(columns.flat().filter(({ isMinimum }) => !isMinimum));
  const isFar = (line: Line & Measure) => line.isMinimum && findHighest([line]) > reach;
  const told = (line: Line) => ({ ...line, label: `minimum ${number(findHighest([line]))}, off the chart` });
  return {
    lines: columns.map((lines) => lines.map((line) => (isFar(line) ? told(line) : line))),
    scaleWith: columns.flat().filter((line) => !isFar(line)),
  };
}

/** For each run a column of charts. The charts of a row share their y axis. */
export function sideBySidePlots(runs: ShownRun[], view: View): Plot[][] {
  const rows = data.panels.flatMap((panel) => {
    const drawn = panel.measures.filter((measure) => isWorthDrawing(measure, runs, view));
    const lines = runs.map((shown) =>
      drawn.map((measure) => ({ color: shown.variant.color, dash: 0, ...measure, ...timeline(shown, panel, measure) })),
    );
    const isLatency = panel === chosenLatency(view).panel;
    return drawn.length > 0 ? { ...panel, isLatency, ...withoutFarMinimums(lines) } : [];
  });
  const lanes = Math.max(...runs.map(({ run }) => run.marks.length));
  return runs.map(({ run: { name, marks } }, column) =>
    rows.map(({ lines, isLatency, ...row }, rowIndex) => ({
      ...row,
      subject: name,
      x: 'time',
      lines: lines[column] ?? [],
      clock: pickClock([runs[column]!]),
      failures: isLatency ? drawFailures([runs[column]!]) : undefined,
      bands: marks.slice(0, 1),
      ...(rowIndex === 0 && { marks, lanes }),
    })),
  );
}
