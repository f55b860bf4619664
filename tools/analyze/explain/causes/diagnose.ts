// Names the causes: those under which requests spent the most time come first.
import { limits } from '../../../model/limits.js';
import type { CauseCode, Diagnosis, Run } from '../../../model/run.js';
import { mean, sum } from '../../numbers.js';
import { joined, type Stretch, stretchesOf, within } from '../../stretches.js';
import { passesThrough } from '../time/labels.js';
import { type Charge, countHeld, noticeableMs, type Second } from '../time/seconds.js';
import { splitAtOwn } from '../time/threads.js';
import { type CallFault, weighFault } from './calls.js';
import { describeRise, findDelay } from './delay.js';
import { describeDelay, inferLimit } from './limit.js';
import { countSeconds, isCrowdedOut, type Observed, recorded, shortestSeconds } from './observed.js';
import { findRemedy } from './remedies.js';
import * as say from './words.js';

/** The words of each cause that shows on the server's threads. */
const describers: Partial<Record<CauseCode, (during: say.During) => say.Words>> = {
  'memory-pressure': say.describeCollector,
  'lock-contention': say.describeLock,
  'thread-pool-starvation': say.describeStarvation,
  'cpu-saturation': say.describeCpu,
  'event-loop-blocked': say.describeLoop,
  'concurrency-limit': say.describeLimit,
};

/** Each completes "unless", where another cause cannot rule this one out. */
const clauses: Partial<Record<CauseCode, string>> = {
  'thread-pool-starvation': 'the thread pool was starved',
  'cpu-saturation': 'the CPU was full',
};

export interface Found {
  cause: CauseCode;
  words: say.Words;
  stretches: Stretch[];
  /** The request time that it explains, in requests in flight over all buckets. */
  weight: number;
  /** It shows on the server's threads, so that a line of the stacks can be to blame. */
  isOnThreads?: boolean;
  fault?: CallFault;
}

/** A cause that explains less of the time than this, beside the first, is not named. */
const notableShare = 0.2;
const mostSpans = 20;

/** Collections come in bursts, so a bucket is judged with its neighbours. What computes between them is allocating. */
function isCollecting(observed: Observed, seconds: Second[], bucket: number): boolean {
  const { timeline, server } = observed;
  const reach = Math.floor((shortestSeconds - 1) / timeline.bucketSeconds);
  const around = [...seconds.keys()].slice(Math.max(0, bucket - reach), bucket + reach + 1);
  const sampled = (each: number) => seconds[each]!.threads.collector / (server?.processes ?? 1);
  const paused = mean(around.map((each) => Math.max(sampled(each), (recorded(observed, 'pause')[each] ?? 0) / 100)));
  // A full machine stretches every pause, but not the CPU time that a request takes.
  const mayBeStretched = isCrowdedOut(observed, bucket) && (server?.cpuMsPerRequest ?? 0) < noticeableMs;
  return paused >= limits.pausedShare && !mayBeStretched && seconds[bucket]!.inFlight > 0;
}

/** Each bucket has one cause. It counts where buckets with a cause follow each other for long enough. */
function findOnThreads(observed: Observed, seconds: Second[]): Found[] {
  const each = seconds.map(({ cause }, bucket) =>
    isCollecting(observed, seconds, bucket) ? 'memory-pressure' : cause,
  );
  const count = (some: unknown[]) => some.filter(Boolean).length * observed.timeline.bucketSeconds;
  const lasting = joined(stretchesOf(each.map(Boolean)), 1).filter(
    (one) => count(within(each, [one])) >= shortestSeconds,
  );
  const counted = new Set(within([...each.keys()], lasting));
  // A long block of the loop now and then counts too.
  const blocks = count(each.map((cause) => cause === 'event-loop-blocked'));
  const blocksOften = blocks >= Math.max(shortestSeconds, (each.length * observed.timeline.bucketSeconds) / 20);
  return [...new Set(each)].flatMap((cause) => {
    const counts = (bucket: number) => counted.has(bucket) || (cause === 'event-loop-blocked' && blocksOften);
    const own = stretchesOf(each.map((one, bucket) => one === cause && counts(bucket)));
    if (!cause || own.length === 0) return [];
    const stretches = joined(own, 1);
    const words = describers[cause]!({ ...observed, stretches, seconds });
    words.evidence.push(...describeRise(observed, stretches));
    const weight = sum(within(seconds, own).map(({ inFlight }) => inFlight));
    // A thread that waits for a core which its database has is in no line that is to blame.
    const rivals = cause === 'cpu-saturation' && say.findCpuRivals({ ...observed, stretches });
    return { cause, words, stretches, weight, isOnThreads: !rivals || rivals.beside <= rivals.server };
  });
}

