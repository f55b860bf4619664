import { known } from './numbers.js';
import type { Report, Variant } from './report.js';
import type { Run } from './run.js';
import { duration, rate } from '../text/words.js';

export const latencyMetrics = ['mean', 'p50', 'p90', 'p95', 'p99', 'max'] as const;
export const primaryMetrics = [...latencyMetrics, 'throughput'] as const;

/** What a request costs, which a noisy machine moves little or not at all. */
export const workMetrics = ['queries', 'bytes', 'cpu', 'memory'] as const;

export type WorkMetric = (typeof workMetrics)[number];
export type LatencyMetric = (typeof latencyMetrics)[number];
export type Metric = Report['primaryMetric'];

export function isLatencyMetric(name: string): name is LatencyMetric {
  return (latencyMetrics as readonly string[]).includes(name);
}

export function isWorkMetric(name: string): name is WorkMetric {
  return (workMetrics as readonly string[]).includes(name);
}

/** Of these alone, more is better. */
export const isRate = (name: string): boolean => name === 'throughput' || name === 'capacity';

export function metricNamed(name: string): Metric {
  const isLatency = isLatencyMetric(name);
  return { name, unit: isLatency ? 'ms' : '/s', higherIsBetter: !isLatency };
}

/** Latency is that of successful requests, and throughput counts only them. */
export function metricOfRun({ summary }: Run, name: string): number | null {
  if (isLatencyMetric(name)) return summary.latencyMs.succeeded?.[name] ?? null;
  return summary.activeSuccessPerSecond;
}

export function metricInWords({ unit }: Metric, value: number): string {
  return unit === 'ms' ? duration(value) : rate(value);
}

/** Only such a run is an observation of its variant. */
export function isClean(run: Run): boolean {
  return run.status === 'complete' && run.summary.requests > 0;
}

export const cleanRunsOf = ({ runs }: { runs: readonly Run[] }) => runs.filter(isClean);

/** Only what loadlab ran itself has a plan to fall short of. */
export function ranAsPlanned({ variants, warnings }: Report): boolean {
  return (
    !warnings.some(({ code }) => code === 'batch-incomplete') &&
    variants.some(({ skipped }) => skipped === null) &&
    variants.every(
      ({ runs, capacity }) =>
        runs.every(({ load, status }) => status === 'complete' || (status === 'failed' && load === null)) &&
        !capacity?.steps.some(({ outcome }) => outcome === 'failed'),
    )
  );
}

/** The primary metric of each complete run that has it. */
export function listObservations({ runs, overview }: Variant): number[] {
  return known(runs.map((run, index) => (isClean(run) ? overview?.primaryByRun[index] : null)));
}

export function isFinished({ runs, capacity }: Variant): boolean {
  return runs.length > 0 && runs.every(isClean) && !capacity?.steps.some((step) => step.outcome === 'failed');
}
