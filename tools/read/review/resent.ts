import { sum } from '../../model/numbers.js';
import type { SourceWarning } from '../../model/warnings.js';
import { counted } from '../../text/words.js';
import { SEEMS_RESENT, type Connections } from '../collect/connections.js';
import { causeIn, type Draft } from './draft.js';
import { nanoseconds } from './failed-steps.js';

export const RESENT = 'connection closed without a response; k6 sent the request again';

/** How many times as common as a busy machine makes them the timings have to be. */
const LIKELY = 4;
const CERTAIN = 8;
/** A connection that is closed for being idle seldom meets a request on its way: one in this many, at most. */
const CLOSES_PER_RACE = 4;
/** To expect this many drops and see none is no chance. */
const TELLING_DROPS = 3;

/** The connections that replaced one which the server had closed in order. Each user's first ones do not. */
function reopenedOf({ opened, lastSecond, mostUsers }: Connections): number {
  if (mostUsers === 0) return 0;
  const firstSecond = [...opened.keys()].reduce((least, second) => Math.min(least, second), lastSecond);
  const late = [...opened].filter(([second]) => 2 * second >= firstSecond + lastSecond + 1);
  return Math.max(0, Math.min(sum(opened.values()) - mostUsers, 2 * sum(late.map(([, count]) => count))));
}

/** A server that drops requests drops them on new connections too. One that closes idle connections does not. */
function onlyClosesIdle(connections: Connections): boolean {
  const { seemResent, reused, droppedWhenNew } = connections;
  const reopened = reopenedOf(connections);
  const expectedDrops = (reopened * seemResent) / reused;
  return droppedWhenNew === 0 && (reopened >= CLOSES_PER_RACE * seemResent || expectedDrops >= TELLING_DROPS);
}

/** A stall gives the timings of a resend less often than it does not. One may come up where no other shows. */
const byChance = ({ stalled, reused }: Connections) => stalled + (reused < 1000 ? 0.5 : 1);

/** Fails the requests that k6 certainly sent twice, as other engines would have, and warns of those that it likely did. */
export function markResent({ recording, blocks, connections }: Draft): SourceWarning[] {
  const { seemResent, provenMs } = connections;
  if (seemResent === 0 || onlyClosesIdle(connections)) return [];
  const timesChance = seemResent / byChance(connections);
  const proven = new Set(provenMs.map(nanoseconds));
  let [marked, resent] = [0, 0];
  for (const { length, lineage, latencyMs, cause } of blocks) {
    for (let row = 0; row < length; row++) {
      if (lineage[row] !== SEEMS_RESENT) continue;
      if (timesChance < CERTAIN && !proven.has(nanoseconds(latencyMs[row]!))) continue;
      cause[row] = resent ||= causeIn(recording, RESENT, 'unanswered');
      marked++;
    }
  }
  const count = seemResent - marked;
  // Stalls can explain the timings only as long as the server is not known to drop requests.
  if (count === 0 || (marked === 0 && timesChance < LIKELY)) return [];
  const message =
    `The server may have dropped ${counted(count, 'request')} that k6 sent again and recorded as answered. Only ` +
    'their timings show it, so they are not among the failures. Run for longer, or with JMeter or Locust, to be sure.';
  return [{ code: 'likely-resent', message, count }];
}
