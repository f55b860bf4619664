// What the findings and the default gate alike read from the extra runs of two sides.
import { isRepeated } from '../../model/call-faults.js';
import type { Call } from '../../model/calls.js';
import { changeIn } from '../../model/changes.js';
import type { Change, LabelComparison } from '../../model/comparison.js';
import { limits } from '../../model/limits.js';
import { findUncounted, listQueries } from '../measure/queries.js';
import { sum } from '../numbers.js';
import type { Match } from './budgets/judgement.js';

const countIn = (calls: readonly Call[]) => sum(calls.map(({ perRequest }) => perRequest));
const countSame = (calls: readonly Call[], { statement }: Call) =>
  countIn(calls.filter((call) => call.statement === statement));

/** A rise in queries matters when most requests make one more. */
export function findMoreQueries(label: LabelComparison): Change | undefined {
  const change = changeIn(label, 'queries');
  return change?.verdict === 'worse' && change.to! - change.from! >= limits.moreQueries ? change : undefined;
}

/** Its queries on the earlier side. A new label may be an old one renamed, so it is held to all that there were. */
export const listEarlierQueries = (
  { name, formerName = name, requests }: LabelComparison,
  { earlier }: Match,
): Call[] => listQueries(earlier, requests[0] > 0 ? formerName : null);

/** The query of a label whose count grew most. */
export function findAddedQuery(label: LabelComparison, match: Match): Call | undefined {
  const [before, after] = [listEarlierQueries(label, match), listQueries(match.variant, label.name)];
  const rise = (call: Call) => countSame(after, call) - countSame(before, call);
  return after.toSorted((a, b) => rise(b) - rise(a) || b.perRequest - a.perRequest)[0];
}

/** A query that the label repeats and did not before, or only half as often. A loop whose statement only gained a column is not new. */
export function findNewLoop(label: LabelComparison, match: Match): Call | undefined {
  const before = listEarlierQueries(label, match).filter(isRepeated);
  const after = listQueries(match.variant, label.name).filter(isRepeated);
  const lacking = (some: Call[], others: Call[]) =>
    some.filter((call) => countSame(some, call) >= 2 * countSame(others, call));
  const [fresh, gone] = [lacking(after, before), label.requests[0] > 0 ? lacking(before, after) : []];
  const isMore = fresh.length > gone.length || countIn(fresh) > limits.clearFactor * countIn(gone);
  return isMore ? fresh.toSorted((a, b) => b.perRequest - a.perRequest)[0] : undefined;
}

/** It has no count to compare with, though all that the earlier side sent is known. */
export const isNewAndMeasured = ({ requests }: LabelComparison, { earlier }: Match): boolean =>
  requests[0] === 0 && earlier.extraRun !== undefined && !findUncounted(earlier);
