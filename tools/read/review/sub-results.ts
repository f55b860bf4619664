import type { Recording, SampleBlock } from '../../model/recording.js';
import type { Draft } from '../collect/join.js';
import { ancestryOf, DEPTH_MASK } from '../jmeter/samples.js';

/** How a row lies in time against a possible parent. */
const OUTSIDE = 0;
/** It took no time and started as the parent ended, which the thread's next sampler could do too. */
const AT_THE_END = 1;
const INSIDE = 2;

interface Row {
  lineage: number;
  startMs: number;
  endMs: number;
}

interface Orphan extends Row {
  placings: Uint8Array;
  index: number;
}

/** Whether any label is another's with "-number" added. Without thread names, there must also be a first child. */
function mayHaveSubResults({ recording, areLabelsFolded, timesObserved }: Draft): boolean {
  const names = new Set(recording.labels.filter(({ kind }) => kind === 'request').map(({ name }) => name));
  const hasThreads = timesObserved('thread-names') > 0;
  if (areLabelsFolded) return hasThreads;
  return [...names].some(
    (name) => ancestryOf(name).depth > 0 && (hasThreads || name.endsWith('-0')) && names.has(name.replace(/-\d+$/, '')),
  );
}

function placing(child: Row, parent: Row, slackMs: number): number {
  const isKin =
    (child.lineage ^ parent.lineage) >>> 3 === 0 && (child.lineage & DEPTH_MASK) > (parent.lineage & DEPTH_MASK);
  if (!isKin || child.startMs < parent.startMs || child.endMs > parent.endMs + slackMs) return OUTSIDE;
  if (child.startMs < parent.endMs) return INSIDE;
  return child.endMs === parent.endMs ? AT_THE_END : OUTSIDE;
}

/** Visits each request. The row is one object, used again. */
function forEachRequest({ recording, lineages }: Draft, visit: (row: Row, block: number, index: number) => void): void {
  const isRequest = recording.labels.map(({ kind }) => kind === 'request');
  const row = { lineage: 0, startMs: 0.5, endMs: 0.5 };
  recording.blocks.forEach(({ length, startMs, latencyMs, label }, block) => {
    for (let index = 0; index < length; index++) {
      if (!isRequest[label[index]!]) continue;
      row.lineage = lineages[block]![index]!;
      row.startMs = startMs[index]!;
      row.endMs = row.startMs + latencyMs[index]!;
      visit(row, block, index);
    }
  });
}

function firstFrom(sorted: Orphan[], startMs: number): number {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (sorted[middle]!.startMs < startMs) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** JMeter writes a sub-result after its parent. Rows that are not there, as in a sorted file, are searched for. */
function placeRows(draft: Draft): Uint8Array[] {
  const slackMs = Math.max(2, draft.recording.timeResolutionMs);
  const placings = draft.recording.blocks.map(({ length }) => new Uint8Array(length));
  const orphans = new Map<number, Orphan[]>();
  const parent = { lineage: DEPTH_MASK, startMs: 0.5, endMs: 0.5 };
  forEachRequest(draft, (row, block, index) => {
    if ((placings[block]![index] = placing(row, parent, slackMs)) === INSIDE) return;
    const { lineage, startMs, endMs } = row;
    [parent.lineage, parent.startMs, parent.endMs] = [lineage, startMs, endMs];
    if ((lineage & DEPTH_MASK) === 0) return;
    if (!orphans.has(lineage >> 3)) orphans.set(lineage >> 3, []);
    orphans.get(lineage >> 3)!.push({ lineage, startMs, endMs, placings: placings[block]!, index });
  });
  if (orphans.size === 0) return placings;
  for (const family of orphans.values()) family.sort((a, b) => a.startMs - b.startMs);
  forEachRequest(draft, (row) => {
    const family = orphans.get(row.lineage >> 3);
    if (!family) return;
    for (let next = firstFrom(family, row.startMs); family[next] && family[next]!.startMs <= row.endMs; next++) {
      const orphan = family[next]!;
      orphan.placings[orphan.index] = Math.max(orphan.placings[orphan.index]!, placing(orphan, row, slackMs));
    }
  });
  return placings;
}

function tally(blocks: SampleBlock[], placings: Uint8Array[], labelCount: number): Float64Array[] {
  const tallies = [OUTSIDE, AT_THE_END, INSIDE].map(() => new Float64Array(labelCount));
  blocks.forEach(({ length, label }, block) => {
    for (let index = 0; index < length; index++) tallies[placings[block]![index]!]![label[index]!]!++;
  });
  return tallies;
}

/** Gives the label under which some rows of label `id` are sub-results. Bytes are known only by label, so are shared out. */
function subResultLabel({ labels }: Recording, id: number, share: number): number {
  const label = labels[id]!;
  if (share === 1) {
    label.kind = 'sub-result';
    return id;
  }
  const twin = { ...label, kind: 'sub-result' as const };
  for (const key of ['receivedBytes', 'sentBytes'] as const) {
    if (label[key] !== null) label[key] -= twin[key] = Math.round(label[key] * share);
  }
  return labels.push(twin) - 1;
}

/**
 * In JMeter's CSV a sub-result is an ordinary row. It is told by three things together: its label is the parent's with
 * "-number" added, it ran on the parent's thread, and it lies within the parent's time.
 */
export function markSubResults(draft: Draft): void {
  if (!mayHaveSubResults(draft)) return;
  const { recording } = draft;
  const placings = placeRows(draft);

  const [outside, atTheEnd, inside] = tally(recording.blocks, placings, recording.labels.length) as [
    Float64Array,
    Float64Array,
    Float64Array,
  ];
  const moves = Array.from(inside, (_, id) => {
    const count = outside[id]! + atTheEnd[id]! + inside[id]!;
    // A doubtful row goes with most of its label's other rows.
    const least = inside[id]! >= outside[id]! ? AT_THE_END : INSIDE;
    const moved = inside[id]! + (least === AT_THE_END ? atTheEnd[id]! : 0);
    return { least, to: moved > 0 ? subResultLabel(recording, id, moved / count) : id };
  });
  recording.blocks.forEach(({ length, label }, block) => {
    for (let index = 0; index < length; index++) {
      const { least, to } = moves[label[index]!]!;
      if (placings[block]![index]! >= least) label[index] = to;
    }
  });
}
