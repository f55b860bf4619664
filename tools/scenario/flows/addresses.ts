// A login may be at one of the scenario's `services`, whose address is known only once a run has started.
import { serviceVariables } from '../plan/dependencies.js';
import type { Lookup } from '../plan/placeholders.js';
import type { Parameter } from '../plan/request.js';
import type { Settings } from '../schema.js';
import type { JourneyData, PlannedFlows } from './journeys.js';

/** Nothing can listen there. */
const STAND_IN = 'http://127.0.0.1:0';

export function withStandIns({ services = {} }: Settings, lookup: Lookup): Lookup {
  const names = Object.keys(services).map((name) => serviceVariables(name).url);
  return (name) => (names.includes(name) ? STAND_IN : lookup(name));
}

/** The parameters of flows, with each stand-in replaced. */
export function withAddresses(
  parameters: Parameter[],
  { data }: PlannedFlows,
  addresses: Record<string, string | undefined> = {},
): Parameter[] {
  const names = Object.keys(data.environment).filter((name) => data.environment[name] === STAND_IN);
  return parameters.map((parameter) => {
    if (parameter.name !== 'journeyData' || names.length === 0) return parameter;
    const given = JSON.parse(parameter.value) as JourneyData;
    for (const name of names) given.environment[name] = addresses[name] ?? STAND_IN;
    return { ...parameter, value: JSON.stringify(given) };
  });
}
