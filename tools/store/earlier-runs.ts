// What the runs of earlier releases lack, or say in other words.
import { latencyMetrics, type LatencyMetric } from '../model/metrics.js';
import type { Label, OpenEndedStats, Run, Summary, Warning } from '../model/run.js';

const OUTDATED = " Only loadlab's budgets decide its gate.";
const ABORTED = /^The script's threshold on .* stopped k6/;
const RENAMED: Record<string, string> = { 'many-labels': 'labels-cut' };

export function migratedWarnings({ warnings, problem }: Pick<Run, 'warnings' | 'problem'>): Warning[] {
  const migrated = warnings.map((warning) => ({
    ...warning,
    code: RENAMED[warning.code] ?? warning.code,
    message: warning.message.replace(OUTDATED, ''),
  }));
  const lacksVerdict = ABORTED.test(problem ?? '') && !warnings.some(({ code }) => code === 'script-verdict');
  return lacksVerdict ? [...migrated, { code: 'script-verdict', message: problem! }] : migrated;
}

/** The first release counted failures only by their end, and told by a missing latency that all of a bucket failed. */
export function estimateErrorRate({ summary, timeline }: Run): void {
  if (timeline.errorRate || summary.failed === 0) return;
  const { sentPerSecond, succeededPerSecond, failedPerSecond, p95Ms } = timeline;
  timeline.errorRate = failedPerSecond.map((failed, bucket) =>
    sentPerSecond[bucket] && p95Ms[bucket] === null ? 1 : failed && failed / (failed + succeededPerSecond[bucket]!),
  );
  timeline.isErrorRateEstimated = true;
}

const SHARES = { p50: 0.5, p90: 0.9, p95: 0.95, p99: 0.99, max: 1 };

/** Each unanswered request moves a percentile up by a rank at most, so a higher one that was stored bounds it. */
function atWorst({ requests, latencyMs: { all } }: Label | Summary, failures: number, abandoned: number) {
  const boundOf = (metric: LatencyMetric) => {
    if (metric === 'mean') return null;
    const rank = SHARES[metric] * (requests + abandoned - 1) + failures;
    const higher = latencyMetrics.find((other) => other !== 'mean' && SHARES[other] * (requests - 1) >= rank);
    return (higher && all?.[higher]) ?? null;
  };
  return Object.fromEntries(latencyMetrics.map((metric) => [metric, boundOf(metric)])) as OpenEndedStats;
}

/** Where a run did not tell the unanswered requests apart, any failure without a status may be one. */
export function markDoubts(run: Run): void {
  if (run.summary.unanswered !== undefined) return;
  const withoutStatus = (failed: number, errors: Label['errors'] = []) =>
    errors.reduce((rest, { cause, count }) => rest - (/^HTTP \d{3}/.test(cause) ? count : 0), failed);
  const ofRun = withoutStatus(run.summary.failed, run.errors);
  for (const counts of [run.summary, ...run.labels, ...(run.urls ?? [])]) {
    const own = 'errors' in counts ? withoutStatus(counts.failed, counts.errors) : counts.failed;
    const [failures, abandoned] = [Math.min(own, ofRun), run.summary.interrupted ?? 0];
    if (failures + abandoned > 0)
      counts.doubt ??= { failures, abandoned, latencyMs: atWorst(counts, failures, abandoned) };
  }
}

/** Whether its stored outcomes may have passed over a failure, an abandoned request or the script's own verdict. */
export const wasJudgedLeniently = ({ summary, warnings }: Run): boolean =>
  summary.unanswered === undefined &&
  (summary.failed > 0 || Boolean(summary.interrupted) || warnings.some(({ code }) => code === 'script-verdict'));
