// Divides the time of each label's mean request into its parts.
import type { Call, CallRecording, Pool } from '../../../model/calls.js';
import { limits } from '../../../model/limits.js';
import type { Label } from '../../../model/run.js';
import type { RecordedStack } from '../../../model/stacks.js';
import { type Time, type TimePart, timeParts } from '../../../model/time.js';
import { groupBy, rounded, sum } from '../../numbers.js';

/** Thread time of one part, in all. `labels` are those whose requests it served; empty where that is not known. */
export interface Spent {
  part: TimePart;
  ms: number;
  labels: Label[];
  /** It was measured, and cannot have been a part of a call, as an embedded database's computing is. */
  precedesCalls: boolean;
}

/** A call, with the milliseconds of its label's mean request that the measured run leaves to it. */
export type TimedCall = Call & { ms: number };

export const meanMs = ({ latencyMs }: Label) => latencyMs.all?.mean ?? 0;
export const quickestMs = ({ latencyMs }: Label) => latencyMs.succeeded?.min ?? 0;
/** Of all the requests of these labels. */
export const addUpMs = (labels: Label[], readMs: (label: Label) => number) =>
  sum(labels.map((label) => label.requests * readMs(label)));
/** Beside any queue, which is the wake of something else. */
export const findLargestPart = ({ time }: Label): TimePart =>
  timeParts.filter((part) => part !== 'queued').reduce((a, b) => (time![b] > time![a] ? b : a));
export const isOftenFull = ({ fullShare }: Pool) => fullShare >= limits.culpritShare;

/** The same to each request, as far as its label has room. Gives what a request of each label got. */
function spread(totalMs: number, labels: Label[], findRoom: (label: Label) => number): [Label, number][] {
  let [restMs, requests] = [totalMs, sum(labels.map((label) => label.requests))];
  const rooms = labels.map((label) => ({ label, room: Math.max(0, findRoom(label)) }));
  return rooms
    .sort((a, b) => a.room - b.room)
    .map(({ label, room }) => {
      const ms = Math.max(0, Math.min(room, restMs / requests));
      [restMs, requests] = [restMs - ms * label.requests, requests - label.requests];
      return [label, ms];
    });
}

/**
 * The extra run is slower than a measured one, so a call gets at most its share there of the time that is left here.
 * A wait for a pool grows with the backlog, and may be longer here; but the quickest request had none.
 */
function fitCalls(label: Label, roomMs: number, { calls, extraRun }: CallRecording): [TimePart, number][] {
  const servedMs = extraRun.labels.find((each) => each.label === label.name)?.meanMs;
  if (!servedMs) return [];
  const own = calls.filter((call) => call.label === label.name);
  const timeIn = (kind: Call['kind']) => sum(own.map((call) => (call.kind === kind ? call.msPerRequest : 0)));
  // Behind a full pool, requests also queue for the threads that wait at it.
  const isBehindPool = extraRun.pools.some(
    (pool) => isOftenFull(pool) && own.some((call) => call.statement === pool.name),
  );
  const wholeMs = Math.min(
    servedMs,
    isBehindPool ? sum(own.map((call) => call.msPerRequest)) + quickestMs(label) : Infinity,
  );
  const poolMs = Math.max(0, Math.min(roomMs - quickestMs(label), (roomMs * timeIn('pool')) / wholeMs));
  const scale = Math.min(1, (roomMs - poolMs) / Math.max(wholeMs - timeIn('pool'), Number.EPSILON));
  return [
    ['pool', poolMs],
    ...(['query', 'http'] as const).map((kind): [TimePart, number] => [kind, timeIn(kind) * scale]),
  ];
}

/** Each part takes from what those before it have left: the queue, computing, the calls, and other time on threads. */
export function divideLabels(labels: Label[], queuedMs: number, spent: Spent[], calls: CallRecording | null) {
  const nothing = Object.fromEntries(timeParts.map((part) => [part, 0])) as Time;
  const times = new Map(labels.map((label) => [label, { ...nothing, unseen: meanMs(label) }]));
  const findRoom = (label: Label) => times.get(label)!.unseen;
  const take = (label: Label, part: TimePart, wantedMs: number) => {
    const time = times.get(label)!;
    const ms = Math.min(rounded(wantedMs), time.unseen);
    time[part] += ms;
    time.unseen -= ms;
  };
  const findExcess = (label: Label) => meanMs(label) - quickestMs(label);
  for (const [label, ms] of spread(queuedMs, labels, findExcess)) take(label, 'queued', ms);
  const share = (some: Spent[], rooms: (typeof findRoom)[]) => {
    const known = some.filter((each) => each.labels.length > 0);
    const unknown = groupBy(
      some.filter((each) => each.labels.length === 0),
      ({ part }) => part,
    );
    const merged = unknown.map((alike) => ({ ...alike[0]!, labels, ms: sum(alike.map(({ ms }) => ms)) }));
    for (const each of [...known, ...merged]) {
      let restMs = each.ms;
      for (const room of rooms) {
        for (const [label, ms] of spread(restMs, each.labels, room)) {
          take(label, each.part, ms);
          restMs -= ms * label.requests;
        }
      }
    }
  };
  // A call is timed from the caller, so its share includes some of the computing around it.
  const fitted = new Map(labels.map((label) => [label, calls ? fitCalls(label, findRoom(label), calls) : []]));
  const inCalls = (label: Label) => sum(fitted.get(label)!.map(([, ms]) => ms));
  // One label's computing must not crowd out another's calls, so it first fills the time that no call explains.
  const findUnexplained = (label: Label) => findRoom(label) - inCalls(label);
  const computing = spent.filter(({ precedesCalls }) => precedesCalls);
  share(computing, [findUnexplained, findRoom]);
  for (const [label, parts] of fitted) {
    const scale = Math.min(1, findRoom(label) / (inCalls(label) || 1));
    for (const [part, ms] of parts) take(label, part, scale * ms);
  }
  const others = spent.filter(({ precedesCalls }) => !precedesCalls);
  share(others, [findRoom]);
  // Sums leave digits that mean nothing.
  for (const time of times.values()) for (const part of timeParts) time[part] = Number(time[part].toFixed(6));
  return times;
}

/** A label's calls with their shares of its parts, the longest first. */
export function timeCalls({ name, time }: Label, calls: readonly Call[]): TimedCall[] {
  const own = calls.filter(({ label }) => label === name);
  const timeIn = (kind: Call['kind']) => sum(own.map((call) => (call.kind === kind ? call.msPerRequest : 0))) || 1;
  return own
    .map((call) => ({ ...call, ms: ((time?.[call.kind] ?? 0) * call.msPerRequest) / timeIn(call.kind) }))
    .sort((a, b) => b.ms - a.ms);
}

/** Whether the stack has the line that makes the call. */
export const passesThrough = ({ frames }: RecordedStack, site: Pick<Call, 'function' | 'file' | 'line'>) =>
  frames.some(
    ({ function: name, file, line, own }) =>
      own && file === site.file && (line === null || site.line === null ? name === site.function : line === site.line),
  );