/** The delay that nothing on the threads explains: a limit where the whole or one label levels off, and else unknown. */
function findUnseen([whole, ...labels]: [Observed, ...Observed[]], seconds: Second[], seen: Found[]): Found[] {
  const explained = new Set(
    within(
      [...seconds.keys()],
      seen.flatMap(({ stretches }) => stretches),
    ),
  );
  const isOpen = ({ from, to }: Stretch) =>
    [...explained].filter((bucket) => bucket >= from && bucket < to).length < notableShare * (to - from);
  const [all, ...byLabel] = [whole, ...labels].map((subject) => {
    const { stretches: delayed, calmMs } = findDelay(subject);
    const delay = { stretches: delayed.filter(isOpen), calmMs };
    const weight = sum(within(subject.buckets, delay.stretches).map(({ meanInFlight }) => meanInFlight));
    return { ...delay, weight, limit: inferLimit(subject, delay, seconds) };
  });
  const limited = byLabel.filter(({ limit }) => limit);
  const { limit, ...delay } = limited.length === 1 || (limited.length > 0 && !all!.limit) ? limited[0]! : all!;
  if (delay.stretches.length === 0) return [];
  return [{ ...delay, cause: limit ? 'concurrency-limit' : 'queueing', words: limit ?? describeDelay(whole, delay) }];
}

/** Whether threads are in this stack on behalf of the call, which then answers for the queue behind them too. */
function isCausedBy({ stack, use, bucket }: Charge, { cause, culprit }: CallFault, seconds: Second[]): boolean {
  const { own } = splitAtOwn(stack);
  // To make an outgoing call on the event loop is the fault, however long it takes.
  if (cause === 'slow-call' && seconds[bucket]!.taken === 'loop') return false;
  if (use === 'pool') return true;
  const isInFunction = stack.frames.some((frame) => frame.file === culprit.file && frame.function === culprit.function);
  if (cause === 'repeated-query') return !own || isInFunction;
  // An embedded database computes on the thread that calls it.
  return own ? passesThrough(stack, culprit) : use === 'sleep';
}

export function findCauses(subjects: [Observed, ...Observed[]], seconds: Second[], faults: CallFault[]): Found[] {
  const [observed] = subjects;
  const onThreads = findOnThreads(observed, seconds);
  const inFlight = sum(seconds.map((second) => second.inFlight));
  // Nothing else can be told of a server that lacked the CPU, nor behind a leak, which makes every other call wait.
  const starved = onThreads.find(({ words, weight }) => words.isStarvedOfCpu && weight >= notableShare * inFlight);
  if (starved) return [starved];
  const bucketMs = 1000 * observed.timeline.bucketSeconds;
  const claim = ({ charges }: Second, fault: CallFault) =>
    charges.filter((charge) => faults.find((each) => isCausedBy(charge, each, seconds)) === fault);
  const ofCalls = faults.map((fault): Found => {
    const behind = sum(seconds.flatMap((second) => claim(second, fault)).map(({ queued }) => queued));
    return {
      cause: fault.cause,
      words: fault.words,
      stretches: [],
      weight: weighFault(fault) / bucketMs + behind,
      fault,
    };
  });
  if (ofCalls[0]?.cause === 'connection-leak') return ofCalls;
  const byCalls = sum(ofCalls.map(({ weight }) => weight));
  const restOfRun = inFlight - byCalls;
  const countOwn = ({ weight, stretches, fault }: Found) => {
    const claimed = within(seconds, stretches).flatMap((second) => faults.flatMap((each) => claim(second, each)));
    return fault ? weight : Math.min(weight - countHeld(claimed), restOfRun);
  };
  // What the faulty calls leave of a delay is their wake, unless it is the greater part.
  const unseen = findUnseen(subjects, seconds, onThreads).filter(({ weight }) => weight > 2 * byCalls);
  const hasPoolFault = faults.some(({ labels }) => labels.some(({ time }) => time!.pool >= noticeableMs));
  const found = [
    ...ofCalls,
    ...onThreads.filter(({ cause }) => cause !== 'concurrency-limit' || !hasPoolFault),
    ...unseen,
  ];
  const [main, ...others] = found
    .map((each) => ({ each, own: countOwn(each) }))
    .sort((a, b) => b.own - a.own)
    .map(({ each }) => each);
  if (!main || main.words.isStarvedOfCpu) return main ? [main] : [];
  const isNotable = ({ cause, words, weight, stretches, fault }: Found) =>
    cause === 'repeated-query' ||
    (!words.isStarvedOfCpu &&
      weight >= notableShare * main.weight &&
      (fault !== undefined || countSeconds(stretches, observed) >= shortestSeconds));
  return [main, ...others.filter(isNotable)];
}

export const isStarved = (run: Pick<Run, 'diagnoses'> | undefined): boolean =>
  run?.diagnoses.some(({ isStarvedOfCpu }) => isStarvedOfCpu) ?? false;

export function toDiagnosis(
  { cause, words, stretches }: Pick<Found, 'words' | 'stretches'> & Pick<Diagnosis, 'cause'>,
  { timeline, server }: Pick<Observed, 'timeline' | 'server'>,
): Diagnosis {
  let shown = stretches;
  for (let gap = 2; shown.length > mostSpans; gap *= 2) shown = joined(shown, gap);
  const { bucketSeconds } = timeline;
  const spans = shown.map(({ from, to }) => ({ fromSeconds: from * bucketSeconds, toSeconds: to * bucketSeconds }));
  const headline = words.unless ? `${words.headline}, unless ${clauses[words.unless]}` : words.headline;
  const diagnosis = { cause, unless: null, threadsNeeded: null, threadsAvailable: null, ...words, headline, spans };
  const remedy = words.remedy ?? findRemedy(diagnosis, server?.runtime);
  return { ...diagnosis, ...(remedy && { remedy }) };
}
