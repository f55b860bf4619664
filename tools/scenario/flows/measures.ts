import type { Load } from '../../model/run-facts.js';
import { percent } from '../../text/words.js';
import { MOST_REDIRECTS, type Journeys, type Step } from './journeys.js';

const sumOf = <Item>(items: Item[], valueOf: (item: Item) => number) =>
  items.reduce((sum, item) => sum + valueOf(item), 0);

function mostSeconds({ timeoutSeconds, redirects, until, thinkMs }: Step): number {
  // The last try of `until` begins within one time-out.
  return timeoutSeconds * (1 + (redirects ? MOST_REDIRECTS : 0) + (until ? 1 : 0)) + thinkMs[1] / 1000;
}

export function timesOf(
  login: Step[],
  flows: Journeys['flows'],
  logsInAgain: boolean,
): Pick<Journeys, 'longestSeconds' | 'thinkingSeconds'> {
  const longest = (steps: Step[]) => Math.ceil(sumOf(steps, mostSeconds));
  const journey = Math.max(...flows.map(({ steps }) => longest(steps))) + (logsInAgain ? longest(login) : 0);
  const thinking = (steps: Step[]) => sumOf(steps, ({ thinkMs: [least, most] }) => (least + most) / 2000);
  return {
    longestSeconds: { journey, login: longest(login) },
    thinkingSeconds: sumOf(flows, ({ share, steps }) => share * thinking(steps)),
  };
}

/** What a report needs to count journeys in a file of requests. */
export function beginningsOf({ flows }: Journeys): NonNullable<Load['journeys']> {
  const firstSteps = [...new Set(flows.map(({ steps }) => steps[0]!.name))];
  const usesIn = (steps: Step[]) => steps.filter(({ name }) => firstSteps.includes(name)).length;
  const steps = [...new Set(flows.flatMap((flow) => flow.steps.map(({ name }) => name)))];
  return { firstSteps, steps, laterUses: sumOf(flows, (flow) => flow.share * usesIn(flow.steps.slice(1))) };
}

export function describeMix({ flows }: Journeys): string {
  return flows.map(({ name, share }) => `${name} ${percent(share)}`).join(', ');
}
