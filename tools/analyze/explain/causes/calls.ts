// The causes that the extra run shows: each is one statement, or one line that holds a pool's connections.
import { connectionLeaks, isRepeated, leastRepeats } from '../../../model/call-faults.js';
import type { Call, CallRecording, Holder, Pool } from '../../../model/calls.js';
import { activityInWords, placeInWords } from '../../../model/culprit-words.js';
import { limits } from '../../../model/limits.js';
import type { CauseCode, Label } from '../../../model/run.js';
import type { Culprit } from '../../../model/stacks.js';
import { counted, duration, named, number, percent } from '../../../text/words.js';
import { groupBy, lowest, rounded, sum } from '../../numbers.js';
import {
  addUpMs,
  findLargestPart,
  isOftenFull,
  meanMs,
  quickestMs,
  timeCalls,
  type TimedCall,
} from '../time/labels.js';
import { noticeableMs } from '../time/seconds.js';
import type { Words } from './words.js';

export interface CallFault {
  cause: CauseCode;
  words: Words;
  culprit: Culprit;
  /** Those whose time it explains. */
  labels: Label[];
}

/** The labels of a run, with their time divided, and the calls of its variant. */
export type CallEvidence = CallRecording & { labels: Label[] };

/** With no budget and no other variant to say what is slow, a statement or a call that costs a request this much is. */
const slowMs = { query: 50, http: 100 };

function blame(
  site: Call | Holder,
  facts: Pick<Culprit, 'activity' | 'statement'>,
  ms: number,
  labels: Label[],
): Culprit {
  const { function: name, file, line, label } = site;
  const share = rounded(ms / (addUpMs(labels, meanMs) || 1));
  return { function: name, file, line, ...facts, call: null, share, labels: label === null ? [] : [label] };
}

const isRepeatedCall = ({ kind, repeats }: Call) => kind === 'http' && repeats >= leastRepeats;

const headlines = {
  'repeated-query': 'A repeated query',
  'slow-query': 'A slow query',
  'slow-call': 'A slow outgoing call',
};

/** Of a loop, with the work between its calls. That takes the share of a request which it took in the extra run. */
function weighCall(call: TimedCall, label: Label | undefined, { extraRun }: CallRecording): number {
  const wholeMs = extraRun.labels.find((row) => row.label === call.label)?.meanMs;
  if (!label || !wholeMs || !call.loopMsPerRequest) return call.ms;
  const servedMs = meanMs(label) - label.time!.queued;
  return Math.max(call.ms, Math.min(call.loopMsPerRequest, servedMs * Math.min(1, call.loopMsPerRequest / wholeMs)));
}

export function describeCall(call: TimedCall, evidence: CallEvidence): CallFault {
  const { labels } = evidence;
  const { kind, statement, repeats } = call;
  const own = labels.filter(({ name }) => name === call.label);
  const ms = weighCall(call, own[0], evidence);
  const cause = isRepeated(call) ? 'repeated-query' : kind === 'query' ? 'slow-query' : 'slow-call';
  const facts = { activity: kind, statement, ...(repeats > 1 && { repeats }) };
  const culprit = blame(call, facts, ms * (own[0]?.requests ?? 0), labels);
  const who = own[0]
    ? `${named(own[0].name)} spends ${duration(ms)} of its mean ${duration(meanMs(own[0]))}`
    : 'A request is';
  const place = placeInWords(call);
  const words: Words = {
    headline: headlines[cause],
    evidence: [`${who} ${activityInWords(culprit)}${place ? `, from ${place}` : ''}.`],
  };
  const batch = {
    headline: 'A repeated outgoing call',
    remedy: 'Ask for all of it in one call, or cache the answers.',
  };
  return { cause, words: isRepeatedCall(call) ? { ...words, ...batch } : words, culprit, labels: own };
}

const namePool = ({ name, size }: Pool) => (size === null ? name : `${name} (${counted(size, 'connection')})`);

/** The line that keeps the connections is to blame, and never one that waits for them. */
export function describePool(pool: Pool, holder: Holder, { calls, labels }: CallEvidence): CallFault {
  // Where the pool was empty before the load, the extra run finished no request, and only the stacks show who waits.
  const waiting = labels.filter(
    ({ name }) => calls.length === 0 || calls.some((call) => call.label === name && call.statement === pool.name),
  );
  const waitedMs = addUpMs(waiting, ({ time }) => time?.pool ?? 0);
  const isLeak = connectionLeaks({ pools: [pool] }).some((leak) => leak.holder === holder);
  const place = placeInWords(holder) ?? 'Code outside your own';
  const who = holder.label === null ? place : `${place}, for ${named(holder.label)},`;
  const evidence = [
    isLeak
      ? `${who} never gave back ${number(holder.leaked)} of the ${number(holder.taken)} that it took from ${namePool(pool)}.`
      : `${who} accounts for ${percent(holder.heldShare)} of the time for which connections were out. It holds each for ` +
        `${duration(holder.meanHeldMs)}, and runs a query for ${percent(holder.busyShare)} of that.`,
  ];
  if (pool.fullShare > 0)
    evidence.push(`In the extra run, requests waited for ${namePool(pool)} ${percent(pool.fullShare)} of the time.`);
  const culprit = blame(holder, { activity: isLeak ? 'leak' : 'pool', statement: namePool(pool) }, waitedMs, labels);
  const headline = isLeak ? 'A connection leak' : 'An exhausted connection pool';
  return {
    cause: isLeak ? 'connection-leak' : 'pool-exhausted',
    words: { headline, evidence },
    culprit,
    labels: waiting,
  };
}

