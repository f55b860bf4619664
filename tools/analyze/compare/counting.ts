// A budget is held to every request, where a report's headlines are of the successful ones.
import { isLatencyMetric, type LatencyMetric } from '../../model/metrics.js';
import type { Label, Run, Summary } from '../../model/run.js';
import { countIn } from '../../model/warnings.js';
import { counted, list, number, verb } from '../../text/words.js';
import type { Scope } from './pairs.js';

/** `all` counts what certainly happened, and `worst` also what may have. */
export type Counting = 'all' | 'worst';
type Counts = Label | Summary;

const abandonedInWords = (count: number) =>
  `the engine abandoned ${counted(count, 'iteration')}, which ${verb(count, 'count')} as unanswered`;

/** Such as "45 of 1,000 requests got no answer". */
function failuresInWords({ requests, failed, unanswered = 0, abandoned = 0 }: Counts): string {
  const ofAll = `of ${counted(requests, 'request')}`;
  const parts = [
    unanswered > 0 && `${number(unanswered)} ${ofAll} got no answer`,
    failed > unanswered && `${number(failed - unanswered)} ${unanswered > 0 ? 'more' : ofAll} failed`,
    abandoned > 0 && abandonedInWords(abandoned),
  ];
  return list(parts.filter((part) => part !== false));
}

function withLatency(counts: Counts, metric: LatencyMetric, counting: Counting): Scope['counts'] {
  const { succeeded, all } = counts.latencyMs;
  const figures = (counting === 'worst' && counts.doubt?.latencyMs) || (counts.withUnansweredMs ?? all);
  const figure = figures?.[metric] ?? Infinity;
  if (!succeeded || figure <= succeeded[metric]) return counts;
  const latencyMs = { ...counts.latencyMs, succeeded: { ...succeeded, [metric]: figure } };
  return { ...counts, latencyMs, why: failuresInWords(counts) };
}

function withFailures(counts: Counts, run: Run, counting: Counting): Scope['counts'] {
  const unrecorded = (counts.abandoned ?? 0) + (counting === 'worst' ? (counts.doubt?.abandoned ?? 0) : 0);
  const resent = counting === 'worst' ? Math.min(counts.succeeded, countIn(run.warnings, 'likely-resent')) : 0;
  if (unrecorded + resent === 0) return counts;
  const [requests, failed] = [counts.requests + unrecorded, counts.failed + unrecorded + resent];
  const successRate = counts.successRate === null ? null : (requests - failed) / requests;
  return { ...counts, requests, failed, errorRate: failed / requests, successRate, why: failuresInWords(counts) };
}

/** With the figure of all requests in the place of the headline; the scope itself if that changes nothing. */
export function countedAs(scope: Scope, metric: string, counting: Counting): Scope {
  const { run } = scope;
  const counts = isLatencyMetric(metric)
    ? withLatency(scope.counts, metric, counting)
    : metric.endsWith('-rate')
      ? withFailures(scope.counts, run, counting)
      : scope.counts;
  return counts === scope.counts ? scope : { run, counts };
}

/** With idle gaps: only between planned bursts is a gap known not to be a stall. */
export const sustainedThroughput = ({ load, summary }: Run): number | null =>
  load?.model === 'burst' ? summary.activeSuccessPerSecond : summary.successPerSecond;

/** What the records of a variant leave open; null if nothing. */
export function describeOpenQuestions({ runs }: { runs: readonly Run[] }): string | null {
  const most = (readCount: (run: Run) => number) => Math.max(0, ...runs.map(readCount));
  const resent = most(({ warnings }) => countIn(warnings, 'likely-resent'));
  const abandoned = most(({ summary }) => (summary.abandoned ?? 0) + (summary.doubt?.abandoned ?? 0));
  const failures = most((run) => Math.max(...[run.summary, ...run.labels].map(({ doubt }) => doubt?.failures ?? 0)));
  const parts = [
    resent > 0 && `the server may have dropped ${counted(resent, 'request')} that k6 sent again`,
    abandoned > 0 && `up to ${counted(abandoned, 'request')} got no answer and left no sample`,
    failures > 0 && `the records do not say whether ${counted(failures, 'failure')} got an answer`,
  ];
  return list(parts.filter((part) => part !== false)) || null;
}

/** A sentence on what a figure counts besides the successes, with a space before it. */
export const explainCounting = (scopes: readonly Scope[]): string => {
  const why = scopes.find(({ counts }) => counts.why)?.counts.why;
  return why ? ` That is over all requests: ${why}.` : '';
};
