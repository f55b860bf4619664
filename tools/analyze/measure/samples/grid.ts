import type { Durations, Recording, SampleBlock } from '../../../model/recording.js';
import type { Window } from '../../../model/strays.js';
import { addUp } from '../../numbers.js';
import type { Stretch } from '../../stretches.js';
import type { Clock, TicksPerBucket } from './clock.js';
import { durationsLike, Sorter } from './sort.js';
import type { SortedPart } from './sorted.js';

/** Some labels, by their indexes in the recording, that are measured as one. */
export interface Row {
  indexes: readonly number[];
}

/** The sections of a row that each outcome takes. A rejected request failed with a response; the last are unanswered. */
const sectionsByOutcome = { succeeded: [0], rejected: [1], failed: [1, 2] };
export type Outcome = keyof typeof sectionsByOutcome;

interface Layout {
  /** -1 for a label that is in no row. */
  firstCellOfLabel: Int32Array;
  sectionOfCause: Uint8Array;
  window: Window;
  clock: Clock;
}

/** Advances each sample's cell in `next`. That counts the cells, or fills them when it starts from their edges. */
function distributeBlock(block: SampleBlock, layout: Layout, next: Uint32Array, latencies: Durations | null): void {
  const { startMs, latencyMs, label, cause, length } = block;
  const { firstCellOfLabel, sectionOfCause } = layout;
  const { fromMs, toMs } = layout.window;
  const { originMs, ticksPerMs, bucketCount } = layout.clock;
  const ticksPerBucket: TicksPerBucket = 1000;
  const ticks = bucketCount * ticksPerBucket;
  for (let row = 0; row < length; row++) {
    let cell = firstCellOfLabel[label[row]!]!;
    if (cell < 0) continue;
    const start = startMs[row]!;
    const tick = (start - originMs) * ticksPerMs;
    if (start < fromMs || start >= toMs) cell += bucketCount;
    // What is no request, such as a set-up call, can start outside the run.
    else if (tick >= ticks) cell += bucketCount - 1;
    else if (tick > 0) cell += ((tick | 0) / ticksPerBucket) | 0;
    if (cause[row] !== 0) cell += sectionOfCause[cause[row]!]! * (bucketCount + 1);
    const offset = next[cell]!++;
    if (latencies !== null) latencies[offset] = latencyMs[row]!;
  }
}

/**
 * The latencies, regrouped by row, then by outcome, then by the bucket in which they started, with strays after the
 * last bucket. Any of these that a figure needs is then a few unbroken ranges, and no further pass over the samples.
 */
export class Grid {
  readonly sorter: Sorter;
  private readonly layout: Layout;
  /** Most runs need none for unanswered requests. */
  private readonly sections: number;
  /** In no order within a cell. */
  private readonly latencies: Durations;
  /** A cell runs from its edge to the next. */
  private readonly edges: Uint32Array;

  constructor({ blocks, labels, failureKinds }: Recording, rows: readonly Row[], window: Window, clock: Clock) {
    const sectionOfCause = Uint8Array.from(failureKinds, (kind) => (kind === 'unanswered' ? 2 : 1));
    this.sections = sectionOfCause.includes(2) ? 3 : 2;
    const cellsPerRow = this.sections * (clock.bucketCount + 1);
    const firstCellOfLabel = new Int32Array(labels.length).fill(-1);
    rows.forEach(({ indexes }, position) => indexes.forEach((id) => (firstCellOfLabel[id] = position * cellsPerRow)));
    this.layout = { firstCellOfLabel, sectionOfCause, window, clock };
    const edges = (this.edges = new Uint32Array(rows.length * cellsPerRow + 1));
    const sizes = edges.subarray(1);
    for (const block of blocks) distributeBlock(block, this.layout, sizes, null);
    addUp(edges);

    const Values = durationsLike(blocks);
    const next = edges.slice();
    this.latencies = new Values(edges.at(-1)!);
    for (const block of blocks) distributeBlock(block, this.layout, next, this.latencies);
    this.sorter = new Sorter(Values);
  }

  count(row: Row, outcome: Outcome, buckets: Stretch): number {
    let count = 0;
    for (const section of sectionsByOutcome[outcome])
      count += this.edgeIn(row, section, buckets.to) - this.edgeIn(row, section, buckets.from);
    return count;
  }

  /** Without `buckets` it takes them all, and the strays. */
  sorted(rows: readonly Row[], outcome: Outcome, buckets?: Stretch): SortedPart {
    const { from, to } = buckets ?? { from: 0, to: this.layout.clock.bucketCount + 1 };
    for (const row of rows) {
      for (const section of sectionsByOutcome[outcome])
        this.sorter.add(this.latencies, this.edgeIn(row, section, from), this.edgeIn(row, section, to));
    }
    return this.sorter.take();
  }

  /** Where a cell begins in `latencies`. */
  private edgeIn(row: Row, section: number, bucket: number): number {
    const { firstCellOfLabel, clock } = this.layout;
    if (section >= this.sections) return 0;
    return this.edges[firstCellOfLabel[row.indexes[0]!]! + section * (clock.bucketCount + 1) + bucket]!;
  }
}
