import type { Budget, Overview, Variant } from '../../model/report.js';
import type { Run } from '../../model/run.js';
import { judgeCapacitySearch } from '../judge/capacity.js';
import { labelsAcross, shownRunsOf } from '../../model/labels.js';
import { recordsFailures } from '../../model/warnings.js';
import { type Metric, metricOfRun } from '../../model/metrics.js';
import { groupBy, highest, known, median, type Series, sum } from '../numbers.js';

export interface VariantRuns extends Pick<
  Variant,
  'name' | 'group' | 'settings' | 'asked' | 'skipped' | 'runs' | 'calls' | 'extraRun'
> {
  /** `runs` then holds every step of every repeat. */
  capacitySearch: boolean;
  /** The runs at one rate that followed the search. */
  cpuRuns?: Run[] | undefined;
}

/** The run in the middle. Where more runs with its cause blame another function, the one of those that is nearest to it. */
function pickTypical(rising: Run[]): Run {
  const middle = rising.length >> 1;
  const { diagnoses, culprits } = rising[middle]!;
  if (!culprits?.length) return rising[middle]!;
  const distance = (run: Run) => Math.abs(rising.indexOf(run) - middle);
  const alike = rising
    .filter((run) => run.culprits?.length && run.diagnoses[0]?.cause === diagnoses[0]?.cause)
    .sort((a, b) => distance(a) - distance(b));
  const byCulprit = groupBy(alike, (run) => `${run.culprits![0]!.function} ${run.culprits![0]!.file}`);
  return byCulprit.sort((a, b) => b.length - a.length)[0]![0]!;
}

function summarizeRuns(allRuns: readonly Run[], primaryByRun: Series): Overview | null {
  const runs = shownRunsOf(allRuns);
  if (runs.length === 0) return null;
  const summaries = runs.map((run) => run.summary);
  const latencies = summaries.map((summary) => summary.latencyMs.succeeded);
  const requests = sum(summaries.map((summary) => summary.requests));
  const failed = sum(summaries.map((summary) => summary.failed));
  const dropped = known(summaries.map((summary) => summary.dropped));
  const activeSuccessPerSecond = median(summaries.map((summary) => summary.activeSuccessPerSecond));
  const rising = runs
    .map((run) => allRuns.indexOf(run))
    .sort((a, b) => (primaryByRun[a] ?? 0) - (primaryByRun[b] ?? 0));
  return {
    runs: runs.length,
    requests,
    failed,
    dropped: dropped.length === 0 ? null : sum(dropped),
    successRate: runs.every(recordsFailures) ? (requests - failed) / requests : null,
    activeSuccessPerSecond,
    meanMs: median(latencies.map((figures) => figures?.mean)),
    p50Ms: median(latencies.map((figures) => figures?.p50)),
    p95Ms: median(latencies.map((figures) => figures?.p95)),
    p99Ms: median(latencies.map((figures) => figures?.p99)),
    peakThreads: highest(runs.map((run) => run.server?.peakThreads)),
    peakQueue: highest(runs.map((run) => run.server?.peakQueue)),
    cpuMsPerRequest: median(runs.map((run) => run.server?.cpuMsPerRequest)),
    primary: median(rising.map((index) => primaryByRun[index])),
    primaryByRun: allRuns.map((run, index) => (runs.includes(run) ? primaryByRun[index]! : null)),
    typicalRun: allRuns.indexOf(pickTypical(rising.map((index) => allRuns[index]!))),
  };
}

/** Not yet judged: a relative budget needs the other variants. */
export function buildVariant(input: VariantRuns, metric: Metric, budgets: Budget[]): Variant {
  const { name, group, asked, calls, extraRun } = input;
  const search = input.capacitySearch && input.runs.length > 0 ? judgeCapacitySearch(input.runs, budgets) : null;
  const runs = search?.runs ?? input.runs;
  const primaryByRun = runs.map((run, index) =>
    metric.name === 'capacity' ? (search?.byRepeat[index] ?? null) : metricOfRun(run, metric.name),
  );
  const capacity = search ? { capacity: search.capacity } : {};
  return {
    name,
    group,
    settings: input.settings,
    ...(asked && { asked }),
    skipped: input.skipped,
    overview: summarizeRuns(runs, primaryByRun),
    labels: labelsAcross(runs),
    budget: null,
    budgetResults: [],
    runs,
    ...capacity,
    ...(calls && extraRun && { calls, extraRun }),
  };
}
