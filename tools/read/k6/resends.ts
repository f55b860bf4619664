// When a server closes a reused connection without a response, Go sends a GET again on a new one, and k6 records one
// request. Its `connecting` is 0, as on any reused connection; its `blocked` is the time to open the second connection;
// and its `sending` runs from the first attempt to the second, so that it holds `blocked` and a round trip besides.
import { SEEMS_RESENT, type Connections } from '../collect/connections.js';
import type { Context } from './tags.js';

/** No connection opens sooner, nor is a request answered, even on loopback. Taking an open one needs a tenth of this. */
export const LEAST_ROUND_TRIP_MS = 0.04;

export interface Timings {
  blockedMs: number;
  /** These two are read only after a `blockedMs` of a round trip or more. Negative where missing. */
  connectingMs: number;
  sendingMs: number;
}

/** Counts a request's use of its connection, and gives its sample's lineage. */
export function noteConnection(connections: Connections, context: Context, endMs: number, timings: Timings): number {
  const { blockedMs, connectingMs, sendingMs } = timings;
  if (!context.mayBeResent) return 0;
  const second = Math.floor(endMs / 1000);
  if (second > connections.lastSecond) connections.lastSecond = second;
  if (blockedMs < LEAST_ROUND_TRIP_MS) {
    connections.reused++;
    return 0;
  }
  if (!context.hasResponse) {
    if (!context.hasTimedOut) connections.droppedWhenNew++;
  } else if (connectingMs > 0) connections.opened.set(second, (connections.opened.get(second) ?? 0) + 1);
  else if (connectingMs === 0 && sendingMs >= 0) {
    connections.reused++;
    if (sendingMs < blockedMs + LEAST_ROUND_TRIP_MS) connections.stalled++;
    else {
      connections.seemResent++;
      return SEEMS_RESENT;
    }
  }
  return 0;
}
