import type { PageData } from '../../common/page-data.js';

function deriveFacts(data: PageData) {
  const runs = data.variants.flatMap((variant) => variant.runs);
  /** The time axis that all timelines share. */
  const wholeSeconds = Math.max(1, ...runs.map((run) => run.series.sentPerSecond!.length * run.bucketSeconds));
  return {
    data,
    wholeSeconds,
    finestBucketSeconds: Math.min(wholeSeconds, ...runs.map((run) => run.bucketSeconds)),
    hasClock: runs.some((run) => run.originSeconds !== null),
    statistics: data.board.latencies.map(({ statistic }) => statistic),
    repeats: [...new Set(runs.map((run) => run.repeat))].sort((a, b) => a - b),
  };
}

export let { data, wholeSeconds, finestBucketSeconds, hasClock, statistics, repeats } = deriveFacts(
  JSON.parse(document.getElementById('page-data')!.textContent) as PageData,
);

/** For a batch in progress. It shows at the next change of the view. */
export function replaceData(next: PageData): void {
  ({ data, wholeSeconds, finestBucketSeconds, hasClock, statistics, repeats } = deriveFacts(next));
}

/** The name and the index of each variant that has stacks. */
export const profiled = [...data.variants.entries()]
  .filter(([, variant]) => variant.runs[0]?.stacks)
  .map(([index, { name }]): [string, number] => [name, index]);
