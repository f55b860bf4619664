import type { Recording, SampleBlock } from '../../../model/recording.js';
import { highest, sum } from '../../numbers.js';
import type { Clock } from '../samples/clock.js';
import { flagsOf, type Grid } from '../samples/grid.js';
import type { Sorter } from '../samples/sort.js';
import { percentileOf, type SortedPart } from '../samples/sorted.js';
import type { Track } from './slices.js';

export interface Span {
  fromSeconds: number;
  toSeconds: number;
}

/** Which samples a pass takes. */
interface Wanted {
  isIncluded: Uint8Array;
  fromMs: number;
  toMs: number;
}

interface Starts {
  firstMs: number;
  lastMs: number;
}

function withStarts(block: SampleBlock): Starts & { block: SampleBlock } {
  const { startMs, length } = block;
  const dated = { block, firstMs: startMs[0]!, lastMs: startMs[length - 1]! };
  for (let row = 0; row < length; row++) {
    if (startMs[row]! < dated.firstMs) dated.firstMs = startMs[row]!;
    if (startMs[row]! > dated.lastMs) dated.lastMs = startMs[row]!;
  }
  return dated;
}

/** Writes the numbers of the block's wanted rows to `rows`, and returns how many they are. */
function findRows(
  { startMs, label, length }: SampleBlock,
  { isIncluded, fromMs, toMs }: Wanted,
  rows: Uint32Array,
): number {
  let count = 0;
  for (let row = 0; row < length; row++) {
    if (startMs[row]! < fromMs || startMs[row]! >= toMs) continue;
    rows[count] = row;
    count += isIncluded[label[row]!]!;
  }
  return count;
}

/** Returns how many of the rows failed. */
function addSuccesses({ latencyMs, cause }: SampleBlock, rows: Uint32Array, sorter: Sorter): number {
  let failed = 0;
  for (let index = 0; index < rows.length; index++) {
    const row = rows[index]!;
    if (cause[row] === 0) sorter.add(latencyMs, row, row + 1);
    else failed++;
  }
  return failed;
}

function widen(
  hits: Starts,
  { startMs, latencyMs, cause }: SampleBlock,
  rows: Uint32Array,
  slowMs: number | null,
): void {
  for (let index = 0; index < rows.length; index++) {
    const row = rows[index]!;
    if (slowMs === null ? cause[row] === 0 : cause[row] !== 0 || !(latencyMs[row]! >= slowMs)) continue;
    hits.firstMs = Math.min(hits.firstMs, startMs[row]!);
    hits.lastMs = Math.max(hits.lastMs, startMs[row]!);
  }
}

/** Goes back to the samples of a run's tracks, for the figures of what the search has found. */
export function samplesOf(recording: Recording, grid: Grid, { originMs, bucketSeconds, bucketCount }: Clock) {
  const { blocks } = recording;
  // A file is nearly in time order, so a span touches few of its blocks.
  let dated: ReturnType<typeof withStarts>[] | undefined;
  const blocksWith = ({ fromMs, toMs }: Wanted) =>
    fromMs < toMs
      ? (dated ??= blocks.map(withStarts)).filter((each) => each.lastMs >= fromMs && each.firstMs < toMs)
      : [];

  const found = new Uint32Array(highest(blocks.map(({ length }) => length))!);
  const wantedRows = (block: SampleBlock, wanted: Wanted) => found.subarray(0, findRows(block, wanted, found));

  return ({ rows }: Track) => {
    const isIncluded = flagsOf(rows, recording);
    const wantedIn = (fromSeconds: number, toSeconds: number): Wanted => ({
      isIncluded,
      fromMs: originMs + fromSeconds * 1000,
      toMs: originMs + toSeconds * 1000,
    });
    return {
      /** The latencies of the successes, and the number of failures. The grid has those of the whole buckets. */
      during({ fromSeconds, toSeconds }: Span) {
        const from = Math.min(bucketCount, Math.ceil(fromSeconds / bucketSeconds));
        const to = Math.max(from, Math.min(bucketCount, Math.floor(toSeconds / bucketSeconds)));
        let failed = sum(rows.map((row) => grid.count(row, 'failed', { from, to })));
        const before = wantedIn(fromSeconds, Math.min(toSeconds, from * bucketSeconds));
        for (const wanted of [before, wantedIn(to * bucketSeconds, toSeconds)]) {
          for (const { block } of blocksWith(wanted)) {
            failed += addSuccesses(block, wantedRows(block, wanted), grid.sorter);
          }
        }
        return { latencies: grid.sorted(rows, 'succeeded', { from, to }), failed };
      },
      /** The whole seconds from the span's first success of `slowMs` or more to its last; with null, the same for failures. */
      narrowed({ fromSeconds, toSeconds }: Span, slowMs: number | null): Span {
        const wanted = wantedIn(fromSeconds, toSeconds);
        const hits = { firstMs: Infinity, lastMs: -Infinity };
        // From both ends inwards, since blocks between two hits can add nothing.
        for (const left = blocksWith(wanted); left.length > 0; left.reverse()) {
          const { block, firstMs, lastMs } = left.pop()!;
          if (firstMs >= hits.firstMs && lastMs <= hits.lastMs) continue;
          widen(hits, block, wantedRows(block, wanted), slowMs);
        }
        const secondOf = (timeMs: number) => Math.floor((timeMs - originMs) / 1000);
        return { fromSeconds: secondOf(hits.firstMs), toSeconds: secondOf(hits.lastMs) + 1 };
      },
    };
  };
}

export type TrackSamples = ReturnType<ReturnType<typeof samplesOf>>;

export const percentileIn = (part: SortedPart, percentile: number) =>
  part.count === 0 ? NaN : percentileOf([part], percentile);
