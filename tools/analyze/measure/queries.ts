// How many queries a request makes, by the extra run.
import type { Call, CallRecording } from '../../model/calls.js';
import { limits } from '../../model/limits.js';
import type { Run } from '../../model/run.js';
import { list, verb } from '../../text/words.js';
import { sum } from '../numbers.js';

export interface QueryCount {
  perRequest: number;
  /** Of `perRequest`; 0 where every request made the same queries. */
  variance: number;
  /** Those that were counted. */
  requests: number;
}

/** Of one label, or with null of all requests. */
export const listQueries = ({ calls = [] }: Partial<CallRecording>, label: string | null): Call[] =>
  calls.filter((call) => call.kind === 'query' && (label === null || call.label === label));

/** Between requests. It is exact for a query that some requests skip, and generous for a loop whose length varies. */
function estimateDeviation({ perRequest, repeats }: Call): number {
  const ofLength = repeats > 1 && perRequest !== repeats ? perRequest / 2 : 0;
  return Math.sqrt(perRequest * Math.abs(repeats - perRequest) + ofLength ** 2);
}

/** Undefined where it was not measured. */
export function countQueries(recording: Partial<CallRecording>, label: string | null): QueryCount | undefined {
  const { extraRun } = recording;
  if (!extraRun) return undefined;
  // The extra run is skipped for a service that has no client.
  if (extraRun.seconds === 0 && extraRun.problems.length === 0)
    return { perRequest: 0, variance: 0, requests: Infinity };
  const rows = extraRun.labels.filter((row) => label === null || row.label === label);
  const requests = sum(rows.map((row) => row.requests));
  if (requests === 0) return undefined;
  const shares = new Map(rows.map((row) => [row.label, row.requests / requests]));
  const total = (read: (call: Call) => number) =>
    sum(listQueries(recording, label).map((call) => read(call) * (shares.get(call.label) ?? 0)));
  return {
    perRequest: Number(total((call) => call.perRequest).toFixed(2)),
    // Queries tend to come together, as on a miss of a cache, so their deviations add up.
    variance: total(estimateDeviation) ** 2 / requests,
    requests,
  };
}

/** In quotes, the labels that a count of the whole lacks, as after a later --fold, if they are a notable part of it. */
export function listUnseenLabels({ extraRun }: Partial<CallRecording>, { labels, summary }: Run): string[] {
  const seen = new Set(extraRun?.labels.map(({ label }) => label));
  if (seen.size === 0 || seen.has(null)) return [];
  const unseen = labels.filter(({ name, kind }) => kind === 'request' && !seen.has(name));
  const isNotable = sum(unseen.map(({ requests }) => requests)) > limits.notableLoss * summary.requests;
  return isNotable ? unseen.map(({ name }) => `"${name}"`) : [];
}

/** Why there may be more queries than were counted, as a clause. */
export function findUncounted({ extraRun }: Partial<CallRecording>): string | undefined {
  const { unhooked = [], problems = [] } = extraRun ?? {};
  if (unhooked.length > 0)
    return `${list(unhooked)} ${verb(unhooked.length, 'have', 'has')} no hook, so queries may be missing`;
  return problems[0] && `queries may be missing (${problems[0].replace(/\.$/, '')})`;
}
