// How many queries a request makes, by the extra run.
import type { Call, CallRecording } from '../../model/calls.js';
import { limits } from '../../model/limits.js';
import type { Run } from '../../model/run.js';
import { list, percent, verb } from '../../text/words.js';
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

/** A probe also names the clients of other servers that it has no hook for. They send no query. */
const OUTGOING_CLIENT = /http|grpc|curl|webclient|ktor|niquests|treq/i;

/** The label, or with null any, if it failed in the extra run, where a request may then have ended before its queries. */
export const findFailing = ({ extraRun }: Partial<CallRecording>, label: string | null) =>
  extraRun?.failing?.find((row) => label === null || row.label === label);

/** Why there may be more queries than were counted, of one label or of any, as a clause. */
export function findUncounted(recording: Partial<CallRecording>, label: string | null = null): string | undefined {
  const { unhooked = [], problems = [] } = recording.extraRun ?? {};
  const drivers = unhooked.filter((name) => !OUTGOING_CLIENT.test(name));
  if (drivers.length > 0)
    return `${list(drivers)} ${verb(drivers.length, 'have', 'has')} no hook, so queries may be missing`;
  if (problems[0]) return `queries may be missing (${problems[0].replace(/\.$/, '')})`;
  const failing = findFailing(recording, label);
  const whose = failing?.label ? `"${failing.label}"` : 'the requests';
  return failing && `${percent(failing.errorRate)} of ${whose} failed in the extra run, so queries may be missing`;
}

/** The same, of what a change may have caused: no driver that lacks a hook, and nothing that the earlier side had too. */
export function findNewlyUncounted({ extraRun }: Partial<CallRecording>, earlier: Partial<CallRecording>) {
  if (!extraRun) return undefined;
  const withoutCounts = (problem: string) => problem.replace(/\d[\d,.]*/g, '');
  const known = new Set(earlier.extraRun?.problems.map(withoutCounts));
  const problems = extraRun.problems.filter((problem) => !known.has(withoutCounts(problem)));
  const failing = (extraRun.failing ?? []).filter(({ label }) => !findFailing(earlier, label));
  return findUncounted({ extraRun: { ...extraRun, unhooked: [], problems, failing } });
}
