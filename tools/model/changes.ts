import type { Change } from './comparison.js';
import { isLatencyMetric, isWorkMetric, type LatencyMetric } from './metrics.js';

/** Comparisons also read p10, which no table or budget names. */
export type ComparedLatency = LatencyMetric | 'p10';

export const isComparedLatency = (metric: string): metric is ComparedLatency =>
  metric === 'p10' || isLatencyMetric(metric);

/** Latency, throughput and capacity. */
export const isSpeedMetric = (metric: string): boolean =>
  !metric.endsWith('-rate') && metric !== 'requests' && !isWorkMetric(metric);

/** The change in a figure as the tables count it, of a comparison or of one of its labels. */
export const changeIn = ({ changes }: { changes: readonly Change[] }, metric: string): Change | undefined =>
  changes.find((change) => change.metric === metric && change.counting === 'headline');

/** The figure whose change a relative budget limits. */
export const nameComparedMetric = ({ metric }: { metric: string }): string =>
  metric === 'success-rate' ? 'error-rate' : metric;

/** Stand for budgets among the results, where the default gate applies. */
export const defaultChecks = {
  speed: 'no slowdown',
  failures: 'no more failures',
  labels: 'no label gone',
  loops: 'no new repeated query',
  leaks: 'no leak',
} as const;