/** The pool that these waits are for, if it was full, with the call that its chief holder spends most of the time in. */
export function findHolder({ statement }: Call, { calls, extraRun, labels }: CallEvidence) {
  const pool = extraRun.pools.find((each) => each.name === statement && isOftenFull(each));
  const holder = pool?.holders[0];
  if (!holder) return undefined;
  const own = labels.flatMap((label) => (label.name === holder.label ? timeCalls(label, calls) : []));
  const fills = ({ kind, medianMs, repeats }: Call) =>
    kind !== 'pool' && medianMs <= 2 * holder.meanHeldMs && medianMs * repeats >= holder.meanHeldMs / 2;
  return { pool, holder, call: own.find(fills) };
}

/** A repeated query or call matters when it is a notable part of a request. However quick, each costs the service some work. */
export function isCostlyLoop(call: Call, { extraRun }: CallRecording): boolean {
  const wholeMs = extraRun.labels.find(({ label }) => label === call.label)?.meanMs ?? Infinity;
  return (
    (isRepeated(call) || isRepeatedCall(call)) &&
    Math.max(call.loopMsPerRequest ?? call.msPerRequest, call.perRequest * limits.resolutionMs) >=
      limits.culpritShare * wholeMs
  );
}

/** A full machine slows every call. One is then slow only if the label never was quick, or other statements still are. */
function isSlow(call: TimedCall, { calls, labels }: CallEvidence, isCrowded: boolean): boolean {
  if (call.kind === 'pool') return false;
  const label = labels.find(({ name }) => name === call.label)!;
  // An ORM may send one statement from several lines.
  const same = timeCalls(label, calls).filter(({ statement }) => statement === call.statement);
  const costMs = sum(
    same.map(({ medianMs, ms, perRequest, repeats }) => Math.min(medianMs * repeats, (ms * repeats) / perRequest)),
  );
  const others = calls.filter(({ kind, statement }) => kind !== 'pool' && statement !== call.statement);
  const standsOut = limits.culpritShare * call.medianMs >= (lowest(others.map(({ medianMs }) => medianMs)) ?? Infinity);
  const boundMs = isCrowded && !standsOut ? quickestMs(label) : Infinity;
  return Math.min(costMs, boundMs) >= slowMs[call.kind];
}

/** The largest call in the label's largest part, if that is at fault. */
function judgeLabel(label: Label, evidence: CallEvidence, isCrowded: boolean): CallFault[] {
  const part = findLargestPart(label);
  const call = timeCalls(label, evidence.calls).find(({ kind }) => kind === part);
  if (call?.kind !== 'pool') return call && isSlow(call, evidence, isCrowded) ? [describeCall(call, evidence)] : [];
  const held = call.ms >= noticeableMs && findHolder(call, evidence);
  if (!held) return [];
  const full = describePool(held.pool, held.holder, evidence);
  if (!held.call || !(isRepeated(held.call) || isSlow(held.call, evidence, isCrowded))) return [full];
  const slow = describeCall(held.call, evidence);
  slow.words.evidence.push(`Meanwhile it holds a connection, and so other requests wait for ${namePool(held.pool)}.`);
  return [{ ...slow, labels: full.labels }];
}

export const weighFault = ({ labels }: CallFault) => addUpMs(labels, (label) => meanMs(label) - label.time!.queued);

/** The largest fault of each kind, or else the worst leak alone. */
export function findCallFaults(evidence: CallEvidence, isCrowded: boolean): CallFault[] {
  const { calls, extraRun, labels } = evidence;
  const [leak] = connectionLeaks(extraRun);
  if (leak) return [describePool(leak.pool, leak.holder, evidence)];
  const timed = [
    ...labels.flatMap((label) => timeCalls(label, calls)),
    ...calls.flatMap((call) => (call.label === null ? { ...call, ms: 0 } : [])),
  ];
  const faults = [
    ...timed.filter((call) => isCostlyLoop(call, evidence)).map((call) => describeCall(call, evidence)),
    ...labels.flatMap((label) => judgeLabel(label, evidence, isCrowded)),
  ];
  return groupBy(
    faults.sort((a, b) => weighFault(b) - weighFault(a)),
    ({ cause }) => cause,
  ).map(([largest]) => largest!);
}
