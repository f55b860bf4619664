import type { Load } from '../../model/run-facts.js';
import type { Diagnosis, Run } from '../../model/run.js';
import type { MachineUse } from '../generator.js';
import { highest } from '../numbers.js';
import type { Bucket } from '../samples/traffic.js';
import type { ServerFigures } from '../server.js';
import { joined, type Stretch, stretchesOf, within } from '../stretches.js';
import { duration } from '../words.js';

/** All that a diagnosis may draw on. */
export interface Signs extends Pick<Run, 'summary' | 'timeline' | 'bursts' | 'errors'> {
  buckets: readonly Bucket[];
  figures: ServerFigures | null;
  machine: MachineUse | null;
  model: Load['model'];
  /** What a request takes when it waits for nothing: each label's quickest success, weighted by its requests. */
  unloadedMs: number;
}

export const shortestSeconds = 3;
const mostSpans = 20;

export function secondsOf(stretches: readonly Stretch[], { timeline }: Signs): number {
  return stretches.reduce((total, { from, to }) => total + to - from, 0) * timeline.bucketSeconds;
}

/** The stretches in which a sign lasts, across lapses of one bucket. */
export function lasting(flags: readonly boolean[], signs: Signs): Stretch[] {
  return joined(stretchesOf(flags), 1).filter(
    (stretch) => within(flags, [stretch]).filter(Boolean).length * signs.timeline.bucketSeconds >= shortestSeconds,
  );
}

/** A busy, healthy pool has a queue too, but clears it far sooner than this. */
const longQueueSeconds = 0.05;

export function hasStandingQueue({ figures }: Signs, bucket: number): boolean {
  const queue = figures?.standingQueue[bucket] ?? 0;
  return queue >= Math.max(2, longQueueSeconds * (figures?.server.timeline.workItemsPerSecond?.[bucket] ?? 0));
}

export function latencyEvidence(stretches: readonly Stretch[], signs: Signs, referenceMs: number): string[] {
  const worst = highest(within(signs.timeline.p50Ms, stretches));
  if (worst === null || worst < 1.25 * referenceMs) return [];
  return [`The median latency reached ${duration(worst)}, against ${duration(referenceMs)} at best.`];
}

export function diagnosis(
  signs: Signs,
  stretches: readonly Stretch[],
  finding: Pick<Diagnosis, 'cause' | 'headline' | 'evidence'> & Partial<Diagnosis>,
): Diagnosis {
  let shown = stretches;
  for (let gap = 2; shown.length > mostSpans; gap *= 2) shown = joined(shown, gap);
  const { bucketSeconds } = signs.timeline;
  const spans = shown.map(({ from, to }) => ({ fromSeconds: from * bucketSeconds, toSeconds: to * bucketSeconds }));
  return { threadsNeeded: null, threadsAvailable: null, spans, ...finding };
}
