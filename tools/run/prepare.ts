import { UnsupportedError } from '../errors.js';
import { ensureTool } from '../setup/tools.js';
import type { BatchPlan } from '../scenario/plan/plan.js';
import { checkPrometheus } from './prometheus/check.js';
import { targets } from './targets/list.js';

/** Installs and builds all that a batch needs before its first run, so that none of that disturbs a measurement. */
export async function prepareTools({ variants }: BatchPlan): Promise<void> {
  await checkPrometheus(variants);
  const needs = variants.flatMap((plan) => [
    ensureTool(plan.engine.name),
    (plan.settings.database || plan.settings.postgres) && ensureTool('postgresql'),
    plan.settings.proxy && ensureTool('nginx'),
    ...(targets[plan.target].prepare?.(plan) ?? []),
  ]);
  for (const need of await Promise.allSettled(needs)) {
    // What this system cannot have skips only the variants that need it, when their turn comes.
    if (need.status === 'rejected' && !(need.reason instanceof UnsupportedError)) throw need.reason;
  }
}
