import type { RunFacts } from '../model/run-facts.js';
import type { PlannedLoad } from '../scenario/plan/planned-load.js';
import type { VariantPlan } from '../scenario/plan/variant-plan.js';
import type { Sender } from './send.js';
import type { Watcher } from './watch.js';

export interface Session {
  plan: VariantPlan;
  repeat: number;
  paired: RunFacts['paired'];
  folder: string;
  onProgress: Sender['onProgress'];
  watcher: Watcher;
}

/** One load, and the folder for its files. */
export interface Step {
  load: PlannedLoad;
  folder: string;
}
