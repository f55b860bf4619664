import { number } from '../../../text/words.js';
import type { LatencyTile, Measure } from '../../common/page-data.js';
import type { Line, Mark, Plot } from '../../common/plot.js';
import { data } from './data.js';
import type { View } from './state.js';
import { pickClock, drawFailures, styleLine, timeline, type ShownRun } from './time-lines.js';

/** In times the highest value that it is the minimum of. */
const FAR_MINIMUM = 3;

type Charted = Measure & Pick<Plot, 'unit' | 'fullScale' | 'limit'>;

export function chosenLatency({ statistic }: View): LatencyTile {
  const { latencies } = data.board;
  return latencies.find((tile) => tile.statistic === statistic) ?? latencies[0]!;
}

/** A chart of nothing but gaps says nothing, and nor does one of drops that never happened. */
function isWorthDrawing({ series, color }: Measure, runs: ShownRun[]): boolean {
  return runs.some(({ run }) => run.series[series]?.some((value) => (color === 'bad' ? value : value !== null)));
}

/** One measure, with a line for each variant. */
export function overlaid(measure: Charted, runs: ShownRun[]): Plot {
  const { title, unit, fullScale, limit } = measure;
  const lines = runs.map((shown) => ({ ...styleLine(shown), ...timeline(shown, measure) }));
  return { title, unit, fullScale, limit, x: 'time', lines, clock: pickClock(runs) };
}

function listMarks(runs: ShownRun[]): Mark[] {
  return runs
    .filter(({ hidden }) => !hidden)
    .flatMap(({ variant, run }) =>
      run.marks.map((mark) => (runs.length > 1 ? { ...mark, subject: variant.shortName } : mark)),
    );
}

/** With the diagnoses, the findings and the failures on it. */
export function markedPlot(measure: Charted, runs: ShownRun[]): Plot {
  return { ...overlaid(measure, runs), marks: listMarks(runs), failures: drawFailures(runs) };
}

export function overlaidPlots(runs: ShownRun[]): Plot[] {
  return data.panels
    .flatMap(({ measures, timing, ...panel }) =>
      measures
        .filter((measure) => isWorthDrawing(measure, runs))
        .map((measure) => ({ ...overlaid({ ...panel, ...measure }, runs), timing })),
    )
    .map((plot, index) => (index === 0 ? { ...plot, marks: listMarks(runs) } : plot));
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
export function sideBySidePlots(runs: ShownRun[]): Plot[][] {
  const rows = data.panels.flatMap((panel) => {
    const drawn = panel.measures.filter((measure) => isWorthDrawing(measure, runs));
    const lines = runs.map((shown) =>
      drawn.map((measure) => ({
        color: shown.variant.color,
        dash: 0,
        label: '',
        ...measure,
        ...timeline(shown, measure),
      })),
    );
    return drawn.length > 0 ? { ...panel, ...withoutFarMinimums(lines) } : [];
  });
  const lanes = Math.max(...runs.map(({ run }) => run.marks.length));
  return runs.map(({ run: { name, marks } }, column) =>
    rows.map(({ lines, ...row }, rowIndex) => ({
      ...row,
      subject: name,
      x: 'time',
      lines: lines[column] ?? [],
      clock: pickClock([runs[column]!]),
      bands: marks.slice(0, 1),
      ...(rowIndex === 0 && { marks, lanes }),
    })),
  );
}
