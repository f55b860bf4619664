import { isClean } from './metrics.js';
import { groupBy, median, sum } from './numbers.js';
import type { LabelRow } from './report.js';
import type { Label, Run } from './run.js';

/** The complete runs, and unfinished ones only when there is nothing else to show. */
export const shownRunsOf = (runs: readonly Run[]): Run[] =>
  runs.filter(runs.some(isClean) ? isClean : (run) => run.summary.requests > 0);

/** One name can occur with several kinds. */
export const labelKey = ({ kind, name }: { kind: string; name: string }): string => `${kind} ${name}`;

/** All that a budget can name. */
export const namedIn = ({ labels, urls = [] }: Pick<Run, 'labels' | 'urls'>): Label[] => [...labels, ...urls];

export function labelsAcross(runs: readonly Run[]): LabelRow[] {
  const labels = shownRunsOf(runs).flatMap((run) => run.labels);
  return groupBy(labels, labelKey).map((alike) => {
    const [requests, failed] = [sum(alike.map((label) => label.requests)), sum(alike.map((label) => label.failed))];
    const typical = (metric: 'mean' | 'p50' | 'p95' | 'p99') =>
      median(alike.map(({ latencyMs }) => latencyMs.succeeded?.[metric]));
    return {
      name: alike[0]!.name,
      kind: alike[0]!.kind,
      requests,
      failed,
      errorRate: alike.some(({ successRate }) => successRate === null) ? null : failed / requests,
      meanMs: typical('mean'),
      p50Ms: typical('p50'),
      p95Ms: typical('p95'),
      p99Ms: typical('p99'),
    };
  });
}
