// A row for each statement of a label and the line that makes it.
import type { MadeCall, ServedRequest, Site } from '../../model/call-events.js';
import { leastRepeats } from '../../model/call-faults.js';
import type { Call } from '../../model/calls.js';
import { groupBy, highest, lowest, median, rounded, sum } from '../numbers.js';
import { siteKey } from './sites.js';

/** The time of a request that each of its calls took. Those that ran at once share it. */
function shareTime({ endMs, calls }: ServedRequest, lastMs: number): Map<MadeCall, number> {
  const clip = (ms: number | null) => Math.min(ms ?? lastMs, endMs ?? lastMs);
  const edges = calls
    .flatMap((call) => [
      { call, atMs: clip(call.startMs), change: 1 },
      { call, atMs: Math.max(clip(call.startMs), clip(call.endMs)), change: -1 },
    ])
    .sort((a, b) => a.atMs - b.atMs);
  const shares = new Map<MadeCall, number>();
  // What a call that had been running from the start would have got so far.
  let [running, earnedMs, beforeMs] = [0, 0, 0];
  for (const { call, atMs, change } of edges) {
    if (running > 0) earnedMs += (atMs - beforeMs) / running;
    [running, beforeMs] = [running + change, atMs];
    shares.set(call, (shares.get(call) ?? 0) - change * earnedMs);
  }
  return shares;
}

/** One line's paths that differ in a word, as in /rates/EUR and /rates/USD, have a parameter there. */
export function foldParameters(calls: MadeCall[], findSite: (call: MadeCall) => Site): void {
  const shapeOf = ({ statement }: MadeCall) => statement.replace(/\/[^/]*/g, '/');
  const outgoing = calls.filter(({ kind }) => kind === 'http');
  for (const alike of groupBy(outgoing, (call) => `${shapeOf(call)} ${siteKey(findSite(call))}`)) {
    const paths = [...new Set(alike.map(({ statement }) => statement))].map((statement) => statement.split('/'));
    const folded = paths[0]!.map((segment, at) => (paths.every((path) => path[at] === segment) ? segment : ':id'));
    if (findSite(alike[0]!).file !== null) for (const call of alike) call.statement = folded.join('/');
  }
}

/** From the first of a request's repeats to the last, with the work between them but without its other statements. */
function timeLoop(repeats: MadeCall[], shares: Map<MadeCall, number>, lastMs: number): number {
  const fromMs = lowest(repeats.map(({ startMs }) => startMs))!;
  const toMs = Math.min(lastMs, highest(repeats.map(({ endMs }) => endMs ?? lastMs))!);
  const own = new Set(repeats);
  const isOther = (call: MadeCall) =>
    call.kind !== 'pool' && !own.has(call) && call.startMs >= fromMs && call.startMs < toMs;
  return Math.max(0, toMs - fromMs - sum([...shares].map(([call, ms]) => (isOther(call) ? ms : 0))));
}

export function addUpCalls(
  label: string | null,
  requests: ServedRequest[],
  findSite: (call: MadeCall) => Site,
  lastMs: number,
): Call[] {
  const made = requests.flatMap((request) => {
    const shares = shareTime(request, lastMs);
    return [...shares].map(([call, ms]) => ({ request, shares, call, ms, site: findSite(call) }));
  });
  return groupBy(made, ({ call, site }) => `${call.kind} ${call.statement} ${siteKey(site)}`).map((alike) => {
    const { call, site } = alike[0]!;
    const perRequest = (total: number) => rounded(total / requests.length);
    const byRequest = groupBy(alike, ({ request }) => request);
    const repeats = median(byRequest.map(({ length }) => length))!;
    const timeOwnLoop = (own: typeof alike) =>
      timeLoop(
        own.map((each) => each.call),
        own[0]!.shares,
        own[0]!.request.endMs ?? lastMs,
      );
    const isLoop = call.kind !== 'pool' && repeats >= leastRepeats;
    return {
      label,
      kind: call.kind,
      statement: call.statement,
      perRequest: perRequest(alike.length),
      msPerRequest: perRequest(sum(alike.map(({ ms }) => ms))),
      medianMs: rounded(median(alike.map(({ call }) => (call.endMs ?? lastMs) - call.startMs))!),
      repeats,
      ...(isLoop && { loopMsPerRequest: perRequest(sum(byRequest.map(timeOwnLoop))) }),
      failedPerRequest: perRequest(alike.filter(({ call }) => call.hasFailed).length),
      ...site,
    };
  });
}
