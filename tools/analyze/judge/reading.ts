// What the findings and the budgets alike read from a comparison.
import type { Change, Comparison, LabelComparison } from '../../model/comparison.js';
import { limits } from '../../model/limits.js';
import { isLatencyMetric } from '../../model/metrics.js';
import { isEndpoint } from '../compare/pairs.js';

/** All requests together, or one label's. */
export type Subject = Comparison | LabelComparison;

export const labelOf = (subject: Subject): string | null => ('name' in subject ? subject.name : null);

export const endpointsIn = ({ labels }: Comparison) => labels.filter(isEndpoint);

export const isOnBothSides = ({ requests }: LabelComparison) => !requests.includes(0);

/** What may have happened finds nothing: it only keeps a budget from being met. */
const foundWorse = ({ changes }: Subject) =>
  changes.filter(({ verdict, counting }) => verdict === 'worse' && counting !== 'worst');

/** The median speaks first, and a tail where only that changed. */
export const slowdownIn = (subject: Subject): Change | undefined =>
  foundWorse(subject).find(({ metric }) => isLatencyMetric(metric) || metric === 'throughput' || metric === 'capacity');

/** A rise in failures matters when it is a notable share, and in a label more than a stray few. */
export function failingIn(subject: Subject): Change | undefined {
  return foundWorse(subject).find(({ metric, from, to }) => {
    if (metric !== 'error-rate' || to! - from! <= limits.notableLoss) return false;
    const fewest = to! >= limits.brokenShare ? limits.fewestBrokenRequests : limits.fewestTellingFailures;
    return !('requests' in subject) || Math.round(to! * subject.requests[1]) >= fewest;
  });
}

export const absenceIn = (label: LabelComparison): Change | undefined =>
  foundWorse(label).find(({ metric }) => metric === 'requests');
