// Divides the requests in flight in each bucket: on a thread, queued behind those threads, or elsewhere.
import { limits } from '../../../model/limits.js';
import type { CauseCode } from '../../../model/run.js';
import type { RecordedStack } from '../../../model/stacks.js';
import { sum } from '../../numbers.js';
import { cpuPercentAt, fullPercent, isMachineFull, type Observed, recorded } from '../causes/observed.js';
import { calmPercent, listOccupations, type Occupation, type ThreadTime, type Use, uses } from './threads.js';

/** What one stack cost the requests, in requests in flight. */
export interface Charge {
  stack: RecordedStack;
  use: Use;
  bucket: number;
  onThreads: number;
  /** The part of that in which the thread only waited for a core. */
  withoutCore: number;
  /** Those that waited behind it. */
  queued: number;
}

/** One bucket of the timeline. */
export interface Second {
  inFlight: number;
  threads: Record<Use | 'all', number>;
  /** What requests had to queue for. */
  taken: 'cpu' | 'threads' | 'loop' | null;
  queued: number;
  charges: Charge[];
  /** What its largest part means, if that held requests up. */
  cause: CauseCode | null;
}

/** A busy, healthy pool has a queue too, but clears it far sooner than this. */
const longQueueSeconds = 0.05;
/** A shorter wait goes unnoticed. */
export const noticeableMs = 10;

function addUpThreads(occupations: Occupation[]): Second['threads'] {
  const threads = { computing: 0, collector: 0, lock: 0, sleep: 0, pool: 0, queued: 0, all: 0 };
  for (const { use, threads: count } of occupations) for (const key of [use, 'all'] as const) threads[key] += count;
  return threads;
}

/** Everything is counted in requests in flight. By Little's law, that is the rate times the time that each takes. */
function readSecond(observed: Observed, bucket: number, threads: Second['threads']) {
  const at = (role: Parameters<typeof recorded>[1]) => recorded(observed, role)[bucket];
  const { meanInFlight: inFlight, succeeded } = observed.buckets[bucket]!;
  const perMs = succeeded / observed.timeline.bucketSeconds / 1000;
  const unloaded = perMs * observed.unloadedMs;
  const isBackedUp = (waiting = inFlight - limits.clearFactor * unloaded) =>
    inFlight >= 2 && waiting >= perMs * noticeableMs;
  // Where no queue is recorded, requests wait before the server while all its threads are busy.
  const isPoolTaken =
    recorded(observed, 'queue').length > 0
      ? (observed.standingQueue[bucket] ?? 0) >= Math.max(2, longQueueSeconds * (at('work') ?? 0))
      : 100 * threads.all >= fullPercent * (at('maximum-workers') ?? Infinity) && isBackedUp();
  const isLoopTaken = (at('loop-busy') ?? 0) >= fullPercent;
  const lateMs = at('loop-delay') ?? 0;
  const { processors, processes = 1 } = observed.server ?? {};
  /** How many threads can compute at once. */
  const room = Math.min(processors ?? Infinity, recorded(observed, 'core').length > 0 ? processes : Infinity);
  const isLate = lateMs >= limits.slowLineMs;
  return { at, inFlight, perMs, unloaded, isBackedUp, isPoolTaken, isLoopTaken, isLate, lateMs, room };
}
type Signs = ReturnType<typeof readSecond>;

/** The server used up its CPU, or its threads asked for more than they got. */
function lacksCpu(observed: Observed, bucket: number, threads: Second['threads'], signs: Signs): boolean {
  const used = cpuPercentAt(observed, bucket);
  const isCrowded = isMachineFull(observed, bucket);
  const isHeldUp = signs.isPoolTaken || signs.isLoopTaken || signs.isLate;
  if (used >= fullPercent) return true;
  if (!observed.hasStacks) return isCrowded && used >= calmPercent && isHeldUp;
  // By the wall clock, a thread that would compute does so, however little of the CPU it is given.
  const asking = threads.computing + threads.collector + threads.queued;
  const isBlocked = asking < threads.all / 2;
  if (isCrowded && isHeldUp && !isBlocked) return true;
  const fillsRoom = 100 * threads.computing >= fullPercent * signs.room || (signs.isLoopTaken && !isBlocked);
  return fillsRoom && (isCrowded || used >= calmPercent);
}

