import type { FailureKind } from '../../../model/recording.js';
import type { Label, OpenEndedStats } from '../../../model/run.js';
import { sum } from '../../numbers.js';
import type { SortedLabel } from './labels.js';
import { countSamples, type SortedPart, valueAtPosition } from './sorted.js';

/** The requests that the engine gave up on, which leave no sample. */
export interface Abandoned {
  certain: number;
  possible: number;
}

/** The figures of the answered requests together with some more, each slower than any limit. */
export function computeOpenEndedStats(answered: readonly SortedPart[], unanswered: number): OpenEndedStats {
  const count = countSamples(answered);
  const at = (percentile: number) => {
    const position = (percentile / 100) * (count + unanswered - 1);
    return count > 0 && position <= count - 1 ? valueAtPosition(answered, position) : null;
  };
  const mean = count > 0 && unanswered === 0 ? sum(answered.map(({ totalMs }) => totalMs)) / count : null;
  return { mean, p50: at(50), p90: at(90), p95: at(95), p99: at(99), max: at(100) };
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
  const unanswered = counts.failed - countSamples(rejections);
  const failures = Math.min(unclear, countSamples(rejections));
  // Which failures are the unclear ones is not kept, so at worst all are.
  const atWorst = () =>
    failures > 0
      ? computeOpenEndedStats(successes, counts.failed + certain + possible)
      : computeOpenEndedStats(answered, unanswered + certain + possible);
  return {
    ...counts,
    unanswered,
    ...(certain > 0 && { abandoned: certain }),
    ...(unanswered + certain > 0 && {
      withUnansweredMs: computeOpenEndedStats(answered, unanswered + certain),
    }),
    ...(failures + possible > 0 && { doubt: { failures, abandoned: possible, latencyMs: atWorst() } }),
  };
}
