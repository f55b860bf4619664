import type { Launch } from '../../process/child.js';
import type { SourceWarning } from '../../model/warnings.js';
import type { PlanningEngine } from '../../scenario/plan/engine.js';
import type { LoadShape } from '../../scenario/plan/load.js';
import type { Parameter } from '../../scenario/plan/request.js';
import type { Settings } from '../../scenario/schema.js';
import type { Scope } from '../scope.js';
import type { RecordFormat } from './records.js';
import type { Standalone } from './standalone.js';

/** One start of an engine. */
export interface Job extends Pick<Scope, 'scratchFolder'> {
  script: string;
  parameters: Parameter[];
  settings: Settings;
  /** In the scratch folder. Null where the requests are not recorded. */
  resultFile: string | null;
  /** Where notes go (run/notes.ts). */
  notesFile: string;
  /** The script writes them itself. Otherwise the engine listens for failed replies beside it. */
  takesNotes: boolean;
}

export interface Account {
  /** The engine ended in order. */
  finished: boolean;
  /** Iterations that the engine abandoned; null when it does not say. */
  interrupted: number | null;
  /** Why the load was still not the intended one. */
  problem: string | null;
  warnings: SourceWarning[];
}

export interface EngineProcess {
  launch: Launch;
  versions: Record<string, string>;
  /** A log that it writes itself, in the scratch folder. */
  ownLog?: string;
  /** What the engine's output and exit code say of the run, and its result file does not. */
  account(exitCode: number | undefined): Account | Promise<Account>;
  /** Whose CPU is the load generator's, if not only this process's. */
  loadIsMadeBy?: 'descendants' | 'other-machines' | undefined;
}

export interface LoadEngine extends PlanningEngine {
  /** With .gz, what it writes is compressed on its way there. */
  resultFileName: string;
  records: RecordFormat;
  /** The files with which it makes journeys under this load, without loadlab. */
  standalone(kind: LoadShape['kind'], parameters: Parameter[]): Promise<Standalone>;
  prepare(job: Job): Promise<EngineProcess>;
}
