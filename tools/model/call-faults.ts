// The faults that the extra run shows by its counts alone. Causes, findings and the gate all take them from here.
import type { Call, ExtraRun, Holder, Pool } from './calls.js';

/** A request that sends one statement this often from one line has it in a loop. */
export const leastRepeats = 5;
/** A job in the background may well be holding one or two when the load has ended. */
export const leastLeaked = 3;

/** These are sent around other statements, as often as those are, or read on in the result of one. */
const OF_OTHERS = /^(begin|start transaction|commit|rollback|savepoint|release|fetch|[hsz]?scan)\b/i;

export const isRepeated = ({ kind, statement, repeats }: Call): boolean =>
  kind === 'query' && repeats >= leastRepeats && !OF_OTHERS.test(statement);

/** The lines that took connections and never gave them back, the worst first. Several may have emptied a pool together. */
export function connectionLeaks({ pools }: Pick<ExtraRun, 'pools'>): { pool: Pool; holder: Holder }[] {
  return pools
    .flatMap((pool) => {
      // A pool of one or two is empty before it can lose more.
      const least = pool.fullShare > 0 ? Math.min(leastLeaked, pool.size ?? Infinity) : leastLeaked;
      const leaking = pool.holders.filter(({ leaked }) => leaked > 0);
      const lost = leaking.reduce((total, { leaked }) => total + leaked, 0);
      return lost >= least ? leaking.map((holder) => ({ pool, holder })) : [];
    })
    .sort((a, b) => b.holder.leaked - a.holder.leaked);
}
