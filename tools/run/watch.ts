// Following a load while it is sent. The runner hands over the bytes; what they say is for its caller to work out.
import type { LiveFigures } from '../model/live.js';
import type { RunFacts } from '../model/run-facts.js';

export interface WatchedLoad {
  facts: RunFacts & { variant: string };
  /** It need not exist. */
  serverFile: string;
  stopUnless: string[];
  /** It will be a run of the report. */
  isKept: boolean;
}

export interface Watch {
  /** Takes the next bytes of the result file, which are masked. They are valid only during the call. */
  take(chunk: Buffer): void;
  /** Is called several times a second. `problem` says why the load must stop. */
  look(): Promise<{ figures: LiveFigures | undefined; problem: string | null }>;
  end(isComplete: boolean): Promise<void>;
}

export type Watcher = (load: WatchedLoad) => Watch;
