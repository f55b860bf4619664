// What grew between two variants: the call or the function that took the most additional time.
import type { Call } from '../../model/calls.js';
import type { Finding } from '../../model/findings.js';
import { limits } from '../../model/limits.js';
import type { Variant } from '../../model/report.js';
import type { Label } from '../../model/run.js';
import type { Culprit } from '../../model/stacks.js';
import { sum } from '../numbers.js';
import {
  type CallEvidence,
  type CallFault,
  describeCall,
  describePool,
  findHolder,
  isCostlyLoop,
} from './causes/calls.js';
import { findGrownFunctions } from './stacks/functions.js';
import { meanMs, timeCalls, type TimedCall } from './time/labels.js';

export interface Growth {
  culprit: Culprit;
  /** Absent for a function, whose time has no cause of its own. */
  fault?: CallFault;
  /** Whose mean request `from` and `to` are milliseconds of; null for all requests. */
  label: string | null;
  from: number;
  to: number;
  /** It is a call that is made more often or is new, and no slower than the earlier ones. */
  isMore?: boolean;
}

/** Two extra runs of one service differ by less than this factor in a call's time. */
const callNoise = 2;

const findTypical = ({ runs, overview }: Variant) => runs[overview?.typicalRun ?? 0];
const isSameCall = (a: Call, b: Call) => a.kind === b.kind && a.statement === b.statement;

function gatherCalls(variant: Variant): CallEvidence | undefined {
  const { calls, extraRun } = variant;
  const labels = findTypical(variant)?.labels.filter(({ time }) => time);
  return calls && extraRun && labels && { calls, extraRun, labels };
}

const listCalls = ({ labels, calls }: CallEvidence) => labels.flatMap((label) => timeCalls(label, calls));

/** The calls of the label on the other side. Where each side has labels of its own, any may be its counterpart. */
function listEarlierCalls(name: string | null, before: CallEvidence): TimedCall[] {
  const same = before.labels.find((label) => label.name === name);
  return same ? timeCalls(same, before.calls) : listCalls(before);
}

/** How many times as long the other statements take, which is the machine's doing or the wake of this one. */
function findDrift(call: Call, before: CallEvidence, after: CallEvidence): number {
  const others = after.calls.filter((each) => each.kind !== 'pool' && !isSameCall(each, call));
  const ratios = others.flatMap((each) => {
    const same = before.calls.find((one) => one.label === each.label && isSameCall(one, each));
    return same?.medianMs ? each.medianMs / same.medianMs : [];
  });
  return Math.max(1, ratios.sort((a, b) => a - b)[(ratios.length - 1) >> 1] ?? 1);
}

function measureCall(call: TimedCall, rivals: TimedCall[], after: CallEvidence): Growth {
  const fault = describeCall(call, after);
  return { fault, culprit: fault.culprit, label: call.label, from: sum(rivals.map(({ ms }) => ms)), to: call.ms };
}

/** The label's query or outgoing call that grew most, if it grew beyond the noise and the drift. */
function findGrownCall(label: Label, before: CallEvidence, after: CallEvidence): Growth | undefined {
  const [earlier, own] = [listEarlierCalls(label.name, before), timeCalls(label, after.calls)];
  const [top] = own
    .filter(({ kind }) => kind !== 'pool')
    .map((call) => {
      const alike = earlier.filter(({ kind }) => kind === call.kind);
      const same = alike.filter((each) => isSameCall(each, call));
      // A statement that was rewritten is held against all that are gone.
      const rivals = same.length > 0 ? same : alike.filter((each) => !own.some((one) => isSameCall(one, each)));
      return { call, alike, rivals, addedMs: call.ms - sum(rivals.map(({ ms }) => ms)) };
    })
    .sort((a, b) => b.addedMs - a.addedMs);
  if (!top) return undefined;
  const { call, alike, rivals } = top;
  const factor = callNoise * findDrift(call, before, after);
  if (call.msPerRequest < factor * sum(rivals.map(({ msPerRequest }) => msPerRequest))) return undefined;
  const isNoSlower = (rivals.length > 0 ? rivals : alike).some(({ medianMs }) => call.medianMs < factor * medianMs);
  return { ...measureCall(call, rivals, after), isMore: call.kind === 'query' && isNoSlower };
}

