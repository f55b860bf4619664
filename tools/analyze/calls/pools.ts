// Who held each pool's connections, and who never gave them back.
import type { Checkout, ExtraRunTimes, MadeCall, ServedRequest, Site, WatchedPool } from '../../model/call-events.js';
import type { Holder, Pool } from '../../model/calls.js';
import { groupBy, mean, rounded, sum } from '../numbers.js';
import { siteFinder, siteKey } from './sites.js';

/** A handler can outlive its reply, so a connection is lost only once its request has been silent for this long. */
const SILENT_MS = 1000;
const MOST_HOLDERS = 20;

type Held = Checkout & { endMs: number };
const wasGranted = (checkout: Checkout): checkout is Held => checkout.endMs !== null && !checkout.hasFailed;

const queriesUnder = ({ request, startMs, releasedMs }: Checkout): MadeCall[] =>
  request?.calls.filter(
    (call) => call.kind === 'query' && call.startMs >= startMs && call.startMs <= (releasedMs ?? Infinity),
  ) ?? [];

/** What a connection was taken for. Beginning a transaction says nothing of that. */
function findPurpose(checkout: MadeCall): string {
  return (
    queriesUnder(checkout as Checkout).find(({ statement }) => !/^(begin|start|set)\b/i.test(statement))?.statement ??
    ''
  );
}

export const poolSiteFinder = (pools: WatchedPool[]) =>
  siteFinder(
    pools.flatMap(({ checkouts }) => checkouts),
    findPurpose,
  );

function isLeaked({ request, releasedMs, wasCollected }: Held, restedMs: number): boolean {
  if (!request || releasedMs !== null) return wasCollected;
  return [request, ...request.calls].every(({ endMs }) => endMs !== null && endMs <= restedMs - SILENT_MS);
}

/** The share of the load's time in which every connection was out and a request waited. */
function measureFullShare({ size, checkouts }: WatchedPool, { fromMs, toMs }: ExtraRunTimes): number {
  const edges = checkouts
    .flatMap((checkout) => [
      { atMs: checkout.startMs, waiting: 1, out: 0 },
      { atMs: checkout.endMs ?? toMs, waiting: -1, out: Number(wasGranted(checkout)) },
      { atMs: checkout.releasedMs ?? toMs, waiting: 0, out: -Number(wasGranted(checkout)) },
    ])
    .sort((a, b) => a.atMs - b.atMs);
  const clip = (ms: number) => Math.min(toMs, Math.max(fromMs, ms));
  let [waiting, out] = [0, 0];
  const states = edges.map((edge, index) => ({
    waiting: (waiting += edge.waiting),
    out: (out += edge.out),
    ms: clip(edges[index + 1]?.atMs ?? toMs) - clip(edge.atMs),
  }));
  const most = size ?? states.reduce((peak, state) => Math.max(peak, state.out), 1);
  return sum(states.filter((state) => state.waiting > 0 && state.out >= most).map(({ ms }) => ms)) / (toMs - fromMs);
}

/** A pool that several processes each have is one row. */
export function addUpPools(
  pools: WatchedPool[],
  findLabel: (request: ServedRequest) => string | null,
  findSite: (checkout: Checkout) => Site,
  times: ExtraRunTimes,
): Pool[] {
  const { fromMs, toMs, restedMs } = times;
  const heldMs = ({ endMs, releasedMs }: Held) => (releasedMs ?? restedMs) - endMs;
  const heldUnderLoadMs = ({ endMs, releasedMs }: Held) =>
    Math.max(0, Math.min(releasedMs ?? toMs, toMs) - Math.max(endMs, fromMs));
  const busyMs = (held: Held) =>
    Math.min(heldMs(held), sum(queriesUnder(held).map(({ startMs, endMs }) => (endMs ?? restedMs) - startMs)));
  const labelOf = ({ request }: Checkout) => request && findLabel(request);

  // A line that asks once in a process's life, as for a LISTEN, means to keep its connection.
  const kept = new Set(
    pools
      .flatMap(({ checkouts }) => groupBy(checkouts, (checkout) => siteKey(findSite(checkout))))
      .flatMap((same) => (same.length === 1 ? same : [])),
  );
  const isLost = (held: Held) => !kept.has(held) && isLeaked(held, restedMs);

  return groupBy(pools, ({ name, size }) => `${name} ${size}`).map((alike) => {
    // A leak during the warm-up can empty the pool before the load begins.
    const held = alike
      .flatMap(({ checkouts }) => checkouts.filter(wasGranted))
      .filter((each) => heldUnderLoadMs(each) > 0 || isLost(each));
    const totalMs = sum(held.map(heldUnderLoadMs)) || 1;
    const holders = groupBy(held, (each) => `${labelOf(each)} ${siteKey(findSite(each))}`).map((same): Holder => ({
      label: labelOf(same[0]!),
      taken: same.length,
      heldShare: rounded(sum(same.map(heldUnderLoadMs)) / totalMs),
      meanHeldMs: rounded(mean(same.map(heldMs))),
      busyShare: rounded(sum(same.map(busyMs)) / (sum(same.map(heldMs)) || 1)),
      leaked: same.filter(isLost).length,
      ...findSite(same[0]!),
    }));
    return {
      name: alike[0]!.name,
      size: alike[0]!.size,
      fullShare: rounded(mean(alike.map((pool) => measureFullShare(pool, times)))),
      holders: holders
        .sort((a, b) => b.heldShare - a.heldShare)
        .filter(({ leaked }, place) => place < MOST_HOLDERS || leaked > 0),
    };
  });
}
