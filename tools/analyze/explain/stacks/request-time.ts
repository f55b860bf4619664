import type { RecordedStack, RequestTime } from '../../../model/stacks.js';
import { rounded, sum } from '../../numbers.js';
import { isCpuFull } from '../causes/cpu.js';
import { areThreadsTaken, type Observed, unloadedInFlight, usesAllCores, wasWatched } from '../causes/observed.js';
import type { ThreadTime } from './threads.js';

/** What one stack cost the requests. */
export interface Charge {
  stack: RecordedStack;
  threadMs: number;
  /** In each bucket where it was seen, the requests in flight that it accounts for: on its threads, or queued behind them. */
  held: { bucket: number; requests: number }[];
}

/**
 * Divides up the time that the client waited. Stacks show the part that was on a thread. While the threads or the CPU
 * are all taken, what exceeds an unloaded request is queueing, and is charged to whatever takes them. The rest is unseen.
 */
export function divideRequestTime(observed: Observed, times: ThreadTime[]) {
  const bucketMs = observed.timeline.bucketSeconds * 1000;
  const parts = observed.buckets.map(({ meanInFlight }, bucket) => {
    const sampled = observed.threads![bucket]!.all;
    // More than was in flight is background work, or chance.
    const onThreads = Math.min(sampled, meanInFlight);
    const isTaken = areThreadsTaken(observed, bucket) || isCpuFull(observed, bucket);
    const queued = isTaken ? Math.max(0, meanInFlight - Math.max(onThreads, unloadedInFlight(observed, bucket))) : 0;
    return { sampled, onThreads, queued, unseen: meanInFlight - onThreads - queued };
  });
  const total = sum(observed.buckets.map(({ meanInFlight }) => meanInFlight)) || 1;
  const charges = new Map<RecordedStack, Charge>();
  for (const [bucket, { sampled, onThreads, queued }] of parts.entries()) {
    const { cpu, gc } = observed.threads![bucket]!;
    const waitsForCpu = cpu > 0 && usesAllCores(observed, bucket);
    for (const [stack, ms] of sampled > 0 ? times[bucket]! : []) {
      const computes = stack.activity === 'cpu' || stack.activity === 'gc';
      const queuedPerThread = waitsForCpu ? (computes ? queued / (cpu + gc) : 0) : queued / sampled;
      const charge = charges.get(stack) ?? { stack, threadMs: 0, held: [] };
      charge.threadMs += (ms * onThreads) / sampled;
      charge.held.push({ bucket, requests: (ms / bucketMs) * (onThreads / sampled + queuedPerThread) });
      charges.set(stack, charge);
    }
  }
  const shareOf = (key: keyof RequestTime) => rounded(Math.max(0, sum(parts.map((part) => part[key]))) / total);
  const requestTime = { onThreads: shareOf('onThreads'), queued: shareOf('queued'), unseen: shareOf('unseen') };
  // What is in no stack may then just as well have been on a thread that nobody saw.
  const isKnown = wasWatched(observed) || requestTime.unseen <= 0.5;
  return { requestTime: isKnown ? requestTime : undefined, charges: [...charges.values()] };
}
