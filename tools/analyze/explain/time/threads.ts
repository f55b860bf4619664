// What the server's threads were taken up with in each bucket: by their stacks, or else by the runtime's signs.
import { isLibraryLock } from '../../../model/culprit-words.js';
import type { Activity, Frame, RecordedStack, StackWindow } from '../../../model/stacks.js';
import { bucketAt, type Clock, eachBucket } from '../../measure/samples/clock.js';
import { sum } from '../../numbers.js';
import { cpuPercentAt, fullPercent, isMachineFull, type Observed, recorded } from '../causes/observed.js';

/** Thread time in milliseconds, by stack. */
export type ThreadTime = Map<RecordedStack, number>;

/** The parts of a request's time that a thread can be in. A `queued` one waits, in effect, for a core. */
export const uses = ['computing', 'collector', 'lock', 'sleep', 'pool', 'queued'] as const;
export type Use = (typeof uses)[number];

export interface Occupation {
  stack: RecordedStack;
  use: Use;
  /** On average over the bucket. */
  threads: number;
}

/** A server that uses less than this percentage of its CPU, or of its loop, is mostly idle. */
export const calmPercent = 25;

export function add<Key>(totals: Map<Key, number>, key: Key, amount: number): void {
  totals.set(key, (totals.get(key) ?? 0) + amount);
}

export function threadTimeByBucket(windows: StackWindow[], clock: Clock): ThreadTime[] {
  const buckets = eachBucket(clock, (fromMs, toMs) => ({ fromMs, toMs, time: new Map() as ThreadTime }));
  for (const window of windows) {
    const [first, last] = [bucketAt(clock, window.fromMs), bucketAt(clock, window.toMs)];
    for (const { fromMs, toMs, time } of buckets.slice(Math.max(0, first), Math.max(0, last + 1))) {
      const part = (Math.min(toMs, window.toMs) - Math.max(fromMs, window.fromMs)) / (window.toMs - window.fromMs);
      if (part > 0) for (const [stack, ms] of window.threadMs) add(time, stack, ms * part);
    }
  }
  return buckets.map(({ time }) => time);
}

/** The deepest frame of the user's own code, and the frames that it called. */
export function splitAtOwn({ frames }: Pick<RecordedStack, 'frames'>): { own: Frame | undefined; called: Frame[] } {
  const at = frames.findLastIndex((frame) => frame.own);
  return { own: frames[at], called: frames.slice(at + 1) };
}

/** Semaphores, and pools of connections or other objects, as libraries name them. */
const GIVES_PLACES = /Semaphore|Bulkhead|Pool\w*\.(_do_)?(get|acquire|borrow|rent|lease|take)|getConnection/i;
const TAKES_FROM_QUEUE = /(Queue|Deque|BlockingCollection)\.(get|take|poll)/i;

/** A queue may bring a reply, or hand out connections. Then another thread is further on in the same function, using one. */
function isHeldByOthers(waiter: Frame | undefined, time: ThreadTime, bucketMs: number): boolean {
  const isFurtherOn = ({ function: name, file, line }: Frame) =>
    name === waiter?.function && file === waiter.file && (line ?? 0) > (waiter.line ?? Infinity);
  return sum([...time].map(([{ frames }, ms]) => (frames.some(isFurtherOn) ? ms : 0))) >= bucketMs / 2;
}

function findUse(stack: RecordedStack, time: ThreadTime, observed: Observed, bucket: number): Use {
  const { activity } = stack;
  if (activity === 'cpu' || activity === 'gc') return activity === 'cpu' ? 'computing' : 'collector';
  const { own, called } = splitAtOwn(stack);
  if (activity === 'lock') {
    // Threads pile up at any lock whose holder has lost its core. The runtime's are held so briefly that nothing else does that.
    const isBusy = cpuPercentAt(observed, bucket) >= calmPercent || isMachineFull(observed, bucket);
    const usesAllCores = (recorded(observed, 'cpu')[bucket] ?? 0) >= fullPercent;
    return usesAllCores || (isBusy && isLibraryLock(called[0]?.function)) ? 'queued' : 'lock';
  }
  const calls = (names: RegExp) => activity === 'wait' && called.some((frame) => names.test(frame.function));
  const bucketMs = 1000 * observed.timeline.bucketSeconds;
  return calls(GIVES_PLACES) || (calls(TAKES_FROM_QUEUE) && isHeldByOthers(own, time, bucketMs)) ? 'pool' : 'sleep';
}

const unplaced = (activity: Activity): RecordedStack => ({ frames: [], activity, route: null });
const [COMPUTING, COLLECTING, LOCKED, BLOCKED] = [unplaced('cpu'), unplaced('gc'), unplaced('lock'), unplaced('sleep')];

/** The threads that the runtime's signs account for, as stacks without frames. What is busy and does not compute is blocked. */
function readSigns(observed: Observed, bucket: number, paused: number): [RecordedStack, number][] {
  const at = (role: Parameters<typeof recorded>[1]) => recorded(observed, role)[bucket];
  const [cores, locked] = [observed.serverCores[bucket] ?? 0, at('lock-wait') ?? 0];
  const workers = at('busy-workers') ?? (observed.standingQueue[bucket] ? at('workers') : 0) ?? 0;
  const busy = Math.max(workers, (at('loop-busy') ?? 0) / 100);
  return [
    [COMPUTING, cores - paused],
    [LOCKED, locked],
    [BLOCKED, busy - Math.max(cores, paused) - locked],
  ];
}

export function listOccupations(observed: Observed, bucket: number, sampled: ThreadTime | undefined): Occupation[] {
  const bucketMs = 1000 * observed.timeline.bucketSeconds;
  const paused = (recorded(observed, 'pause')[bucket] ?? 0) / 100;
  const seen = sampled
    ? [...sampled].map(([stack, ms]) => [stack, ms / bucketMs] as const)
    : readSigns(observed, bucket, paused);
  // Only some runtimes show their collector in stacks.
  const unsampled = paused - sum(seen.map(([{ activity }, threads]) => (activity === 'gc' ? threads : 0)));
  return [...seen, [COLLECTING, unsampled] as const]
    .filter(([, threads]) => threads > 0)
    .map(([stack, threads]) => ({ stack, threads, use: findUse(stack, sampled ?? new Map(), observed, bucket) }));
}
