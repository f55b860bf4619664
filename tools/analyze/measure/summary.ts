import type { Spike, Summary, Timeline } from '../../model/run.js';
import { highest, lowest, sum, toSeconds } from '../numbers.js';
import { countJourneys } from './journeys.js';
import { measureIdleMs } from './samples/gaps.js';
import { countRequests } from './samples/latency.js';
import type { Measured } from './samples/measure.js';
import type { RunSources } from './sources.js';

/** A run without requests has neither measurements nor a timeline. */
export function buildSummary(
  { recording, facts, chosen }: RunSources,
  measured?: Measured,
  timeline?: Timeline,
): Summary {
  const durationMs = measured ? measured.clock.lastEndMs - measured.clock.firstStartMs : 0;
  const idleMs = measured ? measureIdleMs(measured.traffic, measured.clock, measured.counts.requests) : 0;
  const succeeded = sum(measured?.traffic.buckets.map((bucket) => bucket.succeeded) ?? []);
  const perSecond = (milliseconds: number) => (milliseconds > 0 ? (succeeded * 1000) / milliseconds : null);
  const journeys = facts && measured && countJourneys(recording!, facts.load, measured, chosen);
  return {
    ...(measured?.counts ?? { ...countRequests([]), unanswered: 0 }),
    engineDurationMs: measured?.engineDurationMs ?? null,
    planned: facts?.load.planned ?? null,
    ...(typeof journeys === 'number' && { journeys }),
    dropped: recording?.dropped ? sum(recording.dropped.values()) : null,
    interrupted: facts?.interrupted ?? null,
    ...(chosen && { leftOut: chosen.leftOut }),
    durationSeconds: measured ? durationMs / 1000 : null,
    successPerSecond: perSecond(durationMs),
    activeSuccessPerSecond: perSecond(durationMs - idleMs),
    peakInFlight: highest(timeline?.inFlight ?? []),
  };
}

/** The break and the recovery are left for the budgets to fill in. */
export function measureSpike({ errors, clock }: Measured, timeline: Timeline): Spike {
  const peak = highest(timeline.inFlight)!;
  return {
    budgetBroke: null,
    recovered: null,
    recoverySeconds: null,
    unjudged: true,
    firstErrorAtSeconds: lowest(errors.map((error) => error.firstAtSeconds)),
    peakBacklog: { atSeconds: timeline.inFlight.indexOf(peak) * clock.bucketSeconds, requests: peak },
    drainSeconds: toSeconds(clock.lastEndMs - clock.lastStartMs),
  };
}
