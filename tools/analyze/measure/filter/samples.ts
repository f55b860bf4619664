import type { Recording, SampleBlock } from '../../../model/recording.js';
import type { Window } from '../../../model/strays.js';

export type Range = Pick<Window, 'fromMs' | 'toMs'>;

/** When the first request of all began, whether or not it is left out. */
export function findFirstStart({ blocks, labels }: Recording, { fromMs, toMs }: Range): number {
  const isRequest = labels.map(({ kind }) => kind === 'request');
  let firstMs = Infinity;
  for (const { length, startMs, label } of blocks) {
    for (let row = 0; row < length; row++) {
      const start = startMs[row]!;
      if (start < firstMs && start >= fromMs && start < toMs && isRequest[label[row]!]) firstMs = start;
    }
  }
  return firstMs;
}

function moveRow({ startMs, latencyMs, connectMs, label, cause }: SampleBlock, from: number, to: number): void {
  startMs[to] = startMs[from]!;
  latencyMs[to] = latencyMs[from]!;
  connectMs[to] = connectMs[from]!;
  label[to] = label[from]!;
  cause[to] = cause[from]!;
}

/**
 * Removes, in place, the samples of left-out labels and those that start outside `chosen`, and tells what went.
 * A sample outside `trusted` has a stray time, so no window removes it.
 */
export function removeSamples({ blocks, labels }: Recording, chosen: Range, trusted: Range) {
  const byLabel = labels.map(() => ({
    kept: 0,
    early: 0,
    late: 0,
    leftOut: 0,
    failed: 0,
    firstMs: Infinity,
    lastMs: 0,
    lastOfAllMs: 0,
  }));
  const isLeftOut = labels.map((label) => label.isLeftOut === true);
  for (const block of blocks) {
    const { length, startMs, latencyMs, label, cause } = block;
    block.length = 0;
    for (let row = 0; row < length; row++) {
      const [tally, start] = [byLabel[label[row]!]!, startMs[row]!];
      const isTrusted = start >= trusted.fromMs && start < trusted.toMs;
      const endMs = isTrusted ? start + latencyMs[row]! : 0;
      if (endMs > tally.lastOfAllMs) tally.lastOfAllMs = endMs;
      if (isTrusted && start < chosen.fromMs) tally.early++;
      else if (isTrusted && start >= chosen.toMs) tally.late++;
      else if (isLeftOut[label[row]!]) tally.leftOut++;
      else {
        tally.kept++;
        if (isTrusted && start < tally.firstMs) tally.firstMs = start;
        if (endMs > tally.lastMs) tally.lastMs = endMs;
        moveRow(block, row, block.length++);
        continue;
      }
      if (cause[row] !== 0) tally.failed++;
    }
  }
  return byLabel;
}
