// The stacks as the page has them, and the comparison that its flame graph opens on.
import { limits } from '../../../model/limits.js';
import { sum } from '../../../model/numbers.js';
import type { Report, Variant } from '../../../model/report.js';
import type { Run } from '../../../model/run.js';
import type { Frame } from '../../../model/stacks.js';
import type { PageData, PageStacks } from '../../common/page-data.js';
import { typicalRun } from '../../common/runs.js';

/** With these statuses a server or its proxy says that it did not do the work. */
const TURNED_AWAY = /^HTTP (429|50[234])\b/;

/** Requests by when they ended, since one that waits in a queue takes no thread's time before its turn comes. */
function countServed({ timeline, summary, errors }: Run, bucketSeconds: number) {
  const turnedAway = sum(errors.map(({ cause, count }) => (TURNED_AWAY.test(cause) ? count : 0)));
  const unservedShare = Math.min(1, (turnedAway + (summary.unanswered ?? 0)) / (summary.failed || 1));
  const width = Math.round(bucketSeconds / timeline.bucketSeconds);
  const addUp = (perSecond: (number | null)[]) =>
    Array.from({ length: Math.ceil(perSecond.length / width) }, (_, at) =>
      sum(perSecond.slice(at * width, (at + 1) * width).map((rate) => (rate ?? 0) * timeline.bucketSeconds)),
    );
  const [succeeded, failed] = [addUp(timeline.succeededPerSecond), addUp(timeline.failedPerSecond)];
  const unserved = failed.map((count) => Math.round(count * unservedShare));
  const served = succeeded.map((count, at) => Math.round(count + failed[at]!) - unserved[at]!);
  const peakIn = (bucket: number) => timeline.inFlight[bucket] ?? 0;
  return { served, unserved, crossing: served.map((_, at) => Math.min(peakIn(at * width - 1), peakIn(at * width))) };
}

/** Runs of one service have most frames in common, so the page has each once. */
export function framePool() {
  const frames: Frame[] = [];
  const indexes = new Map<string, number>();
  const intern = (frame: Frame) => {
    const key = JSON.stringify(frame);
    if (!indexes.has(key)) indexes.set(key, frames.push(frame) - 1);
    return indexes.get(key)!;
  };
  const packStacks = (run: Run): PageStacks | undefined => {
    if (!run.stacks) return undefined;
    const { bucketSeconds, samples } = run.stacks;
    const pooled = run.stacks.frames.map(intern);
    const stacks = run.stacks.stacks.map((stack) => ({ ...stack, frames: stack.frames.map((at) => pooled[at]!) }));
    return { stacks, bucketSeconds, samples, ...countServed(run, bucketSeconds) };
  };
  return { frames, packStacks };
}

/** Each weight decides only where those before it are equal. The working tree of --against is the side in question. */
function sortWorstFirst({ variants, against, findings = [], primaryMetric }: Report): Variant[] {
  const sign = primaryMetric.higherIsBetter ? -1 : 1;
  const weigh = (variant: Variant) => [
    Number(against !== undefined && variant !== variants[0]),
    Number((variant.overview?.successRate ?? 1) < 1 - limits.heavyLoss),
    Number(
      findings.some((finding) => finding.variant === variant.name && finding.change && finding.kind !== 'label-faster'),
    ),
    Number(variant.budget === 'missed'),
    sign * (variant.overview?.primary ?? sign * Number.MAX_VALUE),
    variants.indexOf(variant),
  ];
  return variants.toSorted((a, b) => {
    const weights = weigh(a);
    return weigh(b).reduce((order, weight, at) => order || weight - weights[at]!, 0);
  });
}

export function chooseFlame(report: Report): PageData['flame'] {
  const { variants, comparisons, baselineComparisons } = report;
  const sampled = sortWorstFirst(report).filter((variant) => typicalRun(variant)?.stacks);
  const hasWork = (variant: Variant) => typicalRun(variant)!.stacks!.samples.length > 0;
  const worst = sampled.find(hasWork);
  if (!worst) return undefined;
  const bestFirst = sampled.filter((variant) => variant !== worst).reverse();
  const baseline = comparisons.find(({ variant }) => variant === worst.name)?.baseline;
  // In a sweep, only the variants at one value are compared.
  const rivals = bestFirst.filter(({ name }) =>
    comparisons.some((each) => each.variant === name && each.baseline === worst.name),
  );
  const other = bestFirst.find(({ name }) => name === baseline) ?? rivals.find(hasWork) ?? rivals[0] ?? bestFirst[0];
  const variant = variants.indexOf(worst);
  if (other) return { variant, against: variants.indexOf(other) };
  if (variants.length > 1) return { variant, against: null, whyAlone: 'no other variant has stacks' };
  return {
    variant,
    against: null,
    ...(baselineComparisons && { whyAlone: 'a report keeps no stacks of its baseline' }),
  };
}
