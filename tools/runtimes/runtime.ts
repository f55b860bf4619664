import type { Environment } from '../process/child.js';
import type { Settings } from '../scenario/schema.js';

export type { Environment };

/** A service that loadlab is about to start. */
export interface Service {
  settings: Settings;
  /** Where its command runs. */
  folder: string;
  /** All that it would get without a probe: loadlab's own variables, and the scenario's `env`. */
  env: Environment;
}

/** A way in which loading a probe is known to disturb a service. */
export interface Conflict {
  /** Matches a line of the service's output, or a problem that the probe marked with `interferes`. */
  sign: RegExp;
  reason: string;
  /** Another way to load the probe, which avoids it. */
  attach?: Runtime['attach'];
}

/** How to watch the programs of one runtime from the inside, with no change to their code. */
export interface Runtime {
  title: string;
  /** Whether the command may start a program of this runtime. A probe that no program loads does nothing. */
  mayRun(service: Service): boolean;
  /** Builds the probe if need be, and gives its path. `recordsCalls` is set for the extra run. */
  probe(options?: { recordsCalls?: boolean }): Promise<string>;
  /** Set where the probe is a folder, or the first file of one: what to call a copy of that folder. */
  probeFolder?: string;
  /** The variables that load the probe at `path`, beside whatever the user has in them. */
  attach(path: string, service: Service): Environment;
  conflicts?: Conflict[];
  /** Variables that keep every function of the user's in the stacks. They slow the service: not for a measured run. */
  revealingEnvironment?: Environment;
  /** The share of a rate that a service can take while the probe traces allocations. Unset if it cannot trace them. */
  tracedShare?: number;
  /** Variables that help the command to start. The scenario's `env` goes over them. */
  defaults?(): Promise<Environment>;
  /** Throws if what the probes have recorded, once the service is ready, shows that a setting did not take effect. */
  confirm?(settings: Settings, readings: Record<string, unknown>[]): void;
  /** Advice for when the service did not get ready. */
  startHint?(isAttached: boolean): string;
}
