// The evidence for each cause that shows on the server's threads.
import type { Role } from '../../../model/roles.js';
import type { Diagnosis } from '../../../model/run.js';
import { counted, duration, list, number, percent, rate } from '../../../text/words.js';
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
const meanOfRole = (during: During, role: Role) => meanIn(recorded(during, role), during.stretches);
const peakOfRole = (during: During, role: Role) => highest(within(recorded(during, role), during.stretches));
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

/** The cores that each took, if a full machine gave the server less than it can use. */
export function findCpuRivals(during: Observed & Pick<During, 'stretches'>) {
  const { machine, stretches } = during;
  const used = Math.max(...(['cpu', 'core'] as const).map((role) => meanIn(recorded(during, role), stretches) || 0));
  if (used >= fullPercent || !mostOf(stretches, (bucket) => isMachineFull(during, bucket))) return undefined;
  const [server, generator, beside, all] = [
    during.serverCores,
    machine?.generatorCores,
    machine?.dependencyCores,
    machine?.busyCores,
  ].map((cores) => meanIn(cores, stretches) || 0) as [number, number, number, number];
  return { server, generator, beside, others: Math.max(0, all - server - generator - beside) };
}

/** A server is starved of CPU when the rest of the machine took more than it did with its database and services. */
export function describeSharedCpu(when: string, rivals: NonNullable<ReturnType<typeof findCpuRivals>>): Words {
  const { server, generator, beside, others } = rivals;
  const isStarved = generator + others > server + beside;
  const isDatabase = !isStarved && beside > Math.max(generator, others);
  const stranger = others > generator ? 'other programs' : 'the load generator';
  const uses = [
    `it used ${server.toFixed(2)} cores`,
    ...(beside > 0 ? [`its database and services ${beside.toFixed(2)}`] : []),
    `the load generator ${generator.toFixed(2)}`,
    `other programs ${others.toFixed(2)}`,
  ];
  return {
    headline: `CPU saturation, on cores shared with ${isDatabase ? 'its database and services' : stranger}`,
    evidence: [`${when} the server wanted more CPU than the machine gave it: ${list(uses)}.`],
    ...(isDatabase &&
      beside > server && { remedy: 'Ask less of its database and services, or give them other cores.' }),
    ...(isStarved && {
      isStarvedOfCpu: true,
      remedy: `Run again on cores that it does not share with ${stranger}, before you change any code.`,
    }),
  };
}

export function describeCpu(during: During): Words {
  const { processors, cpuMsPerRequest } = during.server!;
  const [own, core] = [meanOfRole(during, 'cpu') || 0, meanOfRole(during, 'core') || 0];
  const use =
    core > own
      ? `a process that runs one thread at a time used ${percent(core / 100)} of a core`
      : `the server used ${percent(own / 100)} of its ${processors ? counted(processors, 'processor') : 'CPU'}`;
  const rivals = findCpuRivals(during);
  const words = rivals
    ? describeSharedCpu(lasted(during), rivals)
    : { headline: 'CPU saturation', evidence: [`${lasted(during)} ${use}.`] };
  const cost = cpuMsPerRequest === null ? '' : `, at ${number(cpuMsPerRequest)} ms of CPU a request`;
  const answered = rate(meanIn(during.timeline.succeededPerSecond, during.stretches));
  return { ...words, evidence: [...words.evidence, `Meanwhile it answered ${answered}${cost}.`] };
}
