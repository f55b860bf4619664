import type { Frame, RecordedStack, StackWindow } from '../../../model/stacks.js';
import { sum } from '../../numbers.js';
import { bucketAt, type Clock, eachBucket } from '../../measure/samples/clock.js';

/** Thread time in milliseconds, by stack. */
export type ThreadTime = Map<RecordedStack, number>;

/** What a thread is taken up with: the CPU, the collector, a lock, a wait for one of a few places, or any other blocking call. */
export type Use = 'cpu' | 'gc' | 'lock' | 'place' | 'blocked';

/** How many threads were taken up with each use, on average over a bucket. */
export type Threads = Record<Use | 'all', number>;

export function add<Key>(totals: Map<Key, number>, key: Key, amount: number): void {
  totals.set(key, (totals.get(key) ?? 0) + amount);
}

export function threadTimeByBucket(windows: StackWindow[], clock: Clock): ThreadTime[] {
  const buckets = eachBucket(clock, (fromMs, toMs) => ({ fromMs, toMs, time: new Map() as ThreadTime }));
  for (const window of windows) {
    const touched = buckets.slice(
      Math.max(0, bucketAt(clock, window.fromMs)),
      Math.max(0, bucketAt(clock, window.toMs) + 1),
    );
    for (const { fromMs, toMs, time } of touched) {
      const part = (Math.min(toMs, window.toMs) - Math.max(fromMs, window.fromMs)) / (window.toMs - window.fromMs);
      if (part > 0) for (const [stack, ms] of window.threadMs) add(time, stack, ms * part);
    }
  }
  return buckets.map(({ time }) => time);
}

/** The deepest frame of the user's own code, and the frames that it called. */
export function splitAtOwn({ frames }: RecordedStack): { own: Frame | undefined; called: Frame[] } {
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

function useOf(stack: RecordedStack, time: ThreadTime, bucketMs: number): Use {
  const { activity } = stack;
  if (activity === 'sleep' || activity === 'io') return 'blocked';
  if (activity !== 'wait') return activity;
  const { own, called } = splitAtOwn(stack);
  const calls = (names: RegExp) => called.some((frame) => names.test(frame.function));
  return calls(GIVES_PLACES) || (calls(TAKES_FROM_QUEUE) && isHeldByOthers(own, time, bucketMs)) ? 'place' : 'blocked';
}

export function threadsByBucket(times: ThreadTime[], { bucketSeconds }: Clock): Threads[] {
  const bucketMs = 1000 * bucketSeconds;
  return times.map((time) => {
    const threads = { cpu: 0, gc: 0, lock: 0, place: 0, blocked: 0, all: 0 };
    for (const [stack, ms] of time) {
      for (const key of [useOf(stack, time, bucketMs), 'all'] as const) threads[key] += ms / bucketMs;
    }
    return threads;
  });
}
