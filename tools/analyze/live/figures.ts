import type { LiveFigures } from '../../model/live.js';
import type { Recording } from '../../model/recording.js';
import { redact } from '../../text/redact.js';
import { groupBy, lowest, sum } from '../numbers.js';
import { computeLatencyStats } from '../measure/samples/sorted.js';
import { failedIn, isRecent, requestsIn, stretchOf, type Stretch } from './recent.js';

export type ClientFigures = Omit<LiveFigures, 'variant' | 'repeat' | 'queue' | 'loopDelayMs'>;

export const noFigures: ClientFigures = {
  ...{ requestsPerSecond: 0, p95Ms: null, errorRate: null, commonestError: null },
  ...{ requests: 0, failed: 0, dropped: null },
};

function commonestError(stretches: Stretch[]): string | null {
  const [first] = groupBy(
    stretches.flatMap(({ failures }) => [...failures]),
    ([cause]) => cause,
  )
    .map((alike) => ({ cause: alike[0]![0], count: sum(alike.map(([, count]) => count)) }))
    .sort((a, b) => b.count - a.count);
  return first ? redact(first.cause) : null;
}

/** Gives a function that is fed the samples written between two times, and answers with the run's figures by then. */
export function figuresFollower(): (latest: Recording, fromMs: number, nowMs: number) => ClientFigures {
  let recent: Stretch[] = [];
  let [requests, failed] = [0, 0];
  return (latest, fromMs, nowMs) => {
    // The load began at some time since the last look.
    if (requests === 0) fromMs = Math.min(Math.max(fromMs, firstStartMs(latest)), nowMs - 250);
    const isRequest = latest.labels.map(({ kind }) => kind === 'request');
    const stretch = stretchOf(latest, isRequest, fromMs);
    recent = [...recent.filter((each) => isRecent(each.fromMs, nowMs)), stretch];
    requests += stretch.requests;
    failed += failedIn([stretch]);
    const ended = requestsIn(recent);
    return {
      requestsPerSecond: (1000 * ended) / (nowMs - recent[0]!.fromMs),
      p95Ms: computeLatencyStats(recent.map(({ successes }) => successes))?.p95 ?? null,
      errorRate: ended === 0 ? null : failedIn(recent) / ended,
      commonestError: commonestError(recent),
      requests,
      failed,
      dropped: latest.dropped && sum(latest.dropped.values()),
    };
  };
}

function firstStartMs({ blocks }: Recording): number {
  return lowest(blocks.map(({ startMs }) => startMs.reduce((a, b) => Math.min(a, b)))) ?? 0;
}
