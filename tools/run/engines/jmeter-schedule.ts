import { sum } from '../../model/numbers.js';
import type { Stage } from '../../scenario/stages.js';

/** The Open Model Thread Group's schedule for one of `generators` equal parts of the stages. */
export function scheduleOf(startRate: number, stages: Stage[], generators: number): string {
  const rate = (perSecond: number): string => `rate(${Number((perSecond / generators).toFixed(6))}/sec)`;
  return stages
    .flatMap(({ seconds, target }, index) => {
      const from = stages[index - 1]?.target ?? startRate;
      if (seconds === 0) return [];
      if (from === 0 && target === 0) return `pause(${seconds} sec)`;
      return `${rate(from)} even_arrivals(${seconds} sec) ${rate(target)}`;
    })
    .join(' ');
}

/** How many arrivals such a schedule has. */
export function arrivalsIn(schedule: string): number {
  const ramps = schedule.matchAll(/rate\(([\d.]+)\/sec\) even_arrivals\(([\d.]+) sec\) rate\(([\d.]+)\/sec\)/g);
  return sum(Array.from(ramps, ([, from, seconds, to]) => (Number(seconds) * (Number(from) + Number(to))) / 2));
}
