// Whether what survives full collections keeps growing with the requests.
import type { CallRecording, ExtraRun } from '../../model/calls.js';
import { limits } from '../../model/limits.js';

export interface HeapGrowth {
  fromBytes: number;
  toBytes: number;
  seconds: number;
  bytesPerRequest: number;
}

type Point = ExtraRun['liveHeap'][number];

/** Three collections under the load, without the first if there are more, and the last one at rest. */
function splitCourse({ extraRun }: Partial<CallRecording>): { loaded: Point[]; rest: Point } | undefined {
  const { liveHeap = [], seconds = 0 } = extraRun ?? {};
  const loaded = liveHeap.filter(({ atSeconds }) => atSeconds <= seconds);
  if (loaded.length < 3 || loaded.length === liveHeap.length) return undefined;
  return { loaded: loaded.slice(loaded.length > 3 ? 1 : 0), rest: liveHeap.at(-1)! };
}

export const isHeapMeasured = (recording: Partial<CallRecording>): boolean => splitCourse(recording) !== undefined;

/** Requests that fail or are still waiting may not have reached a leak, and so say nothing against one. */
export function findHeapAtRest({ extraRun }: CallRecording): ExtraRun['heapAfterRepeat'] {
  const rest = extraRun.liveHeap.at(-1);
  if (!rest || rest.atSeconds <= extraRun.seconds || extraRun.failing) return undefined;
  const requests = rest.requests - rest.inFlight;
  return requests > 0 ? { bytes: rest.bytes, requests } : undefined;
}

const measurePace = (from: Point, to: Point) => (to.bytes - from.bytes) / (to.requests - from.requests || NaN);

/**
 * A healthy heap grows under load too, by 10 to 20 kB for each connection and by any backlog, and gives that back at
 * rest. A young process levels off, and a table that is built once is a step. A leak stays, and keeps its pace.
 * Pools of buffers and small caches can do both for one load, but are full when it is repeated.
 */
export function findHeapGrowth(recording: Partial<CallRecording>): HeapGrowth | undefined {
  const course = splitCourse(recording);
  if (!course) return undefined;
  const { loaded, rest } = course;
  const [first, last] = [loaded[0]!, loaded.at(-1)!];
  const peak = Math.max(rest.bytes, ...loaded.map(({ bytes }) => bytes));
  const kept = rest.bytes - first.bytes - Math.max(0, rest.inFlight - first.inFlight) * limits.waitingRequestBytes;
  if (kept < Math.max(limits.leakBytes, limits.leakShare * first.bytes, (peak - first.bytes) / 2)) return undefined;

  const findNearest = (share: number) => {
    const distance = ({ requests }: Point) =>
      Math.abs(requests - first.requests - share * (last.requests - first.requests));
    return loaded.slice(1, -1).reduce((a, b) => (distance(b) < distance(a) ? b : a));
  };
  const bytesPerRequest = measurePace(first, rest);
  const givenBack = (peak - rest.bytes) / last.requests;
  const thirds = [measurePace(first, findNearest(1 / 3)), measurePace(findNearest(2 / 3), last)];
  if (!thirds.every((pace) => pace - givenBack >= bytesPerRequest / 2)) return undefined;
  const again = recording.extraRun!.heapAfterRepeat;
  if (again && (again.bytes - rest.bytes) / again.requests < bytesPerRequest / 2) return undefined;
  return { fromBytes: first.bytes, toBytes: rest.bytes, seconds: rest.atSeconds - first.atSeconds, bytesPerRequest };
}
