import { limits } from '../../../model/limits.js';
import type { Label } from '../../../model/run.js';
import type { Culprit, RecordedStack, StackWindow } from '../../../model/stacks.js';
import { groupBy, rounded, sum } from '../../numbers.js';
import { shortestSeconds } from '../causes/observed.js';
import { labelsOf } from './attribute.js';
import type { Charge } from './request-time.js';
import { splitAtOwn } from './threads.js';

type Weighed = Pick<Charge, 'stack' | 'threadMs'>;

interface Context {
  labels: Label[];
  /** Something that stacks can show was found to hold requests up. */
  hasCause: boolean;
  /** The mean of each bucket. */
  inFlight: number[];
  bucketSeconds: number;
  revealed: StackWindow[];
}

const timeIn = (some: Weighed[]) => sum(some.map(({ threadMs }) => threadMs));
const ownOf = (stack: RecordedStack) => splitAtOwn(stack).own;

function heaviest(some: Weighed[], keyOf: (stack: RecordedStack) => unknown): Weighed[] {
  return groupBy(some, ({ stack }) => keyOf(stack)).reduce((a, b) => (timeIn(b) > timeIn(a) ? b : a));
}

/** A blocking call is one line. Computing spreads over a function's lines, and is one place with them. */
function placeOf(stack: RecordedStack): string {
  const own = ownOf(stack);
  return JSON.stringify([stack.activity, own?.function, own?.file, stack.activity === 'cpu' || own?.line]);
}

/** Some samples of a function may lack the line that others have. */
function busiestLineOf(place: Weighed[]): Weighed[] {
  const lined = place.filter(({ stack }) => ownOf(stack)?.line != null);
  return heaviest(lined.length > 0 ? lined : place, (stack) => ownOf(stack)?.line);
}

/** A lambda and the function around it are one place where they are busiest at the same line. */
function placesOf(charges: Charge[]): Charge[][] {
  const keyOf = (place: Charge[]) => {
    const { stack } = busiestLineOf(place)[0]!;
    const own = ownOf(stack);
    return JSON.stringify([stack.activity, own?.file, own?.line ?? own?.function]);
  };
  const places = groupBy(charges, ({ stack }) => placeOf(stack));
  return groupBy(places, keyOf).map((alike) => alike.flat());
}

function describe(place: Weighed[]): Pick<Culprit, 'function' | 'file' | 'line' | 'call'> {
  const atLine = busiestLineOf(place);
  const depthOf = ({ stack }: Weighed) => stack.frames.findLastIndex((frame) => frame.own);
  const own = ownOf(atLine.reduce((a, b) => (depthOf(b) < depthOf(a) ? b : a)).stack);
  const callOf = (stack: RecordedStack) => splitAtOwn(stack).called.at(own ? 0 : -1)?.function ?? null;
  const inCall = heaviest(atLine, callOf);
  const call = timeIn(inCall) > timeIn(place) / 2 ? callOf(inCall[0]!.stack) : null;
  return { function: own?.function ?? null, file: own?.file ?? null, line: own?.line ?? null, call };
}

/** The line of the user's that spent most time on the same activity in the run without inlining. */
function revealedAs(activity: Culprit['activity'], revealed: StackWindow[]): Weighed[] | undefined {
  const alike = revealed
    .flatMap(({ threadMs }) => [...threadMs].map(([stack, ms]) => ({ stack, threadMs: ms })))
    .filter(({ stack }) => stack.activity === activity);
  const place = alike.length > 0 ? heaviest(alike, placeOf) : [];
  return timeIn(place) > timeIn(alike) / 2 && ownOf(place[0]!.stack) ? place : undefined;
}

/** Whether the line alone makes a typical request of some label noticeably slow. */
function isSlowByItself(place: Charge[], labels: Label[]): boolean {
  const slow = labels.filter(({ latencyMs }) => (latencyMs.all?.p50 ?? 0) >= limits.slowLineMs);
  return slow.length > 0 && timeIn(place) >= limits.slowLineMs * sum(slow.map(({ requests }) => requests));
}

/** The places that take a notable share of request time throughout, and either hold requests up or are slow by themselves. */
export function culpritsOf(charges: Charge[], context: Context): Culprit[] {
  const { hasCause, inFlight, bucketSeconds, revealed } = context;
  // What only the first requests run, such as loading and compiling, is start-up.
  const startBuckets = Math.min(shortestSeconds / bucketSeconds, inFlight.length / 2);
  // A probe leaves a stack empty where it knows that a thread computed, but not where.
  const located = charges.filter(({ stack }) => stack.frames.length > 0);
  const found = placesOf(located).flatMap((place) => {
    const [{ stack }] = place as [Charge];
    const held = place.flatMap((charge) => charge.held);
    const shareFrom = (first: number) =>
      sum(held.map(({ bucket, requests }) => (bucket >= first ? requests : 0))) / (sum(inFlight.slice(first)) || 1);
    const share = shareFrom(0);
    if (stack.activity === 'gc' || Math.min(share, shareFrom(Math.floor(startBuckets))) < limits.culpritShare)
      return [];
    if (new Set(held.map(({ bucket }) => bucket)).size < startBuckets) return [];
    // All that the runtime computes is no one line, which could be slow by itself.
    if (!hasCause && !ownOf(stack) && stack.activity === 'cpu') return [];
    const labels = labelsOf(place, context.labels);
    if (!hasCause && !isSlowByItself(place, labels.length > 0 ? labels : context.labels)) return [];
    const named = (!ownOf(stack) && revealedAs(stack.activity, revealed)) || place;
    const { activity } = stack;
    return { ...describe(named), activity, share: rounded(share), labels: labels.map(({ name }) => name) };
  });
  // Beside a line of the user's, the runtime's own computing is mostly threads that wait their turn behind it.
  const hasOwn = found.some((culprit) => culprit.function !== null);
  return found
    .filter((culprit) => culprit.function !== null || !hasOwn || culprit.activity !== 'cpu')
    .sort((a, b) => b.share - a.share);
}
