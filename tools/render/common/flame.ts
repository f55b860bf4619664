// Stacks as the tree of a flame graph. It runs in the page, for whatever time is zoomed.
import { sum } from '../../model/numbers.js';
import type { Frame } from '../../model/stacks.js';
import type { PageRun } from './page-data.js';

export interface FlameNode {
  /** Equal for one function in any variant, whatever its line. */
  key: string;
  frame: Frame;
  threadMs: number;
  children: Map<string, FlameNode>;
}

export interface Flame {
  root: FlameNode;
  /** The thread time in each function and all that it called, for each request sent. */
  msPerRequest: Map<string, number>;
}

const outside = (name: string): Frame => ({ function: name, file: null, line: null, own: false });
const toKey = (frame: Frame) => `${frame.function} ${frame.file}`;
const makeNode = (frame: Frame): FlameNode => ({ key: toKey(frame), frame, threadMs: 0, children: new Map() });

/** The user's own frames and the call that the last of them made; without any, the leaf. */
function ownFrames(frames: Frame[]): Frame[] {
  const last = frames.findLastIndex(({ own }) => own);
  return last < 0 ? frames.slice(-1) : frames.filter(({ own }, index) => own || index === last + 1);
}

/** Takes in the whole of each bucket that the time touches. */
export function buildFlame(
  run: PageRun,
  frames: Frame[],
  { fromSeconds, toSeconds, allFrames }: { fromSeconds: number; toSeconds: number; allFrames: boolean },
): Flame {
  const { stacks, samples, bucketSeconds } = run.stacks!;
  const isInView = (bucket: number) => (bucket + 1) * bucketSeconds > fromSeconds && bucket * bucketSeconds < toSeconds;
  const msByStack = new Map<number, number>();
  for (const [bucket, stack, ms] of samples)
    if (isInView(bucket)) msByStack.set(stack, (msByStack.get(stack) ?? 0) + ms);
  const sent = run.series.sentPerSecond!.filter((_, bucket) =>
    isInView(Math.floor((bucket * run.bucketSeconds) / bucketSeconds)),
  );
  const requests = sum(sent.map((perSecond) => (perSecond ?? 0) * run.bucketSeconds));

  const root = makeNode(outside('All busy threads'));
  const msPerRequest = new Map<string, number>();
  for (const [index, ms] of msByStack) {
    const whole = stacks[index]!.frames.map((frame) => frames[frame]!);
    const path =
      whole.length === 0
        ? [outside(stacks[index]!.activity === 'gc' ? 'Collector' : 'No frame')]
        : allFrames
          ? whole
          : ownFrames(whole);
    let node = root;
    node.threadMs += ms;
    for (const frame of path) {
      const key = `${toKey(frame)} ${frame.own ? frame.line : ''}`;
      if (!node.children.has(key)) node.children.set(key, makeNode(frame));
      node = node.children.get(key)!;
      node.threadMs += ms;
    }
    // A function that calls itself counts once.
    const keys = new Set(requests > 0 ? [root.key, ...whole.concat(path).map(toKey)] : []);
    for (const key of keys) msPerRequest.set(key, (msPerRequest.get(key) ?? 0) + ms / requests);
  }
  return { root, msPerRequest };
}