/** A longer wait for a pool is the fault of the call that its holder now spends longer in, and else of the pool. */
function findGrownWait(label: Label, before: CallEvidence, after: CallEvidence): Growth | undefined {
  const wait = timeCalls(label, after.calls).find(({ kind }) => kind === 'pool');
  const held = wait && findHolder(wait, after);
  if (!held) return undefined;
  const holding = after.labels.find(({ name }) => name === held.holder.label);
  const grown = holding && findGrownCall(holding, before, after);
  if (grown && grown.culprit.statement === held.call?.statement) return grown;
  const from = before.labels.find(({ name }) => name === label.name)?.time!.pool ?? 0;
  const fault = describePool(held.pool, held.holder, after);
  return { fault, culprit: fault.culprit, label: label.name, from, to: label.time!.pool };
}

/** A query or a call in a loop that the other side lacks, or repeats only half as often. */
export function findNewLoop(earlier: Variant, variant: Variant): Growth | undefined {
  const [before, after] = [gatherCalls(earlier), gatherCalls(variant)];
  if (!before || !after) return undefined;
  const isGone = (call: Call) => !after.calls.some((each) => each.label === call.label && isSameCall(each, call));
  // A loop whose statement was rewritten, as for a renamed column, is not new.
  const listSame = (call: Call) => {
    const alike = listEarlierCalls(call.label, before).filter(({ kind }) => kind === call.kind);
    const same = alike.filter((each) => isSameCall(each, call));
    return same.length > 0 ? same : alike.filter((each) => each.repeats > 1 && isGone(each));
  };
  const [loop] = listCalls(after)
    .filter(
      (call) => isCostlyLoop(call, after) && listSame(call).every(({ repeats }) => callNoise * repeats <= call.repeats),
    )
    .sort((a, b) => b.ms - a.ms);
  return loop && measureCall(loop, listSame(loop), after);
}

/** `slower` has the labels that got worse. What grew has to account for a notable share of that, beside any queue. */
export function findGrowth(earlier: Variant, variant: Variant, slower: string[]): Growth | undefined {
  const [before, after] = [gatherCalls(earlier), gatherCalls(variant)];
  const labels = before && after ? after.labels.filter(({ name }) => slower.includes(name)) : [];
  const served = (label?: Label) => (label ? meanMs(label) - label.time!.queued : 0);
  const ofCalls = labels.flatMap((label) => {
    const addedMs = served(label) - served(before!.labels.find(({ name }) => name === label.name));
    return [findGrownCall(label, before!, after!), findGrownWait(label, before!, after!)].filter(
      (grown) =>
        grown && (grown.label !== label.name || grown.to - grown.from >= Math.max(addedMs / 4, limits.resolutionMs)),
    ) as Growth[];
  });
  const { summary, labels: all } = findTypical(variant)!;
  const ofFunctions = findGrownFunctions(earlier, variant).map((grown): Growth => ({ ...grown, label: null }));
  const weigh = ({ label, from, to }: Growth) =>
    (to - from) * (all.find(({ name }) => name === label) ?? summary).requests;
  // An embedded database computes in the function that calls it.
  const isInCall = ({ culprit }: Growth) =>
    ofCalls.some(
      (each) =>
        each.culprit.file === culprit.file &&
        each.culprit.function === culprit.function &&
        each.culprit.line === (culprit.line ?? each.culprit.line),
    );
  return [...ofCalls, ...ofFunctions.filter((each) => !isInCall(each))].sort((a, b) => weigh(b) - weigh(a))[0];
}

/** The query that the finding of a larger reply names, with its share of the time. */
export function blameReply(variant: Variant, { label, call }: Finding): Culprit | undefined {
  const evidence = gatherCalls(variant);
  const query =
    evidence && listCalls(evidence).find((each) => each.label === label && each.statement === call?.statement);
  return query && { ...describeCall(query, evidence).culprit, activity: 'reply' };
}