function findCause(observed: Observed, bucket: number, second: Omit<Second, 'cause'>, signs: Signs): Second['cause'] {
  const { inFlight, threads, taken, queued } = second;
  const { at, isBackedUp } = signs;
  const use = uses.reduce((a, b) => (threads[b] > threads[a] ? b : a));
  const isFelt = inFlight >= 1 && (observed.buckets[bucket]!.latencyMs?.p99 ?? Infinity) >= limits.slowLineMs;
  const largest = isFelt && (taken || threads[use] >= inFlight - threads.all) ? use : null;
  if (largest === 'lock') return 'lock-contention';
  if (taken === 'cpu') {
    // Threads that share the CPU slow each other from the first request on, so that none shows what it would take alone.
    const isQueued = isBackedUp() && threads.all + queued >= (inFlight - signs.unloaded) / 2;
    return isQueued || isBackedUp(Math.min(threads.computing, inFlight) - signs.room) ? 'cpu-saturation' : null;
  }
  if (largest === 'pool') return 'concurrency-limit';
  if (largest === 'queued' || !taken) return null;
  if (taken === 'loop') {
    // A loop that is late but mostly idle was kept from the CPU.
    const isBlocked = signs.isLate ? (at('loop-busy') ?? 100) >= calmPercent : isBackedUp();
    return isBlocked ? 'event-loop-blocked' : null;
  }
  // Where waits are only counted, one for every fifth answer suggests that the pool's threads stand at a lock.
  const isCounted = !observed.hasStacks && at('lock-wait') == null;
  if (isCounted && (at('contentions') ?? 0) > Math.max(1, 200 * signs.perMs)) return 'lock-contention';
  // Below its minimum the pool adds a thread at once, so work that waits then is not waiting for one.
  const isAtMinimum = (at('workers') ?? Infinity) >= (at('minimum-workers') ?? 0);
  return isAtMinimum && inFlight >= 1 ? 'thread-pool-starvation' : null;
}

/**
 * While the CPU, the threads or the loop are taken, what exceeds an unloaded request is queueing. It is charged to
 * whatever takes them: for the CPU, only to what computes.
 */
export function divideSecond(observed: Observed, bucket: number, sampled: ThreadTime | undefined): Second {
  const occupations = listOccupations(observed, bucket, sampled);
  const threads = addUpThreads(occupations);
  const signs = readSecond(observed, bucket, threads);
  const { inFlight, isPoolTaken, isLoopTaken, isLate } = signs;
  const isShort = lacksCpu(observed, bucket, threads, signs);
  const taken = isShort ? 'cpu' : isPoolTaken ? 'threads' : isLoopTaken || isLate ? 'loop' : null;

  // More than was in flight is background work, or chance.
  const scale = Math.min(1, inFlight / threads.all);
  const excess = taken ? Math.max(0, inFlight - Math.max(threads.all, signs.unloaded)) : 0;
  // A loop that is free at times makes a request wait no longer than it is late.
  const isOnlyLate = isLate && !isPoolTaken && !isLoopTaken && cpuPercentAt(observed, bucket) < fullPercent;
  const queued = isOnlyLate ? Math.min(excess, signs.perMs * signs.lateMs) : excess;

  const computing = threads.computing + threads.collector;
  const isShared = isShort || isMachineFull(observed, bucket);
  const denied = isShared ? Math.max(0, 1 - (observed.serverCores[bucket] ?? Infinity) / computing) : 0;
  const charges = occupations.map(({ stack, use, threads: count }): Charge => {
    const computes = use === 'computing' || use === 'collector';
    const holds = isShort && computing > 0 ? (computes ? count / computing : 0) : count / threads.all;
    const onThreads = count * scale;
    const withoutCore = use === 'queued' ? onThreads : computes ? onThreads * denied : 0;
    return { stack, use, bucket, onThreads, withoutCore, queued: queued * holds };
  });
  const second = { inFlight, threads, taken, queued, charges } as const;
  return { ...second, cause: findCause(observed, bucket, second, signs) };
}

/** The requests that are in these stacks or wait behind them, added up over the buckets. */
export const countHeld = (charges: readonly Charge[]) =>
  sum(charges.map(({ onThreads, queued }) => onThreads + queued));
