import type { SourceWarning } from '../../model/warnings.js';
import { counted } from '../../text/words.js';
import type { Draft } from './draft.js';

/** Work that the engine broke off leaves no sample of the request that it may have been waiting for. */
export function abandonedWarnings({ timesObserved, badRecords }: Draft, isGzipCut: boolean): SourceWarning[] {
  // A file that is cut off lacks the ends of all that was under way, and has a warning of its own.
  if (isGzipCut || badRecords.cutOffLine !== null) return [];
  const unfinished = (all: number, finished: number) => (finished > 0 ? all - finished : 0);
  const iterations = unfinished(timesObserved('ended-iterations'), timesObserved('completed-iterations'));
  const users = timesObserved('started-users') - timesObserved('ended-users');
  const [count, what, advice] =
    iterations > 0
      ? [
          iterations,
          `k6 abandoned ${counted(iterations, 'iteration')}`,
          "Set gracefulStop above the requests' timeout.",
        ]
      : [users, `Gatling stopped ${counted(users, 'user')} early`, 'Let the users finish before maxDuration.'];
  const message = `${what}. A request that was still waiting then is not in the file. ${advice}`;
  return count > 0 ? [{ code: 'work-abandoned', message, count }] : [];
}
