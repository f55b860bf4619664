import type { Diagnosis } from '../../model/run.js';
import { highest, known, mean, type Series } from '../numbers.js';
import { type Stretch, within } from '../stretches.js';
import { counted, number, percent, rate } from '../words.js';
import { diagnosis, hasStandingQueue, lasting, latencyEvidence, secondsOf, type Signs } from './signs.js';

const fullPercent = 85;
/** On a full machine, a server that uses less than this share of its processors is not the one asking for CPU. */
const demandingPercent = 25;

function fillsOwnProcessors({ figures }: Signs, bucket: number): boolean {
  return (figures?.server.timeline.cpuPercent?.[bucket] ?? 0) >= fullPercent;
}

/** The server used up its processors, or wanted more of a machine that it shared and that was full. */
export function isCpuFull(signs: Signs, bucket: number): boolean {
  const { figures, machine } = signs;
  if (fillsOwnProcessors(signs, bucket)) return true;
  if (!machine?.sharedWithServer || !machine.isFull[bucket]) return false;
  return (figures?.server.timeline.cpuPercent?.[bucket] ?? 0) >= demandingPercent;
}

/** Little's law: more requests are in flight than the answers of the moment would need without waiting. */
function isBackedUp({ buckets, timeline, unloadedMs }: Signs, bucket: number, leastWaitMs: number): boolean {
  const { meanInFlight, succeeded } = buckets[bucket]!;
  const perMs = succeeded / timeline.bucketSeconds / 1000;
  return meanInFlight >= 2 && meanInFlight >= perMs * (1.25 * unloadedMs + leastWaitMs);
}

function isSaturated(signs: Signs, bucket: number): boolean {
  if (fillsOwnProcessors(signs, bucket)) return isBackedUp(signs, bucket, 10);
  if (!isCpuFull(signs, bucket)) return false;
  // A full machine is weaker evidence. If other programs use more of it than the server, work has to queue as well.
  const serverCores = signs.figures!.busyCores[bucket]!;
  const otherCores = signs.machine!.busyCores[bucket]! - signs.machine!.generatorCores[bucket]! - serverCores;
  return (serverCores > otherCores || hasStandingQueue(signs, bucket)) && isBackedUp(signs, bucket, 50);
}

export function saturatedStretches(signs: Signs): Stretch[] {
  const flags = signs.buckets.map((_, bucket) => isSaturated(signs, bucket));
  return lasting(flags, signs);
}

export function cpuSaturation(signs: Signs, stretches: Stretch[]): Diagnosis {
  const { figures, machine, timeline } = signs;
  const { server, busyCores } = figures!;
  const meanOf = (series: Series | null) => mean(known(within(series ?? [], stretches)));
  const seconds = number(secondsOf(stretches, signs));
  const ownPercent = meanOf(server.timeline.cpuPercent);
  const isShared = machine?.sharedWithServer && !(ownPercent >= fullPercent);
  const serverCores = meanOf(busyCores);
  const generatorCores = meanOf(machine?.generatorCores ?? null);
  const otherCores = Math.max(0, meanOf(machine?.busyCores ?? null) - serverCores - generatorCores);
  const rival = otherCores > generatorCores ? 'other programs' : 'the load generator';
  const use = isShared
    ? `For ${seconds} s the machine's CPU was full: the server used ${serverCores.toFixed(2)} cores, ` +
      `the load generator ${generatorCores.toFixed(2)} and other programs ${otherCores.toFixed(2)}.`
    : `For ${seconds} s the server used ${percent(ownPercent / 100)} of its ${server.processors ? counted(server.processors, 'processor') : 'CPU'}.`;
  const cost = server.cpuMsPerRequest === null ? '' : `, at ${number(server.cpuMsPerRequest)} ms of CPU a request`;
  const peakQueue = highest(within(server.timeline.queue ?? [], stretches)) ?? 0;
  const waitsForCpu = `Up to ${number(peakQueue)} work items queued, but more threads would not help while the CPU is full.`;
  return diagnosis(signs, stretches, {
    cause: 'cpu-saturation',
    headline: isShared ? `CPU saturation, on cores shared with ${rival}` : 'CPU saturation',
    evidence: [
      use,
      `Meanwhile it answered ${rate(meanOf(timeline.succeededPerSecond))}${cost}.`,
      ...latencyEvidence(stretches, signs, signs.unloadedMs),
      ...(peakQueue >= 10 ? [waitsForCpu] : []),
    ],
  });
}
