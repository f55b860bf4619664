// What the probes saw in the extra run, before it is added up. Times are milliseconds since 1970.
import type { Call } from './calls.js';

export type Site = Pick<Call, 'function' | 'file' | 'line'>;

export interface ServedRequest {
  /** As the engine sent it in a header. */
  label: string | null;
  /** The method and the path. */
  route: string;
  startMs: number;
  /** Null if it was never answered. */
  endMs: number | null;
  calls: MadeCall[];
}

export interface MadeCall {
  kind: Call['kind'];
  /** Without literals. */
  statement: string;
  /** The user's own, the deepest first. */
  frames: Site[];
  startMs: number;
  endMs: number | null;
  hasFailed: boolean;
}

/** A wait for a connection, and then its use. */
export interface Checkout extends MadeCall {
  request: ServedRequest | null;
  releasedMs: number | null;
  wasCollected: boolean;
}

/** A pool of one process. */
export interface WatchedPool {
  name: string;
  size: number | null;
  checkouts: Checkout[];
}

export interface Collection {
  startMs: number;
  endMs: number;
  liveBytes: number;
}

/** The bytes that are alive after a collection, of those that each line has allocated since tracing began. */
export interface Census {
  timeMs: number;
  sites: (Site & { bytes: number })[];
}

export interface CallEvents {
  requests: ServedRequest[];
  /** When each query began that belongs to no request. */
  strayQueriesMs: number[];
  pools: WatchedPool[];
  /** The full collections of each process. */
  collections: Collection[][];
  /** Of each process. */
  censuses: Census[][];
  unhooked: string[];
  problems: string[];
  /** When a process stopped recording, since it had written too much. */
  cutMs: number | null;
}

/** When the load of the extra run began and ended, and when the service had rested after it. */
export interface ExtraRunTimes {
  fromMs: number;
  toMs: number;
  restedMs: number;
}
