import { counted, list, percent, rate } from '../../../text/words.js';
import { highest, known, mean, median } from '../../numbers.js';
import { longestOf, mostOf, type Stretch, within } from '../../stretches.js';
import { offeredRates } from '../../measure/timeline.js';
import type { Cause } from './cause.js';
import { latencyEvidence, notWatchedInWords, type Observed, recorded, typicalIn, wasWatched } from './observed.js';

/** The rate at which answers levelled off although more was asked; null when they did not. */
export function ceilingOf({ timeline, model }: Observed, stretches: Stretch[]): number | null {
  const { from, to } = longestOf(stretches);
  const answered = known(timeline.succeededPerSecond);
  // The first and last bucket are only partly under pressure.
  const rates = answered.slice(from + 1, to - 1);
  if (rates.length < 2) return null;
  const half = Math.floor(rates.length / 2);
  const ceiling = mean(rates);
  const isLevel = Math.abs(mean(rates.slice(0, half)) - mean(rates.slice(half))) <= 0.2 * ceiling;
  // A dependency that merely turns slow keeps up with an open load, and answers less than before under a closed one.
  const keptUp = ceiling >= 0.85 * (median(answered.slice(Math.max(0, from - 5), from)) ?? 0);
  const offered = offeredRates(timeline)
    .slice(from, from + 1 + half)
    .filter((perSecond) => perSecond > 0);
  // Of a script's own load the model is unknown. A queue that stands level from the start is one of users.
  const wasAskedMore = model === 'closed' || (model === null && from <= 1) || mean(offered) >= 1.1 * ceiling;
  return ceiling > 0 && isLevel && keptUp && wasAskedMore ? ceiling : null;
}

function serverEvidence(observed: Observed, stretches: Stretch[]): string {
  if (!observed.server) return "The client's data cannot show why. Add the server's figures with --server.";
  const cpu = typicalIn(recorded(observed, 'cpu'), stretches);
  const queue = typicalIn(observed.standingQueue, stretches);
  if (cpu === null && queue === null) {
    return "The server's queue and CPU were recorded for too little of that time to show why.";
  }
  const held = queue !== null && queue >= 1 ? `held about ${counted(Math.round(queue), 'item')}` : 'was empty';
  const readings = [
    cpu !== null && `the server's CPU was ${percent(cpu / 100)} busy`,
    mostOf(stretches, (bucket) => observed.machine?.isFull[bucket]) &&
      "the load generator's machine had no CPU to spare",
    queue !== null && `the thread pool's queue ${held}`,
  ];
  return `Meanwhile ${list(readings.filter((reading) => typeof reading === 'string'))}.`;
}

export function delayEvidence(observed: Observed, stretches: Stretch[]): string[] {
  const ceiling = ceilingOf(observed, stretches);
  const inFlight = counted(highest(within(observed.timeline.inFlight, stretches))!, 'request');
  return [
    ...latencyEvidence(stretches, observed, observed.calmMs),
    ceiling === null
      ? `The backlog peaked at ${inFlight}.`
      : `Answers levelled off at ${rate(ceiling)}, with up to ${inFlight} in flight.`,
    serverEvidence(observed, stretches),
  ];
}

/** Whatever delay the other causes leave. */
export const queueing: Cause = {
  needs: [],
  rule: ({ delay }, unexplained) => unexplained(delay),
  explain: (observed, stretches) => ({
    headline: 'Requests slowed down, cause unknown',
    evidence: [
      ...delayEvidence(observed, stretches),
      ...(observed.server && !wasWatched(observed) ? [notWatchedInWords] : []),
    ],
  }),
};
