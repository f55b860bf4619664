// What the findings and the budgets alike read from a comparison.
import { isSpeedMetric } from '../../model/changes.js';
import type { Change, Comparison, LabelComparison } from '../../model/comparison.js';
import { limits } from '../../model/limits.js';
import { isEndpoint } from '../compare/pairs.js';

/** All requests together, or one label's. */
export type Subject = Comparison | LabelComparison;

export const nameLabel = (subject: Subject): string | null => ('name' in subject ? subject.name : null);

export const endpointsIn = ({ labels }: Comparison) => labels.filter(isEndpoint);

export const isOnBothSides = ({ requests }: LabelComparison) => !requests.includes(0);

/** What may have happened finds nothing: it only keeps a budget from being met. */
const foundWorse = ({ changes }: Subject) =>
  changes.filter(({ verdict, counting }) => verdict === 'worse' && counting !== 'worst');

const isOfSpeed = ({ metric }: Change) => isSpeedMetric(metric);

/** A gain in the quickest requests alone is none. */
export const gainIn = ({ changes }: Subject): Change | undefined =>
  changes.find(
    (one) => one.verdict === 'better' && one.counting === 'headline' && isOfSpeed(one) && one.metric !== 'p10',
  );

/** The median speaks first. The quickest requests may pay for a gain in the others, as when a cache is added. */
export const slowdownIn = (subject: Subject): Change | undefined =>
  foundWorse(subject).find((change) => isOfSpeed(change) && !(change.metric === 'p10' && gainIn(subject)));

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
