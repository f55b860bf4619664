// Stacks as the tree of a flame graph. It runs in the page, for whatever time is zoomed.
import { sum } from '../../model/numbers.js';
import type { Frame } from '../../model/stacks.js';
import type { PageStacks } from './page-data.js';

/** A line of the user's own code, a function of the runtime or a package under such a line, or that function alone. */
export interface Site {
  function: string;
  line: number | null;
  called: string;
}

export interface FlameNode {
  frame: Frame;
  site: Site;
  threadMs: number;
  children: Map<string, FlameNode>;
}

export interface Flame {
  root: FlameNode;
  fromSeconds: number;
  toSeconds: number;
  /** Of the requests that ended in that time. */
  served: number;
  unserved: number;
  /** Thread time by site, on whatever way it was reached. */
  totals: Map<string, number>;
  /** For each function of the user's, its lines and what each of them mostly calls. */
  callees: Map<string, Map<Site['line'], string>>;
}

type Selection = { fromSeconds: number; toSeconds: number; allFrames: boolean };

const NO_SITE: Site = { function: '', line: null, called: '' };
/** Stands for all lines of a function. */
const ANY_LINE = -1;
/** Of the requests that are divided by, so many may have had their turn on the other side of an edge. */
const DOUBTFUL_SHARE = 0.1;

const outside = (name: string): Frame => ({ function: name, file: null, line: null, own: false });
const identify = (frame?: Frame) => (frame ? `${frame.function} ${frame.file}` : '');
const toKey = (site: Site) => JSON.stringify([site.function, site.line, site.called]);
const makeNode = (frame: Frame, site: Site): FlameNode => ({ frame, site, threadMs: 0, children: new Map() });

function listSites(frames: Frame[]): Site[] {
  let caller = NO_SITE;
  return frames.map((frame) =>
    frame.own
      ? (caller = { function: identify(frame), line: frame.line, called: '' })
      : { ...caller, called: identify(frame) },
  );
}

function addStack({ root, totals, callees }: Flame, frames: Frame[], ms: number, allFrames: boolean): void {
  const sites = listSites(frames);
  const lastOwn = frames.findLastIndex(({ own }) => own);
  // After the user's own frames, the call that the last of them made; without any, the leaf.
  const call = lastOwn < 0 ? frames.length - 1 : lastOwn + 1;
  let node = root;
  node.threadMs += ms;
  for (const [depth, frame] of frames.entries()) {
    if (!allFrames && !frame.own && depth !== call) continue;
    const [site, key] = [sites[depth]!, toKey(sites[depth]!)];
    node = node.children.get(key) ?? node.children.set(key, makeNode(frame, site)).get(key)!;
    node.threadMs += ms;
    if (!frame.own) continue;
    const lines = callees.get(site.function) ?? new Map<Site['line'], string>();
    if (!lines.has(site.line)) callees.set(site.function, lines.set(site.line, identify(frames[depth + 1])));
  }
  // A function that calls itself counts once.
  const keys = [NO_SITE, ...sites, ...sites.map((site) => ({ ...site, line: ANY_LINE }))].map(toKey);
  for (const key of new Set(keys)) totals.set(key, (totals.get(key) ?? 0) + ms);
}

/** The whole of each bucket that the time touches. */
const findBuckets = ({ bucketSeconds }: PageStacks, { fromSeconds, toSeconds }: Selection): [number, number] => [
  Math.floor(fromSeconds / bucketSeconds),
  Math.ceil(toSeconds / bucketSeconds),
];

/**
 * A request that is in flight at an edge may have had its thread before or after it: a starved server sends its replies
 * seconds after the work. So a time for each request is taken from a stretch whose edges few requests cross.
 */
export function widenToBacklog(recorded: PageStacks, selection: Selection): Selection {
  const { served, crossing, bucketSeconds } = recorded;
  let [from, to] = findBuckets(recorded, selection);
  for (;;) {
    const [before, after] = [crossing[from] ?? 0, crossing[to] ?? 0];
    if (Math.max(before, after) <= DOUBTFUL_SHARE * sum(served.slice(from, to)))
      return { ...selection, fromSeconds: from * bucketSeconds, toSeconds: to * bucketSeconds };
    if (before > after) from--;
    else to++;
  }
}

export function buildFlame(recorded: PageStacks, frames: Frame[], selection: Selection): Flame {
  const { stacks, samples, bucketSeconds, served, unserved } = recorded;
  const [from, to] = findBuckets(recorded, selection);
  const msByStack = new Map<number, number>();
  for (const [bucket, stack, ms] of samples)
    if (bucket >= from && bucket < to) msByStack.set(stack, (msByStack.get(stack) ?? 0) + ms);

  const flame: Flame = {
    root: makeNode(outside('All busy threads'), NO_SITE),
    fromSeconds: from * bucketSeconds,
    toSeconds: Math.max(from + 1, Math.min(to, served.length)) * bucketSeconds,
    served: sum(served.slice(from, to)),
    unserved: sum(unserved.slice(from, to)),
    totals: new Map(),
    callees: new Map(),
  };
  for (const [index, ms] of [...msByStack].sort(([, a], [, b]) => b - a)) {
    const stack = stacks[index]!;
    const unnamed = outside(stack.activity === 'gc' ? 'Collector' : 'No frame, or a rare stack');
    const whole = stack.frames.length > 0 ? stack.frames.map((frame) => frames[frame]!) : [unnamed];
    addStack(flame, whole, ms, selection.allFrames);
  }
  return flame;
}

/**
 * An edit moves lines, so a function's lines that make one call are paired in their order. Where a side has more of
 * them they are paired by number, and if the numbers have moved too there is no telling which is which.
 */
function findCounterpart({ function: name, line }: Site, flame: Flame, other: Flame): Site['line'] {
  const callee = flame.callees.get(name)?.get(line);
  const [ours, theirs] = [flame, other].map(({ callees }) =>
    [...(callees.get(name) ?? [])]
      .flatMap(([each, called]) => (called === callee ? [each] : []))
      .sort((a, b) => a! - b!),
  ) as [Site['line'][], Site['line'][]];
  if (ours.length === theirs.length) return theirs[ours.indexOf(line)] ?? line;
  const [fewer, more] = ours.length < theirs.length ? [ours, theirs] : [theirs, ours];
  // The other side may have this number for a line that has moved there.
  const isTaken = theirs.length === 0 && other.callees.get(name)?.has(line);
  return !isTaken && fewer.every((each) => more.includes(each)) ? line : ANY_LINE;
}

export const measureSite = (site: Site, { totals }: Flame): number => totals.get(toKey(site)) ?? 0;

/** The thread time of a site for each request served, on both sides; or that of its function, where its line has no match. */
export function compareSite(site: Site, flame: Flame, other: Flame) {
  const line = findCounterpart(site, flame, other);
  const measure = (side: Flame, at: Site['line']) => measureSite({ ...site, line: at }, side) / side.served;
  const isOfFunction = line === ANY_LINE;
  return { ms: measure(flame, isOfFunction ? line : site.line), otherMs: measure(other, line), isOfFunction };
}
