// Adds up the stacks by line of the user's code, and picks the lines that are to blame.
import { limits } from '../../../model/limits.js';
import type { Label } from '../../../model/run.js';
import type { Culprit, RecordedStack, StackWindow } from '../../../model/stacks.js';
import { groupBy, rounded, sum } from '../../numbers.js';
import { shortestSeconds } from '../causes/observed.js';
import { addUpMs } from '../time/labels.js';
import { type Charge, countHeld, type Second } from '../time/seconds.js';
import { splitAtOwn } from '../time/threads.js';
import { addUpTime, type Weighed } from './attribute.js';

/** A line of code, or for computing a function, and what it cost. */
export interface Place {
  stacks: Weighed[];
  charges: Charge[];
  /** Its thread time, less the waiting for a core. */
  ownMs: number;
}

interface Context {
  labels: Label[];
  /** Whether something on the threads held requests up. */
  isHeldUp: boolean;
  seconds: Second[];
  bucketSeconds: number;
  revealed: StackWindow[];
}

const findOwn = (stack: RecordedStack) => splitAtOwn(stack).own;

function pickHeaviest(some: Weighed[], toKey: (stack: RecordedStack) => unknown): Weighed[] {
  return groupBy(some, ({ stack }) => toKey(stack)).reduce((a, b) => (addUpTime(b) > addUpTime(a) ? b : a));
}

/** A blocking call is one line. Computing spreads over a function's lines, and is one place with them. */
function toPlaceKey(stack: RecordedStack): string {
  const own = findOwn(stack);
  return JSON.stringify([stack.activity, own?.function, own?.file, stack.activity === 'cpu' || own?.line]);
}

/** Some samples of a function may lack the line that others have. */
function pickBusiestLine(place: Weighed[]): Weighed[] {
  const lined = place.filter(({ stack }) => findOwn(stack)?.line != null);
  return pickHeaviest(lined.length > 0 ? lined : place, (stack) => findOwn(stack)?.line);
}

/** The largest first. A lambda and the function around it are one place where they are busiest at the same line. */
export function groupPlaces(charges: Charge[], bucketMs: number): Place[] {
  const stacks = groupBy(charges, ({ stack }) => stack).map((own) => ({
    stack: own[0]!.stack,
    threadMs: bucketMs * sum(own.map(({ onThreads }) => onThreads)),
    own,
  }));
  const toLineKey = (place: Weighed[]) => {
    const { stack } = pickBusiestLine(place)[0]!;
    const own = findOwn(stack);
    return JSON.stringify([stack.activity, own?.file, own?.line ?? own?.function]);
  };
  const functions = groupBy(stacks, ({ stack }) => toPlaceKey(stack));
  const places = groupBy(functions, toLineKey).map((alike) => {
    const charges = alike.flat().flatMap(({ own }) => own);
    return {
      stacks: alike.flat(),
      charges,
      ownMs: bucketMs * sum(charges.map((each) => each.onThreads - each.withoutCore)),
    };
  });
  return places.sort((a, b) => b.ownMs - a.ownMs);
}

export function describePlace(place: Weighed[]): Pick<Culprit, 'function' | 'file' | 'line' | 'call'> {
  const atLine = pickBusiestLine(place);
  const findDepth = ({ stack }: Weighed) => stack.frames.findLastIndex((frame) => frame.own);
  const own = findOwn(atLine.reduce((a, b) => (findDepth(b) < findDepth(a) ? b : a)).stack);
  const findCall = (stack: RecordedStack) => splitAtOwn(stack).called.at(own ? 0 : -1)?.function ?? null;
  const inCall = pickHeaviest(atLine, findCall);
  const call = addUpTime(inCall) > addUpTime(place) / 2 ? findCall(inCall[0]!.stack) : null;
  return { function: own?.function ?? null, file: own?.file ?? null, line: own?.line ?? null, call };
}

/** The line of the user's that spent most time on the same activity in the run without inlining. */
function findRevealed(activity: Culprit['activity'], revealed: StackWindow[]): Weighed[] | undefined {
  const alike = revealed
    .flatMap(({ threadMs }) => [...threadMs].map(([stack, ms]) => ({ stack, threadMs: ms })))
    .filter(({ stack }) => stack.activity === activity);
  const place = alike.length > 0 ? pickHeaviest(alike, toPlaceKey) : [];
  return addUpTime(place) > addUpTime(alike) / 2 && findOwn(place[0]!.stack) ? place : undefined;
}

/** Whether the line alone, without any wait for a core, is slow for a typical request of some label. */
function isSlowByItself({ stacks, ownMs }: Place, labels: Label[]): boolean {
  const [{ stack }] = stacks as [Weighed];
  // All that the runtime computes is no one line.
  if (stack.activity === 'cpu' && !findOwn(stack)) return false;
  const slow = labels.filter(({ latencyMs }) => (latencyMs.all?.p50 ?? 0) >= limits.slowLineMs);
  return slow.length > 0 && ownMs >= addUpMs(slow, () => limits.slowLineMs);
}

/** The places that take a notable share of request time throughout, and either hold requests up or are slow by themselves. */
export function findCulprits(places: (Place & { labels: Label[] })[], context: Context): Culprit[] {
  const { isHeldUp, seconds, bucketSeconds, revealed } = context;
  // What only the first requests run, such as loading and compiling, is start-up.
  const startBuckets = Math.min(shortestSeconds / bucketSeconds, seconds.length / 2);
  const found = places.flatMap((place) => {
    const [{ stack }] = place.stacks as [Weighed];
    const { activity } = stack;
    const charges = place.charges.filter(({ use }) => use !== 'queued');
    const shareFrom = (first: number) =>
      countHeld(charges.filter(({ bucket }) => bucket >= first)) /
      (sum(seconds.slice(first).map(({ inFlight }) => inFlight)) || 1);
    const share = shareFrom(0);
    if (activity === 'gc' || Math.min(share, shareFrom(Math.floor(startBuckets))) < limits.culpritShare) return [];
    if (new Set(charges.map(({ bucket }) => bucket)).size < startBuckets) return [];
    const { labels } = place;
    if (!isHeldUp && !isSlowByItself(place, labels.length > 0 ? labels : context.labels)) return [];
    const named = (!findOwn(stack) && findRevealed(activity, revealed)) || place.stacks;
    return { ...describePlace(named), activity, share: rounded(share), labels: labels.map(({ name }) => name) };
  });
  // Beside a line of the user's, the runtime's own computing is mostly threads that wait their turn behind it.
  const hasOwn = found.some((culprit) => culprit.function !== null);
  return found
    .filter((culprit) => culprit.function !== null || !hasOwn || culprit.activity !== 'cpu')
    .sort((a, b) => b.share - a.share);
}
