import type { LoadShape } from '../../scenario/plan/load.js';
import { fillAll, type Lookup } from '../../scenario/plan/placeholders.js';
import type { Parameter } from '../../scenario/plan/request.js';
import type { Settings } from '../../scenario/schema.js';
import type { LoadEngine } from './engine.js';

/** As k6 and Locust read it from the environment. */
export const variableFor = (parameter: string): string => parameter.replace(/[A-Z]/g, '_$&').toUpperCase();

/** The scenario's own `parameters` and loadlab's, by the names that the script reads. */
export function variablesOf({ nameOf }: LoadEngine, given: Parameter[], { parameters }: Settings, lookup?: Lookup) {
  const own = Object.fromEntries(given.map(({ name, value }) => [nameOf(name), value]));
  return { ...fillAll(parameters, 'parameters', lookup), ...own };
}

/** The parameters of the loads that engines take alike. `share` gives one generator's part of the users. */
export function userParameters(
  shape: Exclude<LoadShape, { kind: 'open' }>,
  share = (users: number) => users,
): Parameter[] {
  // A value of zero asks for nothing, so a script need not read it.
  const parameter = (name: string, value: number, setting?: string): Parameter => ({
    name,
    value: String(Math.round(value)),
    setting: value ? setting : undefined,
  });
  if (shape.kind === 'burst') {
    return [
      parameter('burstSize', share(shape.size), 'burst'),
      parameter('bursts', shape.count, 'bursts'),
      parameter('everySeconds', shape.everySeconds, 'every'),
    ];
  }
  const users = [
    parameter('users', share(shape.users), 'users'),
    parameter('rampUpSeconds', shape.rampUpSeconds, 'rampUp'),
  ];
  if (shape.kind === 'closed') return [...users, parameter('loops', shape.loops, 'loops')];
  return [
    ...users,
    parameter('durationSeconds', shape.seconds, 'duration'),
    parameter('thinkMinMs', shape.thinkSeconds[0] * 1000, 'think'),
    parameter('thinkMaxMs', shape.thinkSeconds[1] * 1000, 'think'),
  ];
}
