import { engines } from '../../../model/engines.js';
import type { Recording } from '../../../model/recording.js';
import type { Load } from '../../../model/run-facts.js';
import { windowOf } from '../../../model/strays.js';
import { firstArrivalMs } from '../planned.js';
import { clockFor } from './clock.js';
import { backdateTimeouts } from './connect-timeouts.js';
import { wholeRunFigures } from './figures.js';
import { Grid } from './grid.js';
import { buildLabelRows, mergeLabelRows, buildUrlRows } from './labels.js';
import { latencyWithoutConnect } from './latency.js';
import { tallySamples } from './tally.js';
import { measureTraffic } from './traffic.js';
import type { Abandoned } from './unanswered.js';

/** A run's figures from its samples. Null when none is a request. */
export function measureSamples(
  recording: Recording,
  load: Load | null,
  abandoned: Abandoned = { certain: 0, possible: 0 },
) {
  const window = windowOf(recording);
  // The figures of latency stay the engine's own.
  const { sent, waited } = backdateTimeouts(recording, window, load);
  const tallies = tallySamples(waited, window);
  const isUntimed = (index: number) => recording.labels[index]!.kind === 'untimed';
  const timed = tallies.filter((_, index) => !isUntimed(index));
  const [rows, urlRows] = [buildLabelRows(timed), buildUrlRows(timed)];
  const requestRows = rows.filter((row) => row.kind === 'request');
  if (requestRows.length === 0) return null;

  const { firstStartMs, lastStartMs, lastEndMs } = mergeLabelRows(requestRows);
  const originMs = firstStartMs - firstArrivalMs(load?.ratePoints ?? []);
  const clock = clockFor({ originMs, firstStartMs, lastStartMs, lastEndMs });
  const grid = new Grid(sent, rows, window, clock);
  const whole = wholeRunFigures(recording, { rows, urlRows }, grid, clock, abandoned);
  const engineDurationMs =
    engines[recording.engine].timesWithoutConnect && recording.hasConnectTimes
      ? latencyWithoutConnect(recording, grid.sorter)
      : whole.counts.latencyMs.all;

  /** A label's own course through time, on an axis of its own: a transaction can outlast the requests. */
  const followLabel = (position: number) => {
    const row = rows[position] ?? urlRows[position - rows.length]!;
    if (row.firstStartMs === Infinity) return null;
    const own = clockFor({ ...row, originMs: Math.min(originMs, row.firstStartMs) });
    return { clock: own, buckets: measureTraffic(waited, { rows: [row], window, clock: own }).buckets };
  };
  const traffic = measureTraffic(waited, { rows: requestRows, window, clock }, grid);
  const firstSteps = load?.journeys?.firstSteps;
  const begins = recording.labels.map((label) =>
    recording.choiceNotes ? label.isFirstStep : !label.isRepeat && firstSteps?.includes(label.name),
  );
  const indexes = requestRows.flatMap((row) => row.indexes).filter((index) => begins[index]);
  return {
    ...whole,
    engineDurationMs,
    requestRows,
    untimedRows: buildLabelRows(tallies.filter((_, index) => isUntimed(index))),
    clock,
    traffic,
    /** What the plan counts: requests, or those with which journeys begin. */
    arrivals: firstSteps
      ? measureTraffic(waited, { rows: indexes.length > 0 ? [{ indexes }] : [], window, clock })
      : traffic,
    strays: window.strays,
    followLabel,
    grid,
  };
}

export type Measured = NonNullable<ReturnType<typeof measureSamples>>;
