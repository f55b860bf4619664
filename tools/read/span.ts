import type { Recording } from '../model/recording.js';

export interface Span {
  startMs: number;
  endMs: number;
}

/** The samples that started in one second: from the first start to the last response. */
export interface Activity extends Span {
  second: number;
  samples: number;
}

const RECENT_SECONDS = 256;
/** Of the samples at either end of a file, the share that can have stray timestamps. */
const STRAY_SHARE = 0.001;
const LEAST_STRAY_GAP_MS = 10 * 60_000;

export function lengthOf({ startMs, endMs }: Span): number {
  return endMs - startMs;
}

function everySecond({ blocks }: Recording): Activity[] {
  const bySecond = new Map<number, Activity>();
  const recent = new Array<Activity>(RECENT_SECONDS).fill({ second: -1, samples: 0, startMs: 0.5, endMs: 0.5 });
  for (const { length, startMs, latencyMs } of blocks) {
    for (let index = 0; index < length; index++) {
      const start = startMs[index]!;
      const end = start + latencyMs[index]!;
      const second = Math.floor(start / 1000);
      let activity = recent[second & (RECENT_SECONDS - 1)]!;
      if (activity.second !== second) {
        activity = bySecond.get(second) ?? { second, samples: 0, startMs: start, endMs: end };
        bySecond.set(second, (recent[second & (RECENT_SECONDS - 1)] = activity));
      }
      activity.samples++;
      if (start < activity.startMs) activity.startMs = start;
      if (end > activity.endMs) activity.endMs = end;
    }
  }
  return [...bySecond.values()].sort((a, b) => a.second - b.second);
}

/** In time order, without the few samples at either end that lie further from the rest than the rest is long. */
export function activityOf(recording: Recording): Activity[] {
  const seconds = everySecond(recording);
  const total = seconds.reduce((sum, { samples }) => sum + samples, 0);
  if (total < 3) return seconds;
  const isPastStrays = () => {
    let spare = Math.max(1, total * STRAY_SHARE);
    return ({ samples }: Activity) => (spare -= samples) < 0;
  };
  let [first, last] = [seconds.findIndex(isPastStrays()), seconds.findLastIndex(isPastStrays())];
  const between = (earlier: number, later: number) => seconds[later]!.startMs - seconds[earlier]!.startMs;
  const reachMs = Math.max(LEAST_STRAY_GAP_MS, between(first, last));
  while (first > 0 && between(first - 1, first) <= reachMs) first--;
  while (last < seconds.length - 1 && between(last, last + 1) <= reachMs) last++;
  return seconds.slice(first, last + 1);
}

/** From the first start to the last response, over samples of every kind, stray timestamps aside. */
export function spanOf(recording: Recording): Span {
  const seconds = activityOf(recording);
  return { startMs: seconds[0]!.startMs, endMs: seconds.reduce((latest, { endMs }) => Math.max(latest, endMs), 0) };
}
