import { cutShort } from '../../../model/frames.js';
import type { Frame, RecordedStack, Stacks } from '../../../model/stacks.js';
import { add, type ThreadTime } from '../time/threads.js';

const mostBuckets = 60;
/** So many of the largest stacks are kept whole, as many again short, and of the rest only the activity. */
const mostWhole = 150;

function numbering<Item>(keyOf: (item: Item) => string) {
  const items: Item[] = [];
  const indexes = new Map<string, number>();
  const indexOf = (item: Item): number => {
    const key = keyOf(item);
    return indexes.get(key) ?? indexes.set(key, items.push(item) - 1).get(key)!;
  };
  return { items, indexOf, has: (item: Item) => indexes.has(keyOf(item)) };
}

/** The stacks as a report keeps them: all of their time, in a size that does not grow with the run. */
export function stacksForReport(times: ThreadTime[], bucketSeconds: number): Stacks {
  const totals: ThreadTime = new Map();
  for (const time of times) for (const [stack, ms] of time) add(totals, stack, ms);

  const frames = numbering<Frame>((frame) => JSON.stringify(frame));
  const stacks = numbering<Pick<RecordedStack, 'frames' | 'activity'>>((stack) => JSON.stringify(stack));
  const indexes = new Map<RecordedStack, number>();
  for (const [stack] of [...totals].sort(([, a], [, b]) => b - a)) {
    const forms = [stack.frames, cutShort(stack.frames), []].map((frames) => ({ frames, activity: stack.activity }));
    const kept = forms.find((form, step) => stacks.has(form) || stacks.items.length < mostWhole * (step + 1));
    indexes.set(stack, stacks.indexOf(kept ?? forms.at(-1)!));
  }

  const width = Math.ceil(times.length / mostBuckets);
  const buckets = Array.from({ length: Math.ceil(times.length / width) }, () => new Map<number, number>());
  for (const [bucket, time] of times.entries()) {
    for (const [stack, ms] of time) add(buckets[Math.floor(bucket / width)]!, indexes.get(stack)!, ms);
  }
  const samples = buckets.flatMap((time, bucket) =>
    [...time].map(([stack, ms]): [number, number, number] => [bucket, stack, Math.round(ms)]),
  );
  return {
    stacks: stacks.items.map((stack) => ({ ...stack, frames: stack.frames.map(frames.indexOf) })),
    frames: frames.items,
    bucketSeconds: width * bucketSeconds,
    samples: samples.filter(([, , ms]) => ms > 0),
  };
}
