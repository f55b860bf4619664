import type { ReplySizes } from '../../../model/recording.js';
import type { Label } from '../../../model/run.js';
import { sum } from '../../numbers.js';

interface Row {
  succeeded: number;
  replies: ReplySizes | undefined;
}

export function addUpReplies(rows: readonly Row[]): ReplySizes | undefined {
  const all = rows.flatMap(({ replies }) => replies ?? []);
  const total = (key: keyof ReplySizes) => sum(all.map((sizes) => sizes[key]));
  return all.length > 0 ? { count: total('count'), bytes: total('bytes'), squares: total('squares') } : undefined;
}

/** Each label counts as often as it succeeded, since k6 samples a rare one more densely. */
export function measureReplies(rows: readonly Row[]): Label['replyBytes'] {
  const answered = rows.filter(({ succeeded }) => succeeded > 0);
  if (answered.length === 0 || answered.some(({ replies }) => !replies)) return undefined;
  const average = (key: 'bytes' | 'squares') =>
    sum(answered.map(({ succeeded, replies }) => (succeeded * replies![key]) / replies!.count)) /
    sum(answered.map(({ succeeded }) => succeeded));
  const mean = average('bytes');
  // Without the float error, which would put an equal size over a limit of +0.
  const exact = (value: number) => Number(value.toPrecision(12));
  return {
    mean: exact(mean),
    deviation: Math.round(Math.sqrt(Math.max(0, average('squares') - mean ** 2))),
    replies: addUpReplies(answered)!.count,
  };
}
