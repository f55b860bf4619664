// Each run's figure, with the noise that is expected of it: the stated noise between runs, and chance within the run.
import type { ComparedLatency } from '../../model/changes.js';
import { limits } from '../../model/limits.js';
import type { LatencyStats, Run } from '../../model/run.js';
import { known, logOf, mean } from '../numbers.js';
import type { Sample } from './estimate.js';
import type { Scope } from './pairs.js';

/** The standard error of each figure of a log-normal latency, in standard deviations of one request, times √n. */
const standardErrors = { mean: 1.1, p10: 1.7, p50: 1.25, p90: 1.7, p95: 2.1, p99: 3.7, max: 3.7 };

/** For a report that was stored without its noise. */
function errorsFromPercentiles({ p50, p95 }: LatencyStats, metric: ComparedLatency, count: number) {
  const spread = (logOf(p95) - logOf(p50)) / 1.645;
  const error = (spread * standardErrors[metric]) / Math.sqrt(metric === 'max' ? Math.min(count, 100) : count);
  return [error, error, 1] as const;
}

export const wasCrowded = ({ generator }: Run) =>
  Boolean(generator?.stolenShare) || generator?.filledBy === 'other-programs' || generator?.filledBy === 'generator';

export const latencyIn = ({ counts }: Scope, metric: ComparedLatency): number | undefined =>
  metric === 'p10' ? counts.noise?.p10Ms : counts.latencyMs.succeeded?.[metric];

const hasPlannedShape = ({ load }: Run) => new Set(load?.ratePoints.map(({ perSecond }) => perSecond)).size > 1;

/**
 * The scope must have a latency. A slow spell that both sides have is no noise: one that hit them at once, or a planned
 * spike. But a spike also magnifies noise, so its spells count until there are enough `pairs` to show by how much.
 */
export function latencySample(scope: Scope, metric: ComparedLatency, ranTogether: boolean, pairs: number): Sample {
  const { run, counts } = scope;
  const sharesSpells = ranTogether || (pairs >= limits.fewestTellingPairs && hasPlannedShape(run));
  const figures = counts.latencyMs.succeeded!;
  const [down, up, clustering] = counts.noise?.[metric] ?? errorsFromPercentiles(figures, metric, counts.succeeded);
  const log = logOf(latencyIn(scope, metric)!);
  // A handful of requests can agree by luck, so they are taken to differ at least this much.
  const ofFew = (0.7 * standardErrors[metric]) / counts.succeeded;
  const addVariances = (ofRun: number, error: number) =>
    ofRun ** 2 +
    (limits.runNoiseMs / Math.exp(log)) ** 2 +
    ofFew ** 2 +
    (sharesSpells ? error / clustering : error) ** 2;
  // A full machine only ever adds time.
  const downwards = !ranTogether && wasCrowded(run) ? limits.crowdedRunNoise : limits.runNoise;
  return { repeat: run.repeat, log, variance: [addVariances(downwards, down), addVariances(limits.runNoise, up)] };
}

export function rateSample(repeat: number, perSecond: number, within = 0): Sample {
  const variance = limits.runNoise ** 2 + within;
  return { repeat, log: Math.log(perSecond), variance: [variance, variance] };
}

/** What chance does to the logarithm of a run's throughput, read from neighbouring buckets so that a ramp is no noise. */
export function throughputVariance({ run: { timeline, load } }: Scope): number {
  // The first and the last bucket are seldom whole.
  const rates = known(timeline.succeededPerSecond.slice(1, -1));
  if (load?.model === 'burst' || rates.length < 2 || mean(rates) === 0) return 0;
  return mean(rates.slice(1).map((rate, at) => (rate - rates[at]!) ** 2 / 2)) / rates.length / mean(rates) ** 2;
}
