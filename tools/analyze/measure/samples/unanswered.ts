import { latencyMetrics } from '../../../model/metrics.js';
import type { FailureKind } from '../../../model/recording.js';
import type { Label, OpenEndedStats } from '../../../model/run.js';
import { sum } from '../../numbers.js';
import type { SortedLabel } from './labels.js';
import { countOf, latencyStatsOf, type SortedPart } from './sorted.js';

/** The requests that the engine gave up on, which leave no sample. */
export interface Abandoned {
  certain: number;
  possible: number;
}

/** The figures of the answered requests together with some more, each slower than any limit. */
export function openEndedStatsOf(answered: readonly SortedPart[], unanswered: number): OpenEndedStats {
  const endless = { values: Float64Array.of(Infinity), upTo: Uint32Array.of(unanswered), count: unanswered };
  const stats = latencyStatsOf([...answered, { ...endless, totalMs: Infinity }]);
  const figures = latencyMetrics.map((metric) => [
    metric,
    stats && Number.isFinite(stats[metric]) ? stats[metric] : null,
  ]);
  return Object.fromEntries(figures) as OpenEndedStats;
}

export const failuresOfKind = (labels: readonly SortedLabel[], kinds: FailureKind[], wanted: FailureKind): number =>
  sum(labels.flatMap(({ causes }) => causes.filter(({ cause }) => kinds[cause] === wanted).map(({ count }) => count)));

/** Adds to the counts of some labels the requests that got no response. `unclear` of their failures may be such too. */
export function withUnanswered<Counts extends Pick<Label, 'failed'>>(
  counts: Counts,
  labels: readonly SortedLabel[],
  unclear: number,
  { certain, possible }: Abandoned,
): Counts & Pick<Label, 'unanswered' | 'abandoned' | 'withUnansweredMs' | 'doubt'> {
  const [successes, rejections] = [labels.map((label) => label.successes), labels.map((label) => label.rejections)];
  const answered = [...successes, ...rejections];
  const unanswered = counts.failed - countOf(rejections);
  const failures = Math.min(unclear, countOf(rejections));
  // Which failures are the unclear ones is not kept, so at worst all are.
  const atWorst = () =>
    failures > 0
      ? openEndedStatsOf(successes, counts.failed + certain + possible)
      : openEndedStatsOf(answered, unanswered + certain + possible);
  return {
    ...counts,
    unanswered,
    ...(certain > 0 && { abandoned: certain }),
    ...(unanswered + certain > 0 && {
      withUnansweredMs: openEndedStatsOf(answered, unanswered + certain),
    }),
    ...(failures + possible > 0 && { doubt: { failures, abandoned: possible, latencyMs: atWorst() } }),
  };
}
