import { limits } from '../../model/limits.js';
import { cleanRunsOf } from '../../model/metrics.js';
import type { Variant } from '../../model/report.js';
import type { Label, Run } from '../../model/run.js';
import { number, percent, rate } from '../../text/words.js';
import { groupBy, highest, median, sum } from '../numbers.js';
import { requestLabelsOf, shortfallOf } from '../losses.js';

const sendingSeconds = ({ summary, spike }: Run) => Math.max(1, summary.durationSeconds! - spike!.drainSeconds);
const arrivals = ({ summary }: Run) => summary.requests + (summary.dropped ?? 0);
const intended = ({ summary }: Run) => summary.requests + shortfallOf(summary).count;
const offeredPerSecond = (run: Run) => arrivals(run) / sendingSeconds(run);
const closedUsers = (run: Run) => (run.load?.model === 'closed' ? highest(run.timeline.users ?? []) : null);

function smallerAmount(own: Run[], others: Run[]): string | null {
  const less = (readAmount: (run: Run) => number | null, share: number, inWords = number, noun = '') => {
    const [amount, other] = [median(own.map(readAmount)) ?? NaN, median(others.map(readAmount)) ?? NaN];
    return amount < share * other ? `(${inWords(amount)}${noun} against ${inWords(other)})` : null;
  };
  const isOnePlan = own[0]!.load && own[0]!.load.description === others[0]!.load?.description;
  const lighter = isOnePlan
    ? less(intended, limits.lighterLoad, number, ' requests')
    : (less(closedUsers, limits.lighterLoad, number, ' users') ?? less(offeredPerSecond, limits.lighterLoad, rate));
  if (lighter || isOnePlan) return lighter && `was sent less load ${lighter}`;
  // A run that is over sooner because it is faster has sent as many requests.
  const shorter =
    less(arrivals, limits.shorterTest) && less(sendingSeconds, limits.shorterTest, (s) => `${number(s)} s`);
  return shorter && `was under load for less time ${shorter}`;
}

/** Variants on other hosts or ports, or with other ids in their URLs, still call the same thing. */
export const normalizeRoute = ({ name }: { name: string }) =>
  name.replace(/\bhttps?:\/\/[^/\s]*|\?.*/g, '').replace(/\d+/g, '0');

const requestsIn = (labels: Label[]) => sum(labels.map(({ requests }) => requests));
const timeIn = (labels: Label[]) => sum(labels.map(({ requests, latencyMs }) => requests * (latencyMs.all?.mean ?? 0)));

/** Finds a slow route that `own` was sent under half as much of, by more than chance. */
function easierMix(own: Run[], others: Run[]): string | null {
  const [mine, theirs] = [requestLabelsOf(own), requestLabelsOf(others)];
  const routes = new Map<string, string>();
  for (const label of [...mine, ...theirs]) if (!routes.has(label.name)) routes.set(label.name, normalizeRoute(label));
  const routesIn = (labels: Label[]) => new Set(labels.map(({ name }) => routes.get(name)));
  const [myRoutes, theirRoutes] = [routesIn(mine), routesIn(theirs)];
  // The routes that only one side has stand for each other, as /sync does for /async.
  const findSharedRoute = ({ name }: Label) => {
    const route = routes.get(name);
    return myRoutes.has(route) && theirRoutes.has(route) ? route : null;
  };
  const myParts = new Map(groupBy(mine, findSharedRoute).map((part) => [findSharedRoute(part[0]!), requestsIn(part)]));
  const [myTotal, theirTotal, theirTime] = [requestsIn(mine), requestsIn(theirs), timeIn(theirs)];
  for (const part of groupBy(theirs, findSharedRoute)) {
    const [count, theirCount] = [myParts.get(findSharedRoute(part[0]!)) ?? 0, requestsIn(part)];
    const [share, theirShare] = [count / myTotal, theirCount / theirTotal];
    const [perRun, theirPerRun] = [count / own.length, theirCount / others.length];
    const isRarer = theirShare >= limits.notableLoss && share < theirShare / 2 && perRun < theirPerRun / 2;
    const isBeyondChance =
      theirPerRun - perRun > limits.chanceErrors * Math.sqrt(perRun / own.length + theirPerRun / others.length);
    const isSlow =
      timeIn(part) / theirCount >= (limits.clearFactor * (theirTime - timeIn(part))) / (theirTotal - theirCount);
    if (!isRarer || !isBeyondChance || !isSlow) continue;
    const [{ name }] = groupBy(part, normalizeRoute).reduce((a, b) => (timeIn(b) > timeIn(a) ? b : a)) as [Label];
    return `was sent less of the slow "${name}" (${percent(share)} of its requests against ${percent(theirShare)})`;
  }
  return null;
}

export const leftOutIn = ({ choice }: Run) => choice?.leftOutBy.join(' ') || 'nothing left out';

function otherFilter([own]: Run[], [other]: Run[]): string | null {
  const [mine, theirs] = [own!, other!].map(leftOutIn);
  return mine === theirs ? null : `was counted in another way (${mine} against ${theirs})`;
}

/** How `variant` got less load than `other`, or an easier one, in words; null when it did not. */
export function lighterLoadInWords(variant: Pick<Variant, 'runs'>, other: Pick<Variant, 'runs'>): string | null {
  const [own, others] = [cleanRunsOf(variant), cleanRunsOf(other)];
  return own.length > 0 && others.length > 0
    ? (otherFilter(own, others) ?? smallerAmount(own, others) ?? easierMix(own, others))
    : null;
}
