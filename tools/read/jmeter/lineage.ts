// A lineage is one number for each CSV row, by which a sub-result is tied to its parent:
// 21 bits for the thread, 8 for a hash of the label's root, and 3 for the label's depth.
import { hashOf } from '../collect/labels.js';

const DEPTH_MASK = 7;
const LABEL_BITS = 11;
export const THREAD_SLOTS = 2 ** (32 - LABEL_BITS);

/** In place of a depth: the row is labelled with its own URL, as a sub-result is when renaming is off. */
export const OWN_URL = DEPTH_MASK;

/** JMeter labels the sub-results of "Home" as "Home-0", "Home-1" and, a level deeper, "Home-1-0". */
export function labelLineage(label: string): number {
  let [root, depth] = [label.normalize(), 0];
  for (let suffix; depth < OWN_URL - 1 && (suffix = /-\d{1,9}$/.exec(root)); depth++)
    root = root.slice(0, suffix.index);
  return ((hashOf(root) >>> 24) << 3) | depth;
}

export function threadLineage(groupHash: number, threadNumber: number): number {
  return (groupHash + threadNumber) << LABEL_BITS;
}

export function threadSlotOf(lineage: number): number {
  return lineage >>> LABEL_BITS;
}

export function mayBeChild(lineage: number): boolean {
  return (lineage & DEPTH_MASK) !== 0;
}

/** Whether the thread and the labels allow the one row to be a sub-result of the other. */
export function areKin(child: number, parent: number): boolean {
  const childDepth = child & DEPTH_MASK;
  const parentDepth = parent & DEPTH_MASK;
  if (childDepth === OWN_URL) return parentDepth !== OWN_URL && (child ^ parent) >>> LABEL_BITS === 0;
  return (child ^ parent) >>> 3 === 0 && childDepth > parentDepth % OWN_URL;
}
