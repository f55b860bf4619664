import type { WorkMetric } from '../../../model/metrics.js';
import type { Judged } from './judgement.js';

const reasons = {
  bytes: 'The results do not hold the size of its successful replies.',
  cpu: "The server's CPU was not recorded for the whole run.",
  memory: "The server's memory was not recorded.",
};

/** Why a variant has no such figure. */
export function explainUnmeasured(metric: WorkMetric, { extraRun }: Judged): string {
  if (metric !== 'queries') return reasons[metric];
  if (extraRun) return extraRun.problems[0] ?? 'The extra run, which counts queries, saw no request with this label.';
  return 'Queries were not counted. That takes a service that loadlab starts with its probe, and no --no-calls.';
}
