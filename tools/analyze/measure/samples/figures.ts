import { engines } from '../../../model/engines.js';
import type { FailureKind, Recording } from '../../../model/recording.js';
import type { Label } from '../../../model/run.js';
import { sum } from '../../numbers.js';
import type { Clock } from './clock.js';
import { traceCourses, buildLabelTimeline } from './courses.js';
import { tallyErrors } from './errors.js';
import type { Grid } from './grid.js';
import { buildJmeterSummary } from './jmeter-summary.js';
import { countRequests, computeDistribution } from './latency.js';
import { measureNoise } from './noise.js';
import { measureReplies } from './replies.js';
import { countBelow } from './sorted.js';
import type { LabelTally } from './tally.js';
import { type Abandoned, failuresOfKind, withUnanswered } from './unanswered.js';

/** The figures of the whole run and of each label. */
export function wholeRunFigures(
  recording: Recording,
  { rows, urlRows }: Record<'rows' | 'urlRows', LabelTally[]>,
  grid: Grid,
  clock: Clock,
  abandoned: Abandoned,
) {
  const labelCourses = traceCourses(
    grid,
    rows.map((row) => [row]),
    clock,
  );
  const { courses, bucketSeconds } = labelCourses;
  const sorted = rows.map((row, position) => ({
    ...row,
    successes: grid.sorted([row], 'succeeded'),
    failures: grid.sorted([row], 'failed'),
    rejections: grid.sorted([row], 'rejected'),
    course: courses[position]!,
  }));
  const requests = sorted.filter((label) => label.kind === 'request');
  const failuresIn = (labels: typeof sorted, kind: FailureKind) => failuresOfKind(labels, recording.failureKinds, kind);
  const mayBeUnanswered = failuresIn(requests, 'unanswered') + failuresIn(requests, 'unclear');
  const measureLabels = (labels: typeof sorted) => {
    const { kind } = labels[0]!;
    // A transaction fails with its requests, and nothing tells under which label a request was abandoned.
    const unclear = kind === 'transaction' ? mayBeUnanswered : failuresIn(labels, 'unclear');
    const isWhole = kind === 'request' && labels.length === requests.length;
    const possible = kind === 'request' || kind === 'transaction' ? abandoned.certain + abandoned.possible : 0;
    const counts = withUnanswered(
      countRequests(labels),
      labels,
      unclear,
      isWhole ? abandoned : { certain: 0, possible },
    );
    const [parts, own] = [labels.map(({ successes }) => successes), labels.map(({ course }) => course)];
    const replyBytes = measureReplies(labels);
    return {
      ...counts,
      ...(replyBytes && { replyBytes }),
      noise: measureNoise(parts, counts.latencyMs.succeeded, own, bucketSeconds),
    };
  };
  const counts = measureLabels(requests);
  const errors = tallyErrors(recording.causes, requests, clock);
  const quickest = requests.map(({ succeeded, successes }) => succeeded * (successes.values[0] ?? 0));
  return {
    counts,
    labelCourses,
    errors: errors.ofRun,
    labels: sorted.map((label): Label => ({
      name: label.name,
      kind: label.kind,
      ...(label.method && { method: label.method }),
      ...measureLabels([label]),
      timeline: buildLabelTimeline(label.course, bucketSeconds),
      ...(label.failed > 0 && { errors: errors.ofLabel(label) }),
    })),
    urls: urlRows.map(({ name, kind, indexes }): Label => {
      const methods = sorted.filter((label) => label.indexes.some((index) => indexes.includes(index)));
      return { name, kind, ...measureLabels(methods) };
    }),
    distribution: computeDistribution(requests),
    jmeterSummary: engines[recording.engine].hasSummaryReport ? buildJmeterSummary(sorted) : null,
    zeroMsFailures: sum(requests.map(({ failures }) => countBelow(failures, 0, true))),
    unloadedMs: sum(quickest) / Math.max(1, counts.succeeded),
  };
}
