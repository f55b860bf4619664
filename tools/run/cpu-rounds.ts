// CPU a request falls as the rate rises, and each search ends at a rate of its own. So variants are compared at one rate.
import { interruption, say } from '../caller.js';
import type { VariantPlan } from '../scenario/plan/variant-plan.js';
import { batchFiles } from '../store/layout.js';
import { rate } from '../text/words.js';
import type { Batch } from './round.js';
import { planStep } from './search.js';

/** The batch that follows a search with `cpuRounds`: at its first rate, or the lowest capacity if that is lower. */
export async function planCpuRounds(batch: Batch): Promise<Batch | undefined> {
  const { plan, folder, code, analysis } = batch;
  const { capacity } = plan.settings;
  if (!capacity?.cpuRounds || interruption().aborted) return undefined;

  const searched = (await analysis.report()).variants.map((variant) => variant.capacity?.lowPerSecond);
  const sustaining = plan.variants.filter((_, index) => searched[index]);
  if (sustaining.length === 0) return undefined;
  const perSecond = Math.min(capacity.start, ...searched.flatMap((low) => low ?? []));
  say(`At ${rate(perSecond)}, which ${sustaining.length === 1 ? 'it' : 'each'} sustained, CPU a request is measured.`);

  const plain = { capacity: undefined, budget: [] };
  const variants = sustaining.map((variant): VariantPlan => ({
    ...variant,
    asked: undefined,
    settings: { ...variant.settings, ...plain },
    load: planStep(variant, perSecond, capacity.duration),
  }));
  return {
    ...batch,
    plan: { file: plan.file, settings: { ...plan.settings, ...plain }, repeat: capacity.cpuRounds, variants },
    folder: batchFiles(folder).cpuRounds,
    // The two sides of --against are known by their plans.
    code: { ...code, run: (variant, work) => code.run(sustaining[variants.indexOf(variant)]!, work) },
  };
}
