import type { Load } from '../../../model/run-facts.js';
import type { Run } from '../../../model/run.js';
import { toSeconds } from '../../numbers.js';
import type { Clock } from './clock.js';
import type { Traffic } from './traffic.js';

const shortestGapMs = 1500;
/** Pauses up to this many mean intervals between requests are the rhythm of a light load, not gaps. */
const gapInIntervals = 10;

/** The time, between the first start and the last response, spent in long pauses with nothing in flight. */
export function measureIdleMs({ startsByTick, inFlightByTick }: Traffic, clock: Clock, requests: number): number {
  const meanIntervalMs = (clock.lastEndMs - clock.firstStartMs) / requests;
  const shortestTicks = Math.max(shortestGapMs, gapInIntervals * meanIntervalMs) / clock.tickMs;
  let idleTicks = 0;
  let lastBusy = Math.floor((clock.firstStartMs - clock.originMs) / clock.tickMs);
  for (let tick = lastBusy; tick < startsByTick.length; tick++) {
    if (startsByTick[tick] === 0 && inFlightByTick[tick] === 0) continue;
    // The tick after the last busy one holds the last response.
    const pause = tick - lastBusy - 2;
    if (pause >= shortestTicks) idleTicks += pause;
    lastBusy = tick;
  }
  return idleTicks * clock.tickMs;
}

/** Cuts the starts at their longest pauses, into as many bursts as the load should have made. */
export function findBursts(traffic: Traffic, clock: Clock, load: Load | null, arrivals: number): Run['bursts'] {
  if (!load?.burstSize) return [];
  const { startsByTick, inFlightByTick } = traffic;
  const count = Math.ceil(Math.min(arrivals, load.planned ?? Infinity) / load.burstSize);
  const ticks: number[] = [];
  startsByTick.forEach((starts, tick) => starts > 0 && ticks.push(tick));
  const pauseBefore = (index: number) => ticks[index]! - ticks[index - 1]!;
  const cuts = [...ticks.keys()].slice(1).sort((a, b) => pauseBefore(b) - pauseBefore(a) || a - b);
  const firsts = [0, ...cuts.slice(0, Math.max(0, count - 1)).sort((a, b) => a - b)];
  return firsts.map((first, position) => {
    const own = ticks.slice(first, firsts[position + 1]);
    return {
      atSeconds: toSeconds(own[0]! * clock.tickMs),
      requests: own.reduce((total, tick) => total + startsByTick[tick]!, 0),
      spreadSeconds: toSeconds((own.at(-1)! - own[0]!) * clock.tickMs),
      peakInFlight: own.reduce((peak, tick) => Math.max(peak, inFlightByTick[tick]!), 1),
    };
  });
}
