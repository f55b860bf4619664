import type { Recording } from '../../model/recording.js';
import type { Load } from '../../model/run-facts.js';
import { sum } from '../numbers.js';
import type { Measured } from './samples/measure.js';
import type { RunSources } from './sources.js';

/** Exact, unless a flow also has a first step's label further on. A failure may have ended its journey before that. */
function journeysBegun(
  { arrivals, counts }: Measured,
  { laterUses = 0 }: NonNullable<Load['journeys']>,
  leftOut = 0,
): number {
  const sent = leftOut + sum(arrivals.buckets.map((bucket) => bucket.sent));
  return Math.min(sent, Math.round((sent + counts.failed * laterUses) / (1 + laterUses)));
}

/**
 * The iterations of a plan of one's own, where there are signs that they were fewer than its requests. Under an arrival
 * rate, each has a thread. Users who stopped early made as many as the commonest label shows, and the others all theirs.
 */
function countIterations({ threads, warnings }: Recording, load: Load, { counts, requestRows }: Measured, leftOut = 0) {
  if (load.planned === null) return undefined;
  const mostLost = warnings.find(({ code }) => code === 'users-stopped')?.count;
  const commonest = leftOut + Math.max(...requestRows.map(({ succeeded, failed }) => succeeded + failed));
  const begun = load.model === 'open' ? threads : mostLost && Math.max(commonest, load.planned - mostLost);
  return begun && begun < counts.requests + leftOut ? begun : undefined;
}

/** What was begun of a plan that counts several requests as one; undefined where requests stand for it. */
export function countJourneys(
  recording: Recording,
  load: Load,
  measured: Measured,
  chosen: RunSources['chosen'],
): number | undefined {
  return load.journeys
    ? journeysBegun(measured, load.journeys, chosen?.firstStepsLeftOut)
    : countIterations(recording, load, measured, chosen?.leftOut.byLabel);
}
