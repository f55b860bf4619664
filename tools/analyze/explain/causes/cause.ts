import type { Diagnosis } from '../../../model/run.js';
import type { Role } from '../../../model/roles.js';
import type { Stretch } from '../../stretches.js';
import type { Observed } from './observed.js';

/** The words and facts that a cause gives to a diagnosis. */
export type Finding = Pick<Diagnosis, 'headline' | 'evidence'> & Partial<Omit<Diagnosis, 'cause' | 'spans'>>;

export interface Cause {
  /** Completes "it shows". A cause that explains nothing has none, and the verdict passes over it. */
  noun?: string;
  /** Completes "unless", where another cause cannot rule this one out. */
  clause?: string;
  /** The server's series without which the rule is not tried. */
  needs: Role[];
  /** When it held requests up. `unexplained` keeps of a delay what no cause before it in the list accounts for. */
  rule(observed: Observed, unexplained: (delay: Stretch[]) => Stretch[]): Stretch[];
  /** Whether the time that it costs is on threads, or queued behind them. Taken to be so if left out. */
  showsInStacks?(observed: Observed): boolean;
  explain(observed: Observed, stretches: Stretch[]): Finding;
}
