// Names the causes: those under which requests spent the most time come first.
import { limits } from '../../../model/limits.js';
import type { CauseCode, Diagnosis } from '../../../model/run.js';
import { counted, percent } from '../../../text/words.js';
import { highest, mean, sum } from '../../numbers.js';
import { joined, type Stretch, stretchesOf, within } from '../../stretches.js';
import { passesThrough } from '../time/labels.js';
import { type Charge, countHeld, noticeableMs, type Second } from '../time/seconds.js';
import { splitAtOwn } from '../time/threads.js';
import { type CallFault, weighFault } from './calls.js';
import { describeRise, findDelay } from './delay.js';
import { describeDelay, inferLimit, notWatchedInWords } from './limit.js';
import { countSeconds, isCrowdedOut, type Observed, recorded, shortestSeconds, wasWatched } from './observed.js';
import { findRemedy } from './remedies.js';
import * as say from './words.js';

interface Cause {
  /** Completes "it shows". A cause that explains nothing has none, and the verdict passes over it. */
  noun?: string;
  /** Completes "unless", where another cause cannot rule this one out. */
  clause?: string;
  /** For one that shows on the server's threads. */
  describe?(during: say.During): say.Words;
}

const causes: Record<CauseCode, Cause> = {
  'memory-pressure': { noun: 'memory pressure', describe: say.describeCollector },
  'lock-contention': { noun: 'lock contention', describe: say.describeLock },
  'thread-pool-starvation': {
    noun: 'thread-pool starvation',
    clause: 'the thread pool was starved',
    describe: say.describeStarvation,
  },
  'cpu-saturation': { noun: 'CPU saturation', clause: 'the CPU was full', describe: say.describeCpu },
  'event-loop-blocked': { noun: 'a blocked event loop', describe: say.describeLoop },
  'concurrency-limit': { noun: 'a fixed concurrency limit', describe: say.describeLimit },
  'repeated-query': { noun: 'a repeated query' },
  'slow-query': { noun: 'a slow query' },
  'slow-call': { noun: 'a slow outgoing call' },
  'pool-exhausted': { noun: 'an exhausted connection pool' },
  'connection-leak': { noun: 'a connection leak' },
  queueing: {},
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
export const noBottleneck = 'No bottleneck found';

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
    const words = causes[cause].describe!({ ...observed, stretches, seconds });
    words.evidence.push(...describeRise(observed, stretches));
    const weight = sum(within(seconds, own).map(({ inFlight }) => inFlight));
    return { cause, words, stretches, weight, isOnThreads: true };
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
  if (use === 'pool' || cause === 'connection-leak') return true;
  const isInFunction = stack.frames.some((frame) => frame.file === culprit.file && frame.function === culprit.function);
  if (cause === 'repeated-query') return !own || isInFunction;
  // An embedded database computes on the thread that calls it.
  return own ? passesThrough(stack, culprit) : use === 'sleep';
}

export function findCauses(subjects: [Observed, ...Observed[]], seconds: Second[], faults: CallFault[]): Found[] {
  const [observed] = subjects;
  const bucketMs = 1000 * observed.timeline.bucketSeconds;
  const claim = ({ charges }: Second, fault: CallFault) =>
    charges.filter((charge) => faults.find((each) => isCausedBy(charge, each, seconds)) === fault);
  const ofCalls = faults.map((fault): Found => {
    const behind = sum(seconds.flatMap((second) => claim(second, fault)).map(({ queued }) => queued));
    const weight = fault.cause === 'connection-leak' ? Infinity : weighFault(fault) / bucketMs + behind;
    return { cause: fault.cause, words: fault.words, stretches: [], weight, fault };
  });
  const onThreads = findOnThreads(observed, seconds);
  const byCalls = sum(ofCalls.map(({ weight }) => weight));
  const restOfRun = sum(seconds.map(({ inFlight }) => inFlight)) - byCalls;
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
  if (!main) return [];
  // Counts are exact on any machine, and times are not.
  const isNotable = ({ cause, weight, stretches, fault }: Found) =>
    cause === 'repeated-query' ||
    (!main.words.isStarvedOfCpu &&
      weight >= notableShare * main.weight &&
      (fault !== undefined || countSeconds(stretches, observed) >= shortestSeconds));
  return [main, ...others.filter(isNotable)];
}

export function toDiagnosis(
  { cause, words, stretches }: Pick<Found, 'words' | 'stretches'> & Pick<Diagnosis, 'cause'>,
  { timeline, server }: Pick<Observed, 'timeline' | 'server'>,
): Diagnosis {
  let shown = stretches;
  for (let gap = 2; shown.length > mostSpans; gap *= 2) shown = joined(shown, gap);
  const { bucketSeconds } = timeline;
  const spans = shown.map(({ from, to }) => ({ fromSeconds: from * bucketSeconds, toSeconds: to * bucketSeconds }));
  const headline = words.unless ? `${words.headline}, unless ${causes[words.unless].clause}` : words.headline;
  const diagnosis = { cause, unless: null, threadsNeeded: null, threadsAvailable: null, ...words, headline, spans };
  const remedy = words.remedy ?? findRemedy(diagnosis, server?.runtime);
  return { ...diagnosis, ...(remedy && { remedy }) };
}

/** Where nothing held requests up. A line that is slow by itself is still no all-clear. */
export function describeNothing(observed: Observed, hasCulprit: boolean): say.Words {
  const { server, summary, errors, episodes = [] } = observed;
  const rose = episodes.some(({ course }) => course.metric !== 'error-rate');
  const headline = rose ? 'No cause found for the rise in latency' : hasCulprit ? slowByItself : noBottleneck;
  const [peakQueue, peakCpu] = [highest(recorded(observed, 'queue')), highest(recorded(observed, 'cpu'))];
  const queue = peakQueue ? `peaked at ${counted(peakQueue, 'item')}` : 'stayed empty';
  const evidence = [
    ...(observed.isLatencySteady ? ['Latency showed no lasting rise during the run.'] : []),
    ...(peakQueue === null ? [] : [`The thread pool's queue ${queue}.`]),
    ...(peakCpu === null ? [] : [`The server's CPU peaked at ${percent(peakCpu / 100)}.`]),
    ...(server ? [] : ['Without server figures, a queue that stood for the whole run would not show.']),
    ...(server && !wasWatched(observed) ? [notWatchedInWords] : []),
  ];
  if (summary.errorRate! < limits.notableLoss) return { headline, evidence };
  return {
    headline: `${headline}, ${rose || hasCulprit ? 'and' : 'but'} ${percent(summary.errorRate!)} of the requests failed`,
    evidence: [`The commonest error was "${errors[0]!.cause}".`, ...evidence],
  };
}

export const slowByItself = 'The code is slow by itself';

/** Such as "thread-pool starvation (unless the CPU was full)"; undefined when the diagnosis explains nothing. */
export function causeInWords({ cause, unless }: Diagnosis): string | undefined {
  const noun = cause === 'none' ? undefined : causes[cause].noun;
  return noun && unless ? `${noun} (unless ${causes[unless].clause})` : noun;
}
