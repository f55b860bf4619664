import type { SampleBlock } from '../../model/recording.js';
import { sum } from '../numbers.js';

/** Samples that start outside it have stray timestamps: they are counted, but have no place in time. */
export interface Window {
  fromMs: number;
  toMs: number;
  strays: number;
}

type Counts = Map<number, number>;

const minuteMs = 60_000;
const largestStrayShare = 0.001;
const shortestStrayGapMinutes = 10;
const fewestSamplesWithStray = 5;

function countByMinute({ startMs, label, length }: SampleBlock, isRequest: Uint8Array, counts: Counts): void {
  let fromMs = 0;
  let count = 0;
  for (let row = 0; row < length; row++) {
    if (isRequest[label[row]!] === 0) continue;
    const start = startMs[row]!;
    if (start < fromMs || start >= fromMs + minuteMs) {
      add(counts, fromMs, count);
      fromMs = Math.floor(start / minuteMs) * minuteMs;
      count = 0;
    }
    count++;
  }
  add(counts, fromMs, count);
}

function add(counts: Counts, fromMs: number, count: number): void {
  if (count > 0) counts.set(fromMs, (counts.get(fromMs) ?? 0) + count);
}

/** Leaves out the few requests at either end that lie further from the rest than the rest is long. */
export function findWindow(blocks: readonly SampleBlock[], isRequest: Uint8Array): Window {
  const counts: Counts = new Map();
  for (const block of blocks) countByMinute(block, isRequest, counts);
  const total = sum(counts.values());
  if (total < fewestSamplesWithStray) return { fromMs: -Infinity, toMs: Infinity, strays: 0 };

  const minutes = [...counts.keys()].sort((a, b) => a - b);
  const countAt = (index: number) => counts.get(minutes[index]!)!;
  const allowance = Math.max(1, total * largestStrayShare);
  let first = 0;
  let last = minutes.length - 1;
  for (let passed = countAt(first); passed <= allowance; passed += countAt(first)) first++;
  for (let passed = countAt(last); passed <= allowance; passed += countAt(last)) last--;

  const reachMs = Math.max(shortestStrayGapMinutes * minuteMs, minutes[last]! - minutes[first]!);
  while (first > 0 && minutes[first]! - minutes[first - 1]! <= reachMs) first--;
  while (last < minutes.length - 1 && minutes[last + 1]! - minutes[last]! <= reachMs) last++;
  const kept = sum(minutes.slice(first, last + 1).map((minute) => counts.get(minute)!));
  return { fromMs: minutes[first]! - reachMs, toMs: minutes[last]! + reachMs, strays: total - kept };
}
