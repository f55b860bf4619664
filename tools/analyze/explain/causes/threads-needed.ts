import { offeredRates } from '../../measure/timeline.js';
import { highest, mean, median, type Series, sum } from '../../numbers.js';
import { type Stretch, within } from '../../stretches.js';
import { meanIn, type Observed, recorded } from './observed.js';

/** The rate that the load asks for at its height, and the last bucket in which it does. */
function findDemand(observed: Observed, stretches: Stretch[], blockingSeconds: number) {
  const { timeline, buckets, bursts, model } = observed;
  const starved = within([...buckets.keys()], stretches);
  const findPeak = (series: Series) => starved.reduce((a, b) => ((series[b] ?? 0) >= (series[a] ?? 0) ? b : a));
  if (bursts.length > 0) {
    const rates = bursts.map((burst) => burst.requests / Math.max(burst.spreadSeconds, blockingSeconds));
    return { perSecond: highest(rates)!, bucket: starved[0]! };
  }
  if (model === 'closed' && timeline.users) {
    // Waiting users send less than they would. Their think time follows from those who are not in flight.
    const { users } = timeline;
    const thinking = median(
      starved.map((bucket) => Math.max(0, (users[bucket] ?? 0) - buckets[bucket]!.meanInFlight)),
    )!;
    const answered = mean(starved.map((bucket) => buckets[bucket]!.succeeded + buckets[bucket]!.failed));
    const thinkSeconds = (thinking * timeline.bucketSeconds) / (answered || 1);
    const bucket = findPeak(users);
    return { perSecond: (users[bucket] ?? 0) / (blockingSeconds + thinkSeconds), bucket };
  }
  const width = Math.max(1, Math.round(blockingSeconds / timeline.bucketSeconds));
  const offered = offeredRates(timeline);
  const sustained = offered.map((_, bucket) => sum(offered.slice(Math.max(0, bucket + 1 - width), bucket + 1)) / width);
  const bucket = findPeak(sustained);
  return { perSecond: sustained[bucket]!, bucket };
}

/** Rate times blocking time, beside the threads that the pool had then; null when the figures do not bear it out. */
export function findThreadsNeeded(observed: Observed, stretches: Stretch[]) {
  const threads = recorded(observed, 'workers');
  const heldSeconds = meanIn(threads, stretches) / meanIn(observed.timeline.succeededPerSecond, stretches);
  // A request blocks no longer than it takes unloaded, nor than the pool spent on it. Where requests differ
  // widely the quickest says too little, and the pool's own figure is the one that explains the queue.
  for (const blockingSeconds of [Math.min(observed.unloadedMs / 1000, heldSeconds), heldSeconds]) {
    if (!(blockingSeconds > 0 && blockingSeconds < Infinity)) continue;
    const { perSecond, bucket } = findDemand(observed, stretches, blockingSeconds);
    const needed = Math.round(perSecond * blockingSeconds);
    const available = threads[bucket] ?? Infinity;
    if (needed > available) return { needed, available, perSecond, blockingSeconds };
  }
  return null;
}
