import { limits } from '../../model/limits.js';
import { RECENT_SECONDS } from '../../model/live.js';
import type { Recording } from '../../model/recording.js';
import { sum } from '../numbers.js';
import type { SortedPart } from '../measure/samples/sorted.js';

/** The requests that an engine wrote between two looks at its file. */
export interface Stretch {
  fromMs: number;
  requests: number;
  successes: SortedPart;
  /** The failures that are not known to have got no response. */
  rejections: SortedPart;
  /** How many failed, by cause. */
  failures: Map<string, number>;
}

export const requestsIn = (stretches: Stretch[]): number => sum(stretches.map(({ requests }) => requests));
export const failedIn = (stretches: Stretch[]): number =>
  sum(stretches.flatMap(({ failures }) => [...failures.values()]));

function sortedPartOf(latencies: number[]): SortedPart {
  return { values: Float64Array.from(latencies).sort(), upTo: null, count: latencies.length, totalMs: sum(latencies) };
}

/** `includes` has an entry for each label of the recording. */
export function stretchOf({ blocks, causes, failureKinds }: Recording, includes: boolean[], fromMs: number): Stretch {
  const [successes, rejections]: [number[], number[]] = [[], []];
  const failures = new Map<string, number>();
  let requests = 0;
  for (const { length, label, cause, latencyMs } of blocks) {
    for (let row = 0; row < length; row++) {
      if (!includes[label[row]!]) continue;
      requests++;
      const id = cause[row]!;
      if (id !== 0) failures.set(causes[id]!, (failures.get(causes[id]!) ?? 0) + 1);
      if (failureKinds[id] !== 'unanswered') (id === 0 ? successes : rejections).push(latencyMs[row]!);
    }
  }
  return { fromMs, requests, successes: sortedPartOf(successes), rejections: sortedPartOf(rejections), failures };
}

/** Looks are about a second apart, so half of one is slack. */
export const isRecent = (fromMs: number, nowMs: number): boolean => nowMs - fromMs < (RECENT_SECONDS + 0.5) * 1000;

/** The recent stretches, and as many earlier ones as it takes to have enough requests for a percentile. */
export function withoutStale(stretches: Stretch[], nowMs: number): Stretch[] {
  const kept = stretches.filter(({ requests, fromMs }) => requests > 0 || isRecent(fromMs, nowMs));
  while (kept[0] && !isRecent(kept[0].fromMs, nowMs) && requestsIn(kept.slice(1)) >= limits.fewestRequests)
    kept.shift();
  return kept;
}
