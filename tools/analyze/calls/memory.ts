// Which of the user's lines allocates what a leak keeps.
import type { CallEvents, Site } from '../../model/call-events.js';
import type { Allocation } from '../../model/calls.js';
import { groupBy, mean, rounded, sum } from '../numbers.js';
import { siteKey } from './sites.js';

const MOST_LINES = 20;

function addUpBy(allocations: Allocation[], choose: (site: Site) => Site): Allocation[] {
  return groupBy(allocations, (each) => siteKey(choose(each))).map((alike) => ({
    ...choose(alike[0]!),
    bytesPerRequest: rounded(sum(alike.map(({ bytesPerRequest }) => bytesPerRequest))),
  }));
}

const toLine = ({ function: name, file, line }: Site): Site => ({ function: name, file, line });
const toFunction = (site: Site): Site => ({ ...toLine(site), line: null });

/**
 * What each line's live objects gained, from the first collection under the load that began at `fromMs` to the last.
 * So a cache that only replaces its entries gains nothing.
 */
export function addUpAllocations({ censuses, requests }: CallEvents, fromMs: number): Allocation[] {
  const sent = requests.filter(({ startMs }) => startMs >= fromMs);
  const processes = censuses
    .map((own) => own.filter(({ timeMs }) => timeMs > (sent[0]?.startMs ?? Infinity)))
    .filter(({ length }) => length > 1);
  const [firsts, lasts] = [processes.map((own) => own[0]!), processes.map((own) => own.at(-1)!)];
  const [firstMs, lastMs] = [firsts, lasts].map((all) => mean(all.map(({ timeMs }) => timeMs))) as [number, number];
  const countAnswered = (ms: number) => sent.filter(({ endMs }) => (endMs ?? Infinity) <= ms).length;
  const answered = countAnswered(lastMs) - countAnswered(firstMs);
  // What a backlog holds would look kept.
  if (answered === 0 || answered < sent.filter(({ startMs }) => startMs > firstMs).length) return [];

  const weigh = (all: typeof firsts, sign: number) =>
    all.flatMap(({ sites }) => sites.map((site) => ({ ...site, bytesPerRequest: (sign * site.bytes) / answered })));
  return addUpBy([...weigh(lasts, 1), ...weigh(firsts, -1)], toLine)
    .filter(({ bytesPerRequest }) => bytesPerRequest > 0)
    .sort((a, b) => b.bytesPerRequest - a.bytesPerRequest)
    .slice(0, MOST_LINES);
}

/** The one line, or else the one function, that accounts for over half of the growth. If two do, one is a cache. */
export function findLeakSite(allocations: Allocation[], growthPerRequest: number): Site | undefined {
  for (const choose of [toLine, toFunction]) {
    const large = addUpBy(allocations, choose).filter(({ bytesPerRequest }) => bytesPerRequest > growthPerRequest / 2);
    if (large.length === 1) return toLine(large[0]!);
  }
  return undefined;
}
