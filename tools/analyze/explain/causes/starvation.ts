import { highest, known, lowest, mean, median, type Series, sum } from '../../numbers.js';
import { type Stretch, within } from '../../stretches.js';
import { offeredRates } from '../../measure/timeline.js';
import { counted, duration, number, percent, rate } from '../../../text/words.js';
import type { Cause, Finding } from './cause.js';
import { isCpuFull } from './cpu.js';
import { waitsForPlace } from './limit.js';
import { isContended } from './lock.js';
import { isPoolTaken, lasting, latencyEvidence, type Observed, recorded, secondsOf, typicalIn } from './observed.js';

function isStarved(observed: Observed, bucket: number): boolean {
  // Below its minimum the pool adds a thread at once, so work that waits then is not waiting for one.
  const minimum = recorded(observed, 'minimum-workers')[bucket] ?? 0;
  if ((recorded(observed, 'workers')[bucket] ?? Infinity) < minimum) return false;
  const wouldThreadsHelp = ![isCpuFull, isContended, waitsForPlace].some((holds) => holds(observed, bucket));
  return isPoolTaken(observed, bucket) && wouldThreadsHelp && observed.buckets[bucket]!.meanInFlight >= 1;
}

/** The rate that the load asks for at its height, and the last bucket in which it does. */
function demandOf(observed: Observed, stretches: Stretch[], blockingSeconds: number) {
  const { timeline, buckets, bursts, model } = observed;
  const starved = within([...buckets.keys()], stretches);
  const peakOf = (series: Series) => starved.reduce((a, b) => ((series[b] ?? 0) >= (series[a] ?? 0) ? b : a));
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
    const bucket = peakOf(users);
    return { perSecond: (users[bucket] ?? 0) / (blockingSeconds + thinkSeconds), bucket };
  }
  const width = Math.max(1, Math.round(blockingSeconds / timeline.bucketSeconds));
  const offered = offeredRates(timeline);
  const sustained = offered.map((_, bucket) => sum(offered.slice(Math.max(0, bucket + 1 - width), bucket + 1)) / width);
  const bucket = peakOf(sustained);
  return { perSecond: sustained[bucket]!, bucket };
}

/** Rate times blocking time, beside the threads that the pool had then; null when the figures do not bear it out. */
function needOf(observed: Observed, stretches: Stretch[]) {
  const threads = recorded(observed, 'workers');
  const answeredPerSecond = mean(known(within(observed.timeline.succeededPerSecond, stretches)));
  const heldSeconds = mean(known(within(threads, stretches))) / answeredPerSecond;
  // A request blocks no longer than it takes unloaded, nor than the pool spent on it. Where requests differ
  // widely the quickest says too little, and the pool's own figure is the one that explains the queue.
  for (const blockingSeconds of [Math.min(observed.unloadedMs / 1000, heldSeconds), heldSeconds]) {
    if (!(blockingSeconds > 0 && blockingSeconds < Infinity)) continue;
    const { perSecond, bucket } = demandOf(observed, stretches, blockingSeconds);
    const needed = Math.round(perSecond * blockingSeconds);
    const available = threads[bucket] ?? Infinity;
    if (needed > available) return { needed, available, perSecond, blockingSeconds };
  }
  return null;
}

function explain(observed: Observed, stretches: Stretch[]): Finding {
  const peakQueue = highest(within(recorded(observed, 'queue'), stretches));
  const queued = peakQueue === null ? '' : `, up to ${counted(peakQueue, 'item')} at once`;
  const cpuPercent = typicalIn(recorded(observed, 'cpu'), stretches);
  const cpu = cpuPercent === null ? '; CPU was not recorded' : `, while the CPU was ${percent(cpuPercent / 100)} busy`;
  const evidence = [`For ${number(secondsOf(stretches, observed))} s work waited for a thread${queued}${cpu}.`];
  const threads = within(recorded(observed, 'workers'), stretches);
  const [fewest, most] = [lowest(threads), highest(threads)];
  if (fewest !== null && most !== null) {
    const size = most > fewest ? `grew from ${number(fewest)} to` : 'stayed at';
    const least = highest(recorded(observed, 'minimum-workers'));
    const minimum = least === null ? '' : `; its minimum is ${number(least)}`;
    evidence.push(`The pool ${size} ${counted(most, 'thread')}${minimum}.`);
  }
  const need = needOf(observed, stretches);
  if (need) {
    evidence.push(
      `At its height the load needs about ${counted(need.needed, 'thread')} (${rate(need.perSecond)} × ` +
        `${duration(need.blockingSeconds * 1000)} of blocking), and the pool then had ${number(need.available)}.`,
    );
  }
  return {
    headline: 'Thread-pool starvation',
    unless: cpuPercent === null ? 'cpu-saturation' : null,
    evidence: [...evidence, ...latencyEvidence(stretches, observed, observed.unloadedMs)],
    threadsNeeded: need?.needed ?? null,
    threadsAvailable: need?.available ?? null,
  };
}

/** Work waits for a thread, and more threads would help: they would wait for neither the CPU, a lock nor a limit. */
export const starvation: Cause = {
  noun: 'thread-pool starvation',
  clause: 'the thread pool was starved',
  needs: [],
  rule: (observed) => lasting(observed, isStarved),
  explain,
};
