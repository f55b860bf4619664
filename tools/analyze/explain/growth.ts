// What grew between two variants: the call or the function that took the most additional time.
import { findNewLeaks } from '../../model/call-faults.js';
import type { Call } from '../../model/calls.js';
import { limits } from '../../model/limits.js';
import { cleanRunsOf } from '../../model/metrics.js';
import type { Variant } from '../../model/report.js';
import type { Label, Run } from '../../model/run.js';
import type { Culprit } from '../../model/stacks.js';
import { groupBy, mean, rounded, sum } from '../numbers.js';
import {
  type CallEvidence,
  type CallFault,
  describeCall,
  describePool,
  findHolder,
  isCostlyLoop,
} from './causes/calls.js';
import { addUpTime, type Weighed } from './stacks/attribute.js';
import { describePlace } from './stacks/culprits.js';
import { meanMs, passesThrough, timeCalls, type TimedCall } from './time/labels.js';
import { splitAtOwn } from './time/threads.js';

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
/** The slowest probe sees a thread this often, so a function's time is a count of such samples. */
const sampleMs = 200;
const samplingErrors = 3;

const findTypical = ({ runs, overview }: Variant) => runs[overview?.typicalRun ?? 0];
const isStarved = (variant: Variant) => findTypical(variant)?.diagnoses.some(({ isStarvedOfCpu }) => isStarvedOfCpu);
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

/** What the counts show to be new: a leak, or a query in a loop. */
export function findNewFault(earlier: Variant, variant: Variant): Growth | undefined {
  const [before, after] = [gatherCalls(earlier), gatherCalls(variant)];
  if (!before || !after) return undefined;
  const [leak] = findNewLeaks(before.extraRun, after.extraRun);
  if (leak) {
    const fault = describePool(leak.pool, leak.holder, after);
    const [from, to] = [before, after].map(
      ({ labels }) =>
        sum(labels.map(({ requests, time }) => requests * time!.pool)) / sum(labels.map(({ requests }) => requests)),
    );
    return { fault, culprit: fault.culprit, label: null, from: from || 0, to: to || 0 };
  }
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

/** Each run's thread time for a request, by the deepest of the user's own functions. Time blocked in a call is the call's. */
function listFunctions(runs: Run[], calls: Call[] = []): Map<string | undefined, Weighed[]>[] {
  return runs.map(({ stacks, summary }) => {
    const paths = stacks!.stacks.map(({ frames, activity }) => ({
      frames: frames.map((at) => stacks!.frames[at]!),
      activity,
      route: null,
    }));
    const costs = groupBy(stacks!.samples, ([, at]) => at)
      .map((samples) => ({
        stack: paths[samples[0]![1]]!,
        threadMs: sum(samples.map(([, , ms]) => ms)) / summary.requests,
      }))
      .filter(({ stack }) => stack.activity === 'cpu' || !calls.some((call) => passesThrough(stack, call)));
    // Lines move between two versions of a file, and a function stays itself.
    const toKey = ({ stack }: Weighed, { own } = splitAtOwn(stack)) => own && JSON.stringify([own.function, own.file]);
    return new Map(groupBy(costs, (cost) => toKey(cost)).map((alike) => [toKey(alike[0]!), alike]));
  });
}

/** The functions that took more of each request in every later run than in any earlier one, beyond the error of sampling. */
function findGrownFunctions(earlier: Variant, variant: Variant): Growth[] {
  const [before, after] = [earlier, variant].map((each) =>
    cleanRunsOf(each).filter(({ stacks, summary }) => stacks && summary.latencyMs.succeeded),
  ) as [Run[], Run[]];
  if (before.length === 0 || after.length === 0) return [];
  const [was, is] = [listFunctions(before, earlier.calls), listFunctions(after, variant.calls)];
  const count = (runs: Run[]) => sum(runs.map(({ summary }) => summary.requests));
  const perSecond = (runs: Run[]) => count(runs) / sum(runs.map(({ summary }) => summary.durationSeconds!));
  const allMs = mean(is.map((run) => addUpTime([...run.values()].flat())));
  return [...is[0]!.keys()].flatMap((key) => {
    const [olds, news] = [was, is].map((runs) => runs.map((run) => addUpTime(run.get(key) ?? []))) as [
      number[],
      number[],
    ];
    const [from, to] = [mean(olds), mean(news)];
    const error = Math.sqrt(sampleMs * (from / count(before) + to / count(after)));
    const isInEveryRun = Math.min(...news) > limits.clearFactor * Math.max(...olds);
    if (!key || to < limits.culpritShare * allMs || !isInEveryRun || to - from < samplingErrors * error) return [];
    const stacks = is.flatMap((run) => run.get(key) ?? []).sort((a, b) => b.threadMs - a.threadMs);
    const { activity } = stacks[0]!.stack;
    const place = describePlace(stacks.filter(({ stack }) => stack.activity === activity));
    const blamed = after
      .flatMap(({ culprits = [] }) => culprits)
      .find((each) => each.function === place.function && each.file === place.file);
    if (!blamed && isStarved(variant)) return [];
    // Work in the background takes more of each request as soon as there are fewer, and is no more for that.
    if (activity === 'gc' || (!blamed && to * perSecond(after) <= limits.clearFactor * from * perSecond(before)))
      return [];
    const share = rounded(Math.min(1, to / mean(after.map(({ summary }) => summary.latencyMs.all!.mean))));
    return { culprit: blamed ?? { ...place, activity, share, labels: [] }, label: null, from, to };
  });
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
  return [...ofCalls, ...findGrownFunctions(earlier, variant).filter((each) => !isInCall(each))].sort(
    (a, b) => weigh(b) - weigh(a),
  )[0];
}

/** For a label whose reply is larger: the query that it did not make before, or else the one that grew. */
export function findLargerQuery(earlier: Variant, variant: Variant, name: string): CallFault | undefined {
  const [before, after] = [gatherCalls(earlier), gatherCalls(variant)];
  const label = after?.labels.find((each) => each.name === name);
  if (!before || !label) return undefined;
  const known = listEarlierCalls(name, before);
  const added = timeCalls(label, after!.calls).find(
    (call) => call.kind === 'query' && !known.some((each) => isSameCall(each, call)),
  );
  const fault = added ? describeCall(added, after!) : findGrownCall(label, before, after!)?.fault;
  return fault?.culprit.activity === 'query' ? fault : undefined;
}
