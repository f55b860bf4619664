import { addCounts } from './metrics.js';

/** The lineage of a k6 sample whose timings are those of a request that was sent twice. */
export const SEEMS_RESENT = 1;

/** What the timings of k6's HTTP/1 requests tell of their connections. */
export function noConnections() {
  return {
    /** By epoch second, the requests that opened a connection of their own. */
    opened: new Map<number, number>(),
    /** The requests that began on an open one. The next two are among them. */
    reused: 0,
    seemResent: 0,
    /** Those that were slow to get their connection, though not resent: a measure of how busy the machine was. */
    stalled: 0,
    /** Those whose new connection was closed without a response, which k6 records. */
    droppedWhenNew: 0,
    /** The latencies of those that the script found, by its own clock, to have been sent twice. */
    provenMs: [] as number[],
    lastSecond: 0,
    mostUsers: 0,
  };
}

export type Connections = ReturnType<typeof noConnections>;

export function joinConnections(parts: Connections[]): Connections {
  const total = (key: 'reused' | 'seemResent' | 'stalled' | 'droppedWhenNew') =>
    parts.reduce((sum, part) => sum + part[key], 0);
  const highest = (key: 'lastSecond' | 'mostUsers') => parts.reduce((most, part) => Math.max(most, part[key]), 0);
  return {
    opened: addCounts(parts.map((part) => part.opened)),
    reused: total('reused'),
    seemResent: total('seemResent'),
    stalled: total('stalled'),
    droppedWhenNew: total('droppedWhenNew'),
    provenMs: parts.flatMap((part) => part.provenMs),
    lastSecond: highest('lastSecond'),
    mostUsers: highest('mostUsers'),
  };
}
