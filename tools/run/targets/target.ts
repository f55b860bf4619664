import type { Child } from '../../process/child.js';
import type { VariantPlan } from '../../scenario/plan/variant-plan.js';
import type { Settings } from '../../scenario/schema.js';
import type { Scope } from '../scope.js';
import type { Dependencies } from '../services/service.js';

/** A server that is ready for load. */
export interface Target {
  /** Null when only the script knows. */
  url: string | null;
  /** The programs that must keep running under load. */
  children: Child[];
  /** Those of them that are the scenario's `postgres` and `services`. */
  dependencies?: Child[];
  /** The one of them that stands in front of the server. */
  proxy?: Child;
  /** The variables that hold their addresses. */
  addresses?: Dependencies['env'];
  versions: Record<string, string>;
  sharesMachine: boolean;
}

export interface TargetContext extends Scope {
  settings: Settings;
  /** Where the scenario's commands run. */
  project: string;
  /** What has been started for the user's own service. */
  dependencies?: Dependencies;
  /** Where the user's code lies, if not in the repository around `project`. */
  sources?: string;
  /** Receives the logs. */
  folder: string;
  serverFile: string;
  /** Where the probes append stacks. Without it, none are sampled. */
  stacksFile?: string | undefined;
  /** Set in the extra run, where the service keeps every function in its stacks, and the probes append calls here. */
  extraRun?: { callsFile: string | undefined } | undefined;
}

export interface TargetStarter {
  /** Installs and builds what `start` will need. */
  prepare?(plan: VariantPlan): Promise<unknown>[];
  start(context: TargetContext): Promise<Target>;
}
