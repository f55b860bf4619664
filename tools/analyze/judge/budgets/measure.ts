import { satisfies, toleratedFailures } from '../../../model/budget.js';
import { cleanRunsOf, isLatencyMetric, isWorkMetric, type WorkMetric } from '../../../model/metrics.js';
import type { Budget } from '../../../model/report.js';
import type { Run } from '../../../model/run.js';
import { duration, list, percent } from '../../../text/words.js';
import { countedAs, type Counting, sustainedThroughput } from '../../compare/counting.js';
import { labelNamed, type Scope } from '../../compare/pairs.js';
import { readWork } from '../../compare/work.js';
import { countQueries, listUnseenLabels } from '../../measure/queries.js';
import { momentaryBudgets } from '../recovery.js';
import { shortfallOf } from '../../losses.js';
import { type Judged, type Judgement, missed, unknown } from './judgement.js';
import { explainUnmeasured } from './unmeasured.js';

/** A budget's figure in each run, and the requests that it is of. */
export interface Measure {
  values: number[];
  scopes: Scope[];
}

export const isJudgement = (result: object | number): result is Judgement =>
  typeof result === 'object' && 'outcome' in result;

/** Under `*:`, work is counted for requests, and not again for the transactions that hold them. */
export const isCovered = ({ metric }: Budget, { kind }: { kind: string }) =>
  kind === 'request' || !isWorkMetric(metric);

function findScope(run: Run, label: string | null): Scope | Judgement {
  const counts = label === null ? run.summary : labelNamed(run, label);
  if (counts) return { run, counts };
  const names = run.labels.map(({ name }) => `"${name}"`);
  return unknown(`No request has the label "${label}". The run has ${list(names, 6)}.`);
}

function recoveryIn({ run, counts }: Scope, label: string | null, budgets: readonly Budget[]): number | Judgement {
  if (momentaryBudgets(budgets, label).length === 0) {
    return unknown('Recovery is the return to a latency or error budget: add one, such as p95<500ms.');
  }
  const recovery = 'name' in counts ? counts.recovery : !run.spike?.unjudged && run.spike;
  if (!recovery) {
    return unknown(
      'The stored report has too little to time a recovery to this budget. Name its result file or folder.',
    );
  }
  if (recovery.recovered === false) return missed('The budget broke, and did not hold again before the load ended.');
  return recovery.recoverySeconds ?? 0;
}

const overAnyLimit = (metric: string, { counts }: Scope): Judgement =>
  missed(`${metric} was over any limit: ${counts.why}.`);

function measureWork(scope: Scope, metric: WorkMetric, budget: Budget, variant: Judged, budgets: readonly Budget[]) {
  const { counts } = scope;
  const figure =
    metric === 'queries'
      ? countQueries(variant, 'name' in counts ? counts.name : null)?.perRequest
      : readWork(scope, metric);
  if (figure === undefined) return unknown(explainUnmeasured(metric, variant));
  const unseen = metric === 'queries' && !('name' in counts) ? listUnseenLabels(variant, scope.run) : [];
  if (unseen.length > 0 && !budget.relativeToBaseline && satisfies(budget, figure))
    return unknown(`The extra run, which counts queries, knew no request of ${list(unseen, 6)}.`);
  // A request that fails does less of its work.
  const isFlattered = counts.errorRate! > toleratedFailures(budgets, budget.label);
  return isFlattered && !budget.relativeToBaseline && satisfies(budget, figure)
    ? unknown(`${percent(counts.errorRate!)} of the requests failed, so their work proves nothing.`)
    : figure;
}

/** The budget's figure in one run, or a judgement that needs no figure. */
function figureIn(scope: Scope, budget: Budget, variant: Judged, budgets: readonly Budget[]): number | Judgement {
  const { metric, label } = budget;
  const { run, counts } = scope;
  if (isWorkMetric(metric)) return measureWork(scope, metric, budget, variant, budgets);
  if (isLatencyMetric(metric)) {
    const figures = counts.latencyMs.succeeded;
    if (!figures && counts.succeeded > 0) return unknown('Its requests have no response time.');
    if (!figures) return missed('Every request failed.');
    if (figures[metric] === Infinity) return overAnyLimit(metric, scope);
    if (counts.errorRate! <= toleratedFailures(budgets, label)) return figures[metric];
    const whose = counts.why ? 'all' : 'the rest';
    return missed(
      `${percent(counts.errorRate!)} of the requests failed; ${metric} of ${whose} was ${duration(figures[metric])}.`,
    );
  }
  if (metric === 'error-rate') return 100 * counts.errorRate!;
  if (metric === 'success-rate') {
    return counts.successRate === null
      ? unknown('The result file does not record failures.')
      : 100 * counts.successRate;
  }
  if (metric === 'throughput') return sustainedThroughput(run) ?? unknown('The run took no time.');
  if (metric === 'dropped') {
    const isKnown = run.summary.dropped !== null || run.summary.planned !== null;
    return isKnown ? shortfallOf(run.summary).count : unknown('The result file does not record dropped requests.');
  }
  return recoveryIn(scope, label, budgets);
}

export function measureScopes(
  budget: Budget,
  variant: Judged,
  given: readonly (Scope | Judgement)[],
  budgets: readonly Budget[],
  counting?: Counting,
): Measure | Judgement {
  const scopes = given.map((one) => (counting && !isJudgement(one) ? countedAs(one, budget.metric, counting) : one));
  if (scopes.length === 0) return unknown('There is no complete run with a request.');
  const results = scopes.map((scope) => (isJudgement(scope) ? scope : figureIn(scope, budget, variant, budgets)));
  const judgements = results.filter(isJudgement);
  // Queries are counted once for all runs.
  const values = (budget.metric === 'queries' ? results.slice(0, 1) : results) as number[];
  const measure = { values, scopes: scopes as Scope[] };
  return judgements.find(({ outcome }) => outcome === 'missed') ?? judgements[0] ?? measure;
}

/** The budget's figure in each complete run of a variant, or the judgement that stands in their way. */
export function measureVariant(
  budget: Budget,
  variant: Judged,
  budgets: readonly Budget[],
  counting?: Counting,
): Measure | Judgement {
  const { capacity } = variant;
  if (budget.metric !== 'capacity') {
    const scopes = cleanRunsOf(variant).map((run) => findScope(run, budget.label));
    return measureScopes(budget, variant, scopes, budgets, counting);
  }
  if (!capacity) return unknown('Capacity is known only after a capacity search.');
  if (capacity.lowPerSecond === null && capacity.highPerSecond === null) return unknown('No step could be judged.');
  return { values: [capacity.lowPerSecond ?? 0], scopes: [] };
}
