import { highest, known, mean, type Series } from '../../numbers.js';
import { mostOf, type Stretch, within } from '../../stretches.js';
import { counted, number, percent, rate } from '../../../text/words.js';
import type { Cause, Finding } from './cause.js';
import {
  fullPercent,
  isBackedUp,
  isLoopTaken,
  isPoolTaken,
  waitAtLeast,
  hasStandingQueue,
  lasting,
  latencyEvidence,
  recorded,
  secondsOf,
  type Observed,
} from './observed.js';

/** On a full machine, a server that uses less than this share of its processors is not the one asking for CPU. */
const demandingPercent = 25;

/** Of what the server can use: its processors, or one core for a process that runs one thread at a time. */
const percentAt = (observed: Observed, bucket: number) =>
  Math.max(recorded(observed, 'cpu')[bucket] ?? 0, recorded(observed, 'core')[bucket] ?? 0);

/** How many threads can compute at once. */
function roomOf(observed: Observed): number {
  const { processors, processes = 1 } = observed.server ?? {};
  return Math.min(processors ?? Infinity, recorded(observed, 'core').length > 0 ? processes : Infinity);
}

/** By the wall clock, threads that would compute fill that room, however little of the CPU they are given. */
function isAskedFor(observed: Observed, bucket: number): boolean {
  const { cpu = 0, all = 0 } = observed.threads?.[bucket] ?? {};
  return 100 * cpu >= fullPercent * roomOf(observed) || (isLoopTaken(observed, bucket) && cpu > all / 2);
}

/** The server used up its CPU, or wanted more of a machine that it shared and that was full. */
export function isCpuFull(observed: Observed, bucket: number): boolean {
  const used = percentAt(observed, bucket);
  if (used >= fullPercent) return true;
  const isMachineFull = Boolean(observed.machine?.sharedWithServer && observed.machine.isFull[bucket]);
  // However little other programs leave it, more threads would not help a pool whose threads compute.
  if (used < demandingPercent) return isMachineFull && isAskedFor(observed, bucket) && isPoolTaken(observed, bucket);
  if (isAskedFor(observed, bucket)) return true;
  // Where the threads mostly stand still, the CPU went to something else, such as the compiler.
  const { cpu = 0, all = 0 } = observed.threads?.[bucket] ?? {};
  const standStill = cpu < 1 && cpu < all / 2;
  return !standStill && isMachineFull;
}

function isSaturated(observed: Observed, bucket: number): boolean {
  if (!isCpuFull(observed, bucket)) return false;
  // Threads that share the CPU slow each other from the first request on, so that none shows what it would take alone.
  const waiting =
    Math.min(observed.threads?.[bucket]!.cpu ?? 0, observed.buckets[bucket]!.meanInFlight) - roomOf(observed);
  if (waiting >= 1 && waitAtLeast(observed, bucket, waiting, 10)) return true;
  if (percentAt(observed, bucket) >= fullPercent || isAskedFor(observed, bucket))
    return isBackedUp(observed, bucket, 10);
  // A full machine is weaker evidence. If other programs use more of it than the server, work has to queue as well.
  const serverCores = observed.serverCores[bucket]!;
  const otherCores = observed.machine!.busyCores[bucket]! - observed.machine!.generatorCores[bucket]! - serverCores;
  return (serverCores > otherCores || hasStandingQueue(observed, bucket)) && isBackedUp(observed, bucket, 50);
}

function ownUseOf(observed: Observed, ownPercent: number, corePercent: number): string {
  const { processors } = observed.server!;
  return corePercent > ownPercent
    ? `a process that runs one thread at a time used ${percent(corePercent / 100)} of a core`
    : `the server used ${percent(ownPercent / 100)} of its ${processors ? counted(processors, 'processor') : 'CPU'}`;
}

function explain(observed: Observed, stretches: Stretch[]): Finding {
  const { machine, timeline } = observed;
  const { cpuMsPerRequest } = observed.server!;
  const meanOf = (series: Series = []) => mean(known(within(series, stretches)));
  const seconds = number(secondsOf(stretches, observed));
  const ownPercent = meanOf(recorded(observed, 'cpu'));
  const corePercent = meanOf(recorded(observed, 'core'));
  const wasMachineFull = mostOf(stretches, (bucket) => machine?.isFull[bucket]);
  const isShared =
    machine?.sharedWithServer && wasMachineFull && !(ownPercent >= fullPercent || corePercent >= fullPercent);
  const serverCores = meanOf(observed.serverCores);
  const generatorCores = meanOf(machine?.generatorCores);
  const otherCores = Math.max(0, meanOf(machine?.busyCores) - serverCores - generatorCores);
  const rival = otherCores > generatorCores ? 'other programs' : 'the load generator';
  const use = isShared
    ? `For ${seconds} s the machine's CPU was full: the server used ${serverCores.toFixed(2)} cores, ` +
      `the load generator ${generatorCores.toFixed(2)} and other programs ${otherCores.toFixed(2)}.`
    : `For ${seconds} s ${ownUseOf(observed, ownPercent, corePercent)}.`;
  const cost = cpuMsPerRequest === null ? '' : `, at ${number(cpuMsPerRequest)} ms of CPU a request`;
  const peakQueue = highest(within(recorded(observed, 'queue'), stretches)) ?? 0;
  const waitsForCpu = `Up to ${number(peakQueue)} work items queued, but more threads would not help while the CPU is full.`;
  return {
    headline: isShared ? `CPU saturation, on cores shared with ${rival}` : 'CPU saturation',
    evidence: [
      use,
      `Meanwhile it answered ${rate(meanOf(timeline.succeededPerSecond))}${cost}.`,
      ...latencyEvidence(stretches, observed, observed.unloadedMs),
      ...(peakQueue >= 10 ? [waitsForCpu] : []),
    ],
  };
}

/** The CPU is full, and requests back up. */
export const cpuSaturation: Cause = {
  noun: 'CPU saturation',
  clause: 'the CPU was full',
  needs: ['cpu'],
  rule: (observed) => lasting(observed, isSaturated),
  explain,
};
