import { limits } from '../../../model/limits.js';
import { duration, number, percent } from '../../../text/words.js';
import { highest, known, mean } from '../../numbers.js';
import { joined, type Stretch, stretchesOf, within } from '../../stretches.js';
import type { Cause, Finding } from './cause.js';
import { isCpuFull } from './cpu.js';
import {
  isBackedUp,
  isLoopTaken,
  latencyEvidence,
  type Observed,
  recorded,
  secondsOf,
  shortestSeconds,
} from './observed.js';

/** A loop that is late but mostly idle was kept from the CPU by other programs. */
const leastBusyPercent = 25;

/** Held up for long at a time, or all the time by calls that do not compute. */
function isBlocked(observed: Observed, bucket: number): boolean {
  if (isLoopTaken(observed, bucket) && !isCpuFull(observed, bucket) && isBackedUp(observed, bucket, 10)) return true;
  const isLate = (recorded(observed, 'loop-delay')[bucket] ?? 0) >= limits.slowLineMs;
  return isLate && (recorded(observed, 'loop-busy')[bucket] ?? 100) >= leastBusyPercent;
}

/** A long block now and then counts too, so the seconds need not be in a row. */
function rule(observed: Observed): Stretch[] {
  const stretches = stretchesOf(observed.buckets.map((_, bucket) => isBlocked(observed, bucket)));
  const seconds = secondsOf(stretches, observed);
  const runSeconds = observed.buckets.length * observed.timeline.bucketSeconds;
  return seconds >= Math.max(shortestSeconds, runSeconds / 20) ? joined(stretches, 1) : [];
}

function explain(observed: Observed, stretches: Stretch[]): Finding {
  const longest = highest(within(recorded(observed, 'loop-delay'), stretches)) ?? 0;
  const busy = known(within(recorded(observed, 'loop-busy'), stretches));
  const share = busy.length > 0 ? `, and was busy ${percent(Math.min(1, mean(busy) / 100))} of the time` : '';
  return {
    headline: 'A blocked event loop',
    evidence: [
      `For ${number(secondsOf(stretches, observed))} s the event loop was held up, by up to ${duration(longest)} at a time${share}.`,
      'While it is held up, every request to that process waits.',
      ...latencyEvidence(stretches, observed, observed.unloadedMs),
    ],
  };
}

export const eventLoopBlocked: Cause = { noun: 'a blocked event loop', needs: ['loop-delay'], rule, explain };
