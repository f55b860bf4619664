// Adds up the events of the extra run into what is stored of it.
import type { CallEvents, ExtraRunTimes, ServedRequest } from '../../model/call-events.js';
import type { Call, CallRecording, ExtraRun } from '../../model/calls.js';
import { number } from '../../text/words.js';
import { groupBy, mean, rounded, sum, toSeconds } from '../numbers.js';
import { findHandlers } from './handlers.js';
import { addUpPools, poolSiteFinder } from './pools.js';
import { siteFinder } from './sites.js';
import { addUpCalls, foldParameters } from './statements.js';

/** In this first part of the load, the service opens connections and fills caches. */
const SETTLING_SHARE = 0.25;
const MOST_STATEMENTS = 50;

/** A label's requests that best stand for it. One late in a long journey may have been sent only in the trial. */
function pickTypical(requests: ServedRequest[], { collections }: CallEvents, { fromMs, toMs }: ExtraRunTimes) {
  const loaded = requests.filter(({ startMs }) => startMs >= fromMs);
  const settled = loaded.filter(({ startMs }) => startMs >= fromMs + SETTLING_SHARE * (toMs - fromMs));
  const pauses = collections.flat();
  const unpaused = settled.filter(({ startMs, endMs }) =>
    pauses.every((pause) => startMs > 2 * pause.endMs - pause.startMs || (endMs ?? Infinity) < pause.startMs),
  );
  // The probe's own collections hold up a few quick requests, and the backlog takes as long again. A slow one is bound to meet one.
  if (unpaused.length > 0.8 * settled.length) return unpaused;
  return [settled, loaded, requests].find(({ length }) => length > 0)!;
}

/** The rest of a label's statements become one row of each kind, so that its totals hold. */
function foldRest(calls: Call[]): Call[] {
  const sorted = calls.toSorted((a, b) => b.msPerRequest - a.msPerRequest);
  const rest = groupBy(sorted.slice(MOST_STATEMENTS), ({ kind }) => kind).map((alike): Call => {
    const total = (key: 'perRequest' | 'msPerRequest' | 'failedPerRequest') =>
      rounded(sum(alike.map((call) => call[key])));
    return {
      label: alike[0]!.label,
      kind: alike[0]!.kind,
      medianMs: alike[0]!.medianMs,
      statement: `(${alike.length} others)`,
      perRequest: total('perRequest'),
      msPerRequest: total('msPerRequest'),
      failedPerRequest: total('failedPerRequest'),
      ...{ repeats: 1, function: null, file: null, line: null },
    };
  });
  return [...sorted.slice(0, MOST_STATEMENTS), ...rest];
}

function followLiveHeap({ collections, requests }: CallEvents, { fromMs }: ExtraRunTimes): ExtraRun['liveHeap'] {
  const processes = collections
    .map((own) => own.filter(({ endMs }) => endMs >= fromMs))
    .filter(({ length }) => length > 0);
  const shortest = processes.toSorted((a, b) => a.length - b.length)[0] ?? [];
  return shortest.map((_, index) => {
    const atOnce = processes.map((own) => own.at(index - shortest.length)!);
    const atMs = mean(atOnce.map(({ endMs }) => endMs));
    return {
      atSeconds: toSeconds(atMs - fromMs),
      bytes: sum(atOnce.map(({ liveBytes }) => liveBytes)),
      requests: requests.filter(({ startMs }) => startMs >= fromMs && startMs <= atMs).length,
      inFlight: requests.filter(({ startMs, endMs }) => startMs <= atMs && (endMs ?? Infinity) > atMs).length,
    };
  });
}

function listProblems(
  { problems, strayQueriesMs }: CallEvents,
  requests: number,
  { fromMs, toMs }: ExtraRunTimes,
): string[] {
  if (requests === 0)
    return problems.length > 0 ? problems : ['The probe saw no request in the extra run, so it knows no calls.'];
  // A few are background work. More may be those of requests that the probe lost track of, as in a queue of jobs.
  const strays = strayQueriesMs.filter((ms) => ms >= fromMs && ms <= toMs).length;
  return 2 * strays < requests
    ? problems
    : [...problems, `Of the queries, ${number(strays)} belonged to no request, and no label counts them.`];
}

export function summarizeCalls(
  events: CallEvents,
  findLabel: (request: ServedRequest) => string | null,
  planned: ExtraRunTimes,
): CallRecording {
  const cutMs = events.cutMs ?? Infinity;
  const requests = events.requests.filter(({ endMs }) => (endMs ?? Infinity) <= cutMs);
  const loaded = requests.filter(({ startMs }) => startMs >= planned.fromMs);
  const fromMs = loaded.reduce((first, { startMs }) => Math.min(first, startMs), planned.toMs - 1);
  const times = {
    fromMs,
    toMs: Math.max(fromMs + 1, Math.min(planned.toMs, cutMs)),
    restedMs: Math.min(planned.restedMs, cutMs),
  };

  const made = requests.flatMap(({ calls }) => calls);
  const findSite = siteFinder(
    made.filter(({ kind }) => kind !== 'pool'),
    ({ statement }) => statement,
  );
  const findPoolSite = poolSiteFinder(events.pools);
  foldParameters(made, findSite);

  const labels = groupBy(requests, findLabel)
    .map((own) => ({ label: findLabel(own[0]!), typical: pickTypical(own, events, times) }))
    // Before the load, what has no label is a check of whether the service is ready.
    .filter(({ label, typical }) => label !== null || typical[0]!.startMs >= fromMs);
  const calls = labels.flatMap(({ label, typical }) =>
    foldRest(
      addUpCalls(label, typical, (call) => (call.kind === 'pool' ? findPoolSite : findSite)(call), times.restedMs),
    ),
  );
  const handlers = findHandlers(labels.map(({ typical }) => typical.flatMap((request) => request.calls)));
  return {
    calls: calls.sort((a, b) => b.msPerRequest - a.msPerRequest),
    extraRun: {
      seconds: loaded.length > 0 ? toSeconds(times.toMs - fromMs) : 0,
      labels: labels.map(({ label, typical }, index) => ({
        label,
        requests: typical.length,
        unfinished: typical.filter(({ endMs }) => endMs === null).length,
        meanMs: rounded(mean(typical.map(({ startMs, endMs }) => (endMs ?? times.restedMs) - startMs))),
        ...(handlers[index] && { handler: handlers[index] }),
      })),
      pools: addUpPools(events.pools, findLabel, findPoolSite, times),
      liveHeap: followLiveHeap(events, times).filter(({ atSeconds }) => fromMs + 1000 * atSeconds <= times.restedMs),
      unhooked: events.unhooked,
      problems: listProblems(events, loaded.length, times),
    },
  };
}
