// Whether what survives full collections keeps growing with the requests.
import type { CallRecording } from '../../model/calls.js';
import { limits } from '../../model/limits.js';

export interface HeapGrowth {
  fromBytes: number;
  toBytes: number;
  seconds: number;
  bytesPerRequest: number;
}

/**
 * The first collection still has the start-up in it, and two stretches need three more. The last has to be at rest:
 * under load, each connection that the engine opens keeps about 10 kB alive.
 */
export const isHeapMeasured = ({ extraRun }: Partial<CallRecording>): boolean =>
  extraRun !== undefined && extraRun.liveHeap.length >= 4 && extraRun.liveHeap.at(-1)!.atSeconds > extraRun.seconds;

/**
 * Only what is never given back counts, so a backlog that drains is no growth. A leak goes on at its pace, where a
 * young process levels off and a table that is built once is a step.
 */
export function findHeapGrowth(recording: Partial<CallRecording>): HeapGrowth | undefined {
  if (!isHeapMeasured(recording)) return undefined;
  const points = recording.extraRun!.liveHeap.slice(1).map((point, index, all) => ({
    ...point,
    bytes: Math.min(...all.slice(index).map(({ bytes }) => bytes)),
  }));
  const [first, last] = [points[0]!, points.at(-1)!];
  const offCentre = ({ requests }: typeof first) => Math.abs(2 * requests - first.requests - last.requests);
  const middle = points.reduce((a, b) => (offCentre(b) < offCentre(a) ? b : a));
  const pace = (from: typeof first, to: typeof first) => (to.bytes - from.bytes) / (to.requests - from.requests);
  const [early, late] = [pace(first, middle), pace(middle, last)];
  const waiting = Math.max(0, last.inFlight - first.inFlight);
  const grown = last.bytes - first.bytes - waiting * limits.waitingRequestBytes;
  const isLarge = grown >= Math.max(limits.leakBytes, limits.leakShare * first.bytes);
  if (!isLarge || !(late >= early / 2 && early >= late / 4)) return undefined;
  const seconds = last.atSeconds - first.atSeconds;
  return { fromBytes: first.bytes, toBytes: last.bytes, seconds, bytesPerRequest: pace(first, last) };
}
