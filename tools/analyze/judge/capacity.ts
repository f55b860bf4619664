import type { Budget, Capacity, CapacityStep } from '../../model/report.js';
import type { Run } from '../../model/run.js';
import { judgeBudgets } from './budgets.js';
import { parseBudget } from '../../model/budget.js';
import { shortfallOf } from '../losses.js';
import { limits } from '../../model/limits.js';
import { isClean, isWorkMetric } from '../../model/metrics.js';
import { rate } from '../../text/words.js';
import { groupBy, highest, lowest, median } from '../numbers.js';
import { withRecovery } from './recovery.js';

function whoFilledMachine({ generator, warnings }: Run) {
  if (warnings.some(({ code }) => code === 'generator-core-full')) return 'generator';
  if (!generator) return null;
  const isModest = generator.generatorCores + (generator.serverCores ?? 0) < limits.modestCores;
  // A host that withholds CPU takes it from the server as another program would.
  const filledBy = generator.stolenShare ? 'other-programs' : generator.filledBy;
  return filledBy === 'other-programs' && isModest ? null : filledBy;
}

/** The budgets that one step can be held to, and how it fared. */
function judgedOn(run: Run, allBudgets: Budget[]) {
  const own = allBudgets.filter(
    ({ metric, relativeToBaseline }) =>
      !relativeToBaseline && metric !== 'capacity' && metric !== 'throughput' && !isWorkMetric(metric),
  );
  const budgets = own.length > 0 ? own : [parseBudget('error-rate<1%')];
  // A low rate may miss a rare step of a flow. That counts only in the run that stands for the capacity.
  const warnings = run.warnings.filter(({ code }) => code !== 'steps-without-load');
  return { budgets, results: judgeBudgets({ name: '', runs: [{ ...run, warnings }] }, budgets) };
}

function decideOutcome(run: Run, allBudgets: Budget[]): CapacityStep['outcome'] {
  if (!isClean(run)) return 'failed';
  const { budgets, results } = judgedOn(run, allBudgets);
  const isDelivered = shortfallOf(run.summary).share <= limits.notableLoss;
  if (isDelivered && results.every(({ outcome }) => outcome === 'met')) return 'met';

  const misses = results.flatMap(({ outcome }, index) => (outcome === 'missed' ? [budgets[index]?.metric] : []));
  if (isDelivered && misses.length === 0) return 'failed';
  // Drops while the server answers well are the generator's, and so is any miss on a machine the server did not fill.
  const serverMissed = misses.some((metric) => metric !== 'dropped');
  const filledBy = whoFilledMachine(run);
  if (filledBy === 'server') return 'missed';
  return serverMissed && filledBy === null ? 'missed' : 'generator-limited';
}

export function judgeStep(run: Run, budgets: Budget[]): CapacityStep {
  const { latencyMs, activeSuccessPerSecond, errorRate, dropped } = run.summary;
  return {
    repeat: run.repeat,
    ratePerSecond: run.load?.ratePoints[0]?.perSecond ?? 0,
    outcome: decideOutcome(withRecovery(run, budgets), budgets),
    activeSuccessPerSecond,
    p50Ms: latencyMs.succeeded?.p50 ?? null,
    p95Ms: latencyMs.succeeded?.p95 ?? null,
    p99Ms: latencyMs.succeeded?.p99 ?? null,
    errorRate,
    dropped,
    cpuMsPerRequest: run.server?.cpuMsPerRequest ?? null,
  };
}

interface JudgedStep {
  run: Run;
  step: CapacityStep;
}

function findFirstMiss(
  { run, step: { repeat, ratePerSecond, outcome } }: JudgedStep,
  budgets: Budget[],
): Capacity['firstMiss'] {
  const misses = judgedOn(run, budgets).results.filter((result) => result.outcome === 'missed');
  const where = `${rate(ratePerSecond)}, the first rate that was missed`;
  const diagnoses = run.diagnoses.map((diagnosis, index) => ({
    ...diagnosis,
    // Something was the limit, though a step that is overloaded from its start has no calm to show it against.
    headline: diagnosis.cause === 'none' ? 'The figures do not show what the limit was' : diagnosis.headline,
    evidence:
      index > 0
        ? diagnosis.evidence
        : [
            [`These figures are from ${where}.`, ...misses.map(({ message }) => message)].join(' '),
            ...diagnosis.evidence,
          ],
  }));
  return {
    ...{ repeat, ratePerSecond, outcome, diagnoses },
    ...(run.culprits && { culprits: run.culprits }),
    budgets: misses.map(({ budget }) => budget),
    warnings: run.warnings.map((warning) => ({ ...warning, message: `At ${where}: ${warning.message}` })),
  };
}

function bracketSteps(steps: JudgedStep[]) {
  const best = steps.findLast(({ step }) => step.outcome === 'met');
  const low = best?.step.ratePerSecond ?? null;
  const above = steps.map(({ step }) => step).filter((step) => step.ratePerSecond > (low ?? -1));
  const high = above.find((step) => step.outcome === 'missed')?.ratePerSecond ?? null;
  const generatorLimited = above.some(
    (step) => step.outcome === 'generator-limited' && step.ratePerSecond < (high ?? Infinity),
  );
  const miss = steps.find(({ step }) => above.includes(step) && step.outcome !== 'failed');
  return { low, high, generatorLimited, miss, kept: best ?? steps[0]! };
}

/** The bracket that holds for every repeat, with each repeat's own capacity and the run that stands for it. */
export function judgeCapacitySearch(runs: readonly Run[], budgets: Budget[]) {
  const steps = runs
    .map((run) => ({ run, step: judgeStep(run, budgets) }))
    .sort((a, b) => a.step.repeat - b.step.repeat || a.step.ratePerSecond - b.step.ratePerSecond);
  const searches = groupBy(steps, ({ step }) => step.repeat).map(bracketSteps);
  const lows = searches.map(({ low }) => low);
  const highs = searches.map(({ high }) => high);
  const lowPerSecond = lows.includes(null) ? null : lowest(lows);
  const highPerSecond = highs.includes(null) ? null : highest(highs);
  const generatorLimited = searches.some((search) => search.generatorLimited);
  const [miss] = searches
    .flatMap((search) => search.miss ?? [])
    .sort((a, b) => a.step.ratePerSecond - b.step.ratePerSecond);
  const capacity: Capacity = {
    lowPerSecond,
    highPerSecond,
    atLeast: lowPerSecond !== null && (highPerSecond === null || generatorLimited),
    generatorLimited,
    cpuMsPerRequest: median(searches.map(({ kept }) => kept.step.cpuMsPerRequest)),
    steps: steps.map(({ step }) => step),
    ...(miss && { firstMiss: findFirstMiss(miss, budgets) }),
  };
  return { capacity, byRepeat: lows, runs: searches.map(({ kept }) => kept.run) };
}
