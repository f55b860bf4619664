// What can be said of a delay in which the time went to nothing that was seen.
import { counted, duration, list, named, number, percent, rate } from '../../../text/words.js';
import { offeredRates } from '../../measure/timeline.js';
import { highest, known, mean, median } from '../../numbers.js';
import { longestOf, mostOf, type Stretch, within } from '../../stretches.js';
import type { Second } from '../time/seconds.js';
import { type Delay, describeRise } from './delay.js';
import { fullPercent, listTakers, type Observed, recorded, typicalIn, wasWatched } from './observed.js';
import type { Words } from './words.js';

export const notWatchedInWords = 'Not all the threads or event loops that serve requests were watched.';

/** The rate at which answers levelled off although more was asked; null when they did not. */
function findCeiling({ timeline, model }: Observed, stretches: Stretch[]): number | null {
  const { from, to } = longestOf(stretches);
  const answered = known(timeline.succeededPerSecond);
  // The first and last bucket are only partly under pressure.
  const rates = answered.slice(from + 1, to - 1);
  if (rates.length < 2) return null;
  const half = Math.floor(rates.length / 2);
  const ceiling = mean(rates);
  const isLevel = Math.abs(mean(rates.slice(0, half)) - mean(rates.slice(half))) <= 0.2 * ceiling;
  // A dependency that merely turns slow keeps up with an open load, and answers less than before under a closed one.
  const keptUp = 100 * ceiling >= fullPercent * (median(answered.slice(Math.max(0, from - 5), from)) ?? 0);
  const offered = offeredRates(timeline).slice(from, from + 1 + half);
  // Of a script's own load the model is unknown. A queue that stands level from the start is one of users.
  const wasAskedMore =
    model === 'closed' || (model === null && from <= 1) || mean(offered.filter(Boolean)) >= 1.1 * ceiling;
  return ceiling > 0 && isLevel && keptUp && wasAskedMore ? ceiling : null;
}

function describeServer(observed: Observed, stretches: Stretch[]): string {
  if (!observed.server) return "The client's data cannot show why. Add the server's figures with --server.";
  const cpu = typicalIn(recorded(observed, 'cpu'), stretches);
  const queue = typicalIn(observed.standingQueue, stretches);
  if (cpu === null && queue === null)
    return "The server's queue and CPU were recorded for too little of that time to show why.";
  const held = queue !== null && queue >= 1 ? `held about ${counted(Math.round(queue), 'item')}` : 'was empty';
  const wasFull = mostOf(stretches, (bucket) => observed.machine?.isFull[bucket]);
  const readings = [
    cpu !== null && `the server's CPU was ${percent(cpu / 100)} busy`,
    wasFull && "the load generator's machine had no CPU to spare",
    queue !== null && `the thread pool's queue ${held}`,
  ];
  return `Meanwhile ${list(readings.filter((reading) => typeof reading === 'string'))}.`;
}

export function describeDelay(observed: Observed, { stretches, calmMs }: Delay): Words {
  const ceiling = findCeiling(observed, stretches);
  const inFlight = counted(highest(within(observed.timeline.inFlight, stretches))!, 'request');
  const evidence = [
    ...describeRise(observed, stretches, calmMs),
    ceiling === null
      ? `The backlog peaked at ${inFlight}.`
      : `Answers levelled off at ${rate(ceiling)}, with up to ${inFlight} in flight.`,
    describeServer(observed, stretches),
    ...(observed.server && !wasWatched(observed) ? [notWatchedInWords] : []),
  ];
  return { headline: 'Requests slowed down, cause unknown', evidence };
}

/** Answers levelled off while the CPU and the pool or loop had room. Little's law then gives the size of the limit. */
export function inferLimit(observed: Observed, delay: Delay, seconds: Second[]): Words | undefined {
  const { stretches, calmMs } = delay;
  const { buckets, timeline, label } = observed;
  const ceiling = stretches.length > 0 ? findCeiling(observed, stretches) : null;
  // A full machine may be why, unless the stacks show that no thread was waiting for it.
  const isBusy = (bucket: number) =>
    seconds[bucket]?.taken === 'cpu' ||
    seconds[bucket]?.taken === 'threads' ||
    (!observed.hasStacks && observed.machine?.isFull[bucket]);
  const isCovered = wasWatched(observed) && listTakers(observed).some((each) => typicalIn(each, stretches) !== null);
  if (ceiling === null || !isCovered || mostOf(stretches, isBusy)) return undefined;

  const unhurried = buckets
    .slice(0, stretches[0]!.from)
    .filter(({ sent }) => (100 * sent) / timeline.bucketSeconds <= fullPercent * ceiling);
  const means = known(unhurried.map(({ latencyMs }) => latencyMs?.mean));
  const serviceMs = means.length >= 3 ? median(means)! : calmMs;
  const slots = Math.round((ceiling * serviceMs) / 1000);
  if (slots < 1) return undefined;
  // Where even the first requests waited, or met a cold server, a request may take less than any was seen to.
  const earlier = known(timeline.p50Ms.slice(0, longestOf(stretches).from));
  const size = `${earlier.some((p50) => p50 <= 1.25 * serviceMs) ? 'about' : 'at most'} ${number(slots)}`;
  const fit = `That fits ${size} served at a time (${rate(ceiling)} × ${duration(serviceMs)}). Look for a connection pool, a semaphore or a lock.`;
  return {
    headline: `A fixed concurrency limit of ${size}${label === undefined ? '' : ` on ${named(label)}`}`,
    unless: typicalIn(recorded(observed, 'cpu'), stretches) === null ? 'cpu-saturation' : null,
    evidence: [...describeDelay(observed, delay).evidence, fit],
  };
}
