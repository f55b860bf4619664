import { parseBudget } from '../model/budget.js';
import type { RunRecord } from '../store/records.js';
import type { Budget, CapacityStep } from '../model/report.js';
import { say } from '../caller.js';
import { nextRate } from './capacity-search.js';
import { loadFactsOf, steadyLoad } from '../scenario/plan/load.js';
import type { PlannedLoad } from '../scenario/plan/planned-load.js';
import type { VariantPlan } from '../scenario/plan/variant-plan.js';
import type { CapacitySearch } from '../scenario/schema.js';
import { stepFolderOf } from '../store/layout.js';
import { masker } from '../text/masks.js';
import { keep, keepAsUnfinished, type FinishedRun } from './record.js';
import { maskBudget, maskFolder } from './secrets.js';
import { runSession } from './session.js';
import type { Session, Step } from './step.js';
import { startsServer } from './targets/list.js';

export type StepJudge = (folder: string, record: RunRecord, budgets: Budget[]) => Promise<CapacityStep>;

const OUTCOMES = {
  met: 'met the budget',
  missed: 'missed the budget',
  'generator-limited': 'the load generator gave out',
  failed: 'could not be judged',
};

/** The load of one step. */
export function planStep({ engine, settings, load, flows }: VariantPlan, rate: number, seconds: number): PlannedLoad {
  const budgets = (settings.budget ?? []).map(parseBudget).filter((budget) => !budget.relativeToBaseline);
  const slowestAllowedSeconds = Math.max(0, ...budgets.map(({ unit, limit }) => (unit === 'ms' ? limit / 1000 : 0)));
  const mostSteps = Math.max(1, ...(flows?.journeys.flows ?? []).map((flow) => flow.steps.length));
  // Enough for every request to take three times what the budget allows. More would only cost k6 CPU.
  const inFlight = rate * Math.min(seconds, 3 * slowestAllowedSeconds || seconds);
  // A journey holds its VU through all its steps and pauses.
  const vus =
    settings.vus ?? Math.max(50, Math.ceil(inFlight * mostSteps + rate * (flows?.journeys.thinkingSeconds ?? 0)));
  const shape = steadyLoad(rate, seconds);
  const parameters = [...engine.loadParameters(shape, settings), { name: 'vus', value: String(vus) }];
  return { shape, facts: loadFactsOf(shape, load.facts.source, load.facts), parameters, maxSeconds: null };
}

/**
 * Searches for a variant's capacity. Each step gets a fresh server, since threads that one step made the pool add would
 * flatter the next. A warm-up asks for a warm server, and then one serves until it misses a step, which may have wedged it.
 */
export async function searchCapacity(
  session: Session,
  search: CapacitySearch,
  judgeStep: StepJudge,
): Promise<FinishedRun[]> {
  const { settings, secrets } = session.plan;
  const budgets = (settings.budget ?? [])
    .map((budget) => parseBudget(maskBudget(budget, masker(secrets))))
    .filter((budget) => !budget.relativeToBaseline);
  const steps: CapacityStep[] = [];
  const stepAt = (rate: number): Step => ({
    folder: stepFolderOf(session.folder, steps.length + 1),
    load: planStep(session.plan, rate, search.duration),
  });

  async function stepAfter(run: FinishedRun): Promise<Step | undefined> {
    const { folder, record } = run;
    if (record.problem) return undefined;
    const judged = await judgeStep(folder, record, budgets);
    say(`    ${record.load.ratePoints[0]?.perSecond}/s: ${OUTCOMES[judged.outcome]}`);
    steps.push(judged);
    const rate = nextRate(steps, search);
    if (rate === null) return undefined;
    // In this order, a search that is cut short here does not look finished.
    const step = stepAt(rate);
    await keepAsUnfinished(session, step);
    await keep(run);
    return step;
  }

  const canRestart = startsServer(session.plan) || settings.before !== undefined;
  const runs: FinishedRun[] = [];
  let next: Step | undefined = stepAt(search.start);
  async function onSameServer(run: FinishedRun): Promise<Step | undefined> {
    next = await stepAfter(run);
    return canRestart && steps.at(-1)?.outcome !== 'met' ? undefined : next;
  }

  while (next) {
    // A server's own files lie with its first step.
    runs.push(
      ...(await runSession({ ...session, folder: next.folder }, next, settings.warmup ? onSameServer : undefined)),
    );
    if (runs.at(-1)!.record.problem) break;
    if (!settings.warmup) next = await stepAfter(runs.at(-1)!);
  }
  if (settings.warmup) await maskFolder(session.folder);
  return runs;
}
