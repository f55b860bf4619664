// What the charts of the first screen show.
import { groupBy, sum } from '../../../model/numbers.js';
import type { Tile } from '../../common/page-data.js';
import type { Line, Plot } from '../../common/plot.js';
import { curvePlots, distributionPlot } from './curve-plots.js';
import { data } from './data.js';
import { isNarrow, type View } from './state.js';
import { chosenRuns, timeline, type ShownRun } from './time-lines.js';
import { chosenLatency, overlaid } from './time-plots.js';

const MOST_MARKS = 2;
const MOST_PLAIN_LINES = 6;

export interface TilePlot {
  tile: Tile;
  plot: Plot;
}

function emphasize(line: Line): Line {
  const { focus, against, isInTrouble } = data.board;
  if (!isInTrouble && data.variants.length <= MOST_PLAIN_LINES) return line;
  if (line.variants?.includes(focus)) return { ...line, emphasis: 'strong' };
  return line.variants?.includes(against!) ? line : { ...line, emphasis: 'faint' };
}

function plotTile(tile: Tile, runs: ShownRun[], more: Partial<Plot> = {}): TilePlot {
  const plot = overlaid(tile, runs);
  return { tile, plot: { ...plot, timing: tile.timing, lines: plot.lines.map(emphasize), ...more } };
}

/** The page leaves out the error rate of a run in which nothing failed. */
function withErrorPercent(shown: ShownRun): ShownRun {
  const { series, recordsFailures } = shown.run;
  const shares = series.errorRate ?? series.sentPerSecond!.map(() => (recordsFailures ? 0 : null));
  const errorPercent = shares.map((share) => (share === null ? null : share * 100));
  return { ...shown, run: { ...shown.run, series: { errorPercent } } };
}

function narrowToLabel(shown: ShownRun, label: number | undefined): ShownRun {
  return label === undefined ? shown : { ...shown, run: { ...shown.run, series: {}, ...shown.run.labels[label] } };
}

/** The last stretch takes in what is left over, which alone might hold one wave or none. */
function pool(line: Line, buckets: number): Line {
  const last = Math.max(0, Math.floor(line.points.length / buckets) - 1);
  const stretches = groupBy([...line.points.entries()], ([bucket]) => Math.min(last, Math.floor(bucket / buckets)));
  const points = stretches.flatMap((stretch) => {
    const y = sum(stretch.map(([, point]) => point.y ?? 0)) / stretch.length;
    return stretch.map(([, { x }]) => ({ x, y }));
  });
  return { ...line, points, isStepped: true };
}

/** The load behind the successes: where a line leaves it, the server fell behind or failed. */
function drawSent(shown: ShownRun, isShared: boolean): Line {
  const sent = timeline(shown, { series: 'sentPerSecond', title: 'Sent', isCount: true });
  const label = isShared ? 'Sent' : `Sent to ${shown.variant.shortName}`;
  return { label, color: 'muted', dash: 0, filled: true, isStepped: true, ...sent };
}

/** Successful requests, errors and latency, from top to bottom. */
export function stackedPlots(view: View): TilePlot[] {
  const runs = chosenRuns(view);
  const focus = runs.find(({ index, hidden }) => index === data.board.focus && !hidden);
  const marks = (ofFailures: boolean) =>
    focus?.run.marks.filter(({ isOfFailures = false }) => isOfFailures === ofFailures).slice(0, MOST_MARKS);
  // On a phone the last chart, with its time axis, is out of sight.
  const sharesAxis = !isNarrow.matches;
  const succeeded = plotTile(data.board.succeeded, runs, { sharesAxis });
  const loads = new Set(runs.map(({ run }) => String(run.series.plannedPerSecond?.filter(Boolean) ?? run.name)));
  const isShared = loads.size === 1;
  if (focus && (isShared || data.board.curve === 'distribution')) succeeded.plot.lines.push(drawSent(focus, isShared));
  const errors = plotTile(data.board.errors, runs.map(withErrorPercent), {
    sharesAxis,
    marks: marks(true)?.map((mark) => ({ ...mark, color: 'bad' })),
  });
  for (const line of errors.plot.lines)
    Object.assign(line, { isStepped: true, shade: line.variants?.includes(data.board.focus) ? 'bad' : undefined });
  const { pooledBuckets } = data.board.succeeded;
  if (pooledBuckets) succeeded.plot.lines = succeeded.plot.lines.map((line) => pool(line, pooledBuckets));
  const latency = chosenLatency(view);
  return [
    succeeded,
    errors,
    plotTile(
      latency,
      runs.map((shown) => narrowToLabel(shown, latency.ofLabel)),
      { marks: marks(false) },
    ),
  ];
}

export function serverPlots(view: View): TilePlot[] {
  return data.board.server.map((tile) => plotTile(tile, chosenRuns(view)));
}

export function answerPlot(view: View): Plot | undefined {
  const { curve } = data.board;
  const plot = curve && (curve === 'sweep' ? curvePlots(view)[0] : distributionPlot(view));
  return plot ? { ...plot, lines: plot.lines.map(emphasize) } : undefined;
}
