import type { Recording, SampleBlock } from '../../../model/recording.js';
import type { LatencyStats, OpenEndedStats } from '../../../model/run.js';
import type { Window } from '../../../model/strays.js';
import { type Clock, ticksPerBucket, type TicksPerBucket } from './clock.js';
import { Grid, type Outcome, type Row } from './grid.js';
import { computeLatencyStats } from './sorted.js';
import { computeOpenEndedStats } from './unanswered.js';

export interface Bucket {
  sent: number;
  /** Of those sent in the bucket, whenever they ended. */
  sentAndFailed: number;
  /** Of the successful requests sent in the bucket. */
  latencyMs: LatencyStats | null;
  /** Of all that were sent in it, if any failed. */
  withFailuresMs: OpenEndedStats | undefined;
  meanConnectMs: number | null;
  succeeded: number;
  failed: number;
  meanInFlight: number;
  peakInFlight: number;
}

export interface Traffic {
  buckets: Bucket[];
  startsByTick: Uint32Array;
  /** At the end of each tick. */
  inFlightByTick: Uint32Array;
}

/** Which samples to follow through time, and on which axis. */
interface Selection {
  rows: readonly Row[];
  window: Window;
  clock: Clock;
}

function emptyCounts(bucketCount: number) {
  return {
    startsByTick: new Uint32Array(bucketCount * ticksPerBucket),
    endsByTick: new Uint32Array(bucketCount * ticksPerBucket),
    failedStarts: new Uint32Array(bucketCount),
    failedEnds: new Uint32Array(bucketCount),
    // Whole numbers add up to the same in any order.
    connectMicroseconds: new Float64Array(bucketCount),
  };
}
type Counts = ReturnType<typeof emptyCounts>;

function countBlock(block: SampleBlock, includesLabel: Uint8Array, { window, clock }: Selection, counts: Counts): void {
  const { startMs, latencyMs, connectMs, label, cause, length } = block;
  const { startsByTick, endsByTick, failedStarts, failedEnds, connectMicroseconds } = counts;
  const { fromMs, toMs } = window;
  const { originMs, ticksPerMs } = clock;
  const ticksPerBucket: TicksPerBucket = 1000;
  for (let row = 0; row < length; row++) {
    const start = startMs[row]!;
    if (includesLabel[label[row]!] === 0 || start < fromMs || start >= toMs) continue;
    const startTick = ((start - originMs) * ticksPerMs) | 0;
    const endTick = ((start + latencyMs[row]! - originMs) * ticksPerMs) | 0;
    const bucket = (startTick / ticksPerBucket) | 0;
    startsByTick[startTick]!++;
    endsByTick[endTick]!++;
    if (connectMs[row] !== 0) connectMicroseconds[bucket]! += Math.floor(connectMs[row]! * 1000 + 0.5);
    if (cause[row] === 0) continue;
    failedStarts[bucket]!++;
    failedEnds[(endTick / ticksPerBucket) | 0]!++;
  }
}

function walkTicks({ startsByTick, endsByTick }: Counts, inFlightByTick: Uint32Array, bucket: number) {
  let inFlight = bucket === 0 ? 0 : inFlightByTick[bucket * ticksPerBucket - 1]!;
  let sent = 0;
  let ended = 0;
  let inFlightTicks = 0;
  let peakInFlight = 0;
  for (let tick = bucket * ticksPerBucket, end = tick + ticksPerBucket; tick < end; tick++) {
    sent += startsByTick[tick]!;
    ended += endsByTick[tick]!;
    inFlight += startsByTick[tick]! - endsByTick[tick]!;
    inFlightByTick[tick] = inFlight;
    inFlightTicks += inFlight;
    if (inFlight > peakInFlight) peakInFlight = inFlight;
  }
  // A request shorter than a tick was in flight all the same.
  peakInFlight = Math.max(peakInFlight, Math.min(sent, 1));
  return { sent, ended, peakInFlight, meanInFlight: inFlightTicks / ticksPerBucket };
}

/** A grid that holds the rows saves making one. */
export function measureTraffic(
  recording: Recording,
  selection: Selection,
  grid = new Grid(recording, selection.rows, selection.window, selection.clock),
): Traffic {
  const { rows, clock } = selection;
  const { bucketCount } = clock;
  const includesLabel = new Uint8Array(recording.labels.length);
  for (const index of rows.flatMap((row) => row.indexes)) includesLabel[index] = 1;
  const counts = emptyCounts(bucketCount);
  for (const block of recording.blocks) countBlock(block, includesLabel, selection, counts);

  const inFlightByTick = new Uint32Array(bucketCount * ticksPerBucket);
  const walked = Array.from({ length: bucketCount }, (_, bucket) => walkTicks(counts, inFlightByTick, bucket));
  const latenciesIn = (bucket: number) => {
    const sorted = (outcome: Outcome) => grid.sorted(rows, outcome, { from: bucket, to: bucket + 1 });
    const [successes, failed] = [sorted('succeeded'), counts.failedStarts[bucket]!];
    const rejections = failed > 0 ? sorted('rejected') : undefined;
    return {
      latencyMs: computeLatencyStats([successes]),
      withFailuresMs: rejections && computeOpenEndedStats([successes, rejections], failed - rejections.count),
    };
  };
  const buckets = walked.map(({ sent, ended, peakInFlight, meanInFlight }, bucket) => ({
    sent,
    sentAndFailed: counts.failedStarts[bucket]!,
    ...latenciesIn(bucket),
    meanConnectMs: sent === 0 ? null : counts.connectMicroseconds[bucket]! / 1000 / sent,
    succeeded: ended - counts.failedEnds[bucket]!,
    failed: counts.failedEnds[bucket]!,
    meanInFlight,
    peakInFlight,
  }));
  return { buckets, startsByTick: counts.startsByTick, inFlightByTick };
}
