// The evidence for each cause that shows on the server's threads.
import type { Diagnosis } from '../../../model/run.js';
import { counted, duration, number, percent, rate } from '../../../text/words.js';
import { highest, lowest } from '../../numbers.js';
import { mostOf, type Stretch, within } from '../../stretches.js';
import type { Second } from '../time/seconds.js';
import type { Use } from '../time/threads.js';
import { countSeconds, fullPercent, isMachineFull, meanIn, type Observed, recorded, typicalIn } from './observed.js';
import { findThreadsNeeded } from './threads-needed.js';

/** The words and facts that a cause gives to a diagnosis. */
export type Words = Pick<Diagnosis, 'headline' | 'evidence'> & Partial<Omit<Diagnosis, 'cause' | 'spans'>>;

/** A run, and the buckets of it that have the cause. */
export type During = Observed & { stretches: Stretch[]; seconds: Second[] };

const lasted = (during: During) => `For ${number(countSeconds(during.stretches, during))} s`;
const meanOfRole = (during: During, role: Parameters<typeof recorded>[1]) =>
  meanIn(recorded(during, role), during.stretches);
const peakOfRole = (during: During, role: Parameters<typeof recorded>[1]) =>
  highest(within(recorded(during, role), during.stretches));
const wasCrowded = (during: During) => mostOf(during.stretches, (bucket) => isMachineFull(during, bucket));

function countThreads({ seconds, stretches }: During, use: Use | 'all'): number {
  const threads = seconds.map((second) => second.threads[use]);
  return Number(meanIn(threads, stretches).toPrecision(2));
}

/** Without stacks, a thread that is blocked looks like one that waits for a core. */
const doubtOnFullMachine = (during: During) => (!during.hasStacks && wasCrowded(during) ? 'cpu-saturation' : null);

export function describeCollector(during: During): Words {
  const [heap, most] = [peakOfRole(during, 'heap'), highest(recorded(during, 'maximum-heap'))];
  const paused = Math.max(
    meanOfRole(during, 'pause') / 100,
    countThreads(during, 'collector') / (during.server?.processes ?? 1),
  );
  const evidence = [
    `${lasted(during)} the garbage collector stopped the service ${percent(Math.min(1, paused))} of the time.`,
  ];
  if (heap !== null)
    evidence.push(`The heap reached ${number(heap)} MB${most ? `, of at most ${number(most)} MB` : ''}.`);
  return { headline: 'Memory pressure', evidence };
}

export function describeLock(during: During): Words {
  const waiters = countThreads(during, 'lock');
  const sign = waiters
    ? `an average of ${counted(waiters, 'thread')} waited for a lock`
    : `threads had to wait for a lock ${number(meanOfRole(during, 'contentions'))} times a second`;
  const unless = waiters ? doubtOnFullMachine(during) : 'thread-pool-starvation';
  return { headline: 'Lock contention', unless, evidence: [`${lasted(during)} ${sign}.`] };
}

export function describeLimit(during: During): Words {
  const waiting = countThreads(during, 'pool');
  const sign =
    `${lasted(during)} an average of ${counted(waiting, 'thread')} waited at a semaphore or for something from a pool, ` +
    `while ${number(Math.max(0, countThreads(during, 'all') - waiting))} did anything else.`;
  return { headline: 'A fixed concurrency limit', evidence: [sign] };
}

export function describeLoop(during: During): Words {
  const busy = meanOfRole(during, 'loop-busy');
  const share = Number.isNaN(busy) ? '' : `, and was busy ${percent(Math.min(1, busy / 100))} of the time`;
  const longest = duration(peakOfRole(during, 'loop-delay') ?? 0);
  const evidence = [
    `${lasted(during)} the event loop was held up, by up to ${longest} at a time${share}.`,
    'While it is held up, every request to that process waits.',
  ];
  return { headline: 'A blocked event loop', unless: doubtOnFullMachine(during), evidence };
}

export function describeStarvation(during: During): Words {
  const peakQueue = peakOfRole(during, 'queue');
  const queued = peakQueue === null ? '' : `, up to ${counted(peakQueue, 'item')} at once`;
  const cpuPercent = typicalIn(recorded(during, 'cpu'), during.stretches);
  const cpu = cpuPercent === null ? '; CPU was not recorded' : `, while the CPU was ${percent(cpuPercent / 100)} busy`;
  const evidence = [`${lasted(during)} work waited for a thread${queued}${cpu}.`];
  const [fewest, most] = [lowest(within(recorded(during, 'workers'), during.stretches)), peakOfRole(during, 'workers')];
  if (fewest !== null && most !== null) {
    const size = most > fewest ? `grew from ${number(fewest)} to` : 'stayed at';
    const least = highest(recorded(during, 'minimum-workers'));
    evidence.push(
      `The pool ${size} ${counted(most, 'thread')}${least === null ? '' : `; its minimum is ${number(least)}`}.`,
    );
  }
  const need = findThreadsNeeded(during, during.stretches);
  if (need) {
    evidence.push(
      `At its height the load needs about ${counted(need.needed, 'thread')} (${rate(need.perSecond)} × ` +
        `${duration(need.blockingSeconds * 1000)} of blocking), and the pool then had ${number(need.available)}.`,
    );
  }
  return {
    headline: 'Thread-pool starvation',
    unless: cpuPercent === null ? 'cpu-saturation' : doubtOnFullMachine(during),
    evidence,
    threadsNeeded: need?.needed ?? null,
    threadsAvailable: need?.available ?? null,
  };
}

/** A server is starved of CPU when a full machine gave it less than it can use, and less than the rest took. */
export function describeCpu(during: During): Words {
  const { machine, stretches } = during;
  const { processors, cpuMsPerRequest } = during.server!;
  const [own, core] = [meanOfRole(during, 'cpu') || 0, meanOfRole(during, 'core') || 0];
  const [server, generator] = [meanIn(during.serverCores, stretches), meanIn(machine?.generatorCores, stretches)];
  const beside = meanIn(machine?.dependencyCores, stretches) || 0;
  const others = Math.max(0, meanIn(machine?.busyCores, stretches) - server - generator);
  const isShared = wasCrowded(during) && Math.max(own, core) < fullPercent;
  const isStarved = isShared && generator + others > server;
  const use = isShared
    ? `the server wanted more CPU than the machine gave it: it used ${server.toFixed(2)} cores, ` +
      `the load generator ${generator.toFixed(2)} and other programs ${others.toFixed(2)}`
    : core > own
      ? `a process that runs one thread at a time used ${percent(core / 100)} of a core`
      : `the server used ${percent(own / 100)} of its ${processors ? counted(processors, 'processor') : 'CPU'}`;
  const cost = cpuMsPerRequest === null ? '' : `, at ${number(cpuMsPerRequest)} ms of CPU a request`;
  const program = 2 * beside > others ? 'its database and services' : 'other programs';
  const rival = others > generator ? program : 'the load generator';
  const answered = rate(meanIn(during.timeline.succeededPerSecond, stretches));
  return {
    headline: isShared ? `CPU saturation, on cores shared with ${rival}` : 'CPU saturation',
    evidence: [`${lasted(during)} ${use}.`, `Meanwhile it answered ${answered}${cost}.`],
    ...(isStarved && {
      isStarvedOfCpu: true,
      remedy: `Give the server cores that it does not share with ${rival}, and run again before you change its code.`,
    }),
  };
}
