// Sets the load of a script that does not read it, by replacing the one scenario in its options.
import { basename } from 'node:path';
import type { Environment } from '../../process/child.js';
import { SettingError } from '../../scenario/plan/load.js';
import type { Parameter } from '../../scenario/plan/request.js';
import { scenariosIn } from './k6-inspect.js';
import { asked } from './sent-load.js';

/** They stand for a scenario, and k6 takes them from the environment before the script's options. */
export const SHORTCUTS = ['vus', 'duration', 'iterations', 'stages'];
export const WITHOUT_SHORTCUTS = Object.fromEntries(SHORTCUTS.map((name) => [`K6_${name.toUpperCase()}`, undefined]));

/** What a scenario says besides its load. */
const KEPT = ['exec', 'env', 'tags', 'options', 'gracefulStop'];

/** As the bundled scripts make each load. Pauses and bursts are not among k6's options. */
function executorFor(parameters: Parameter[]): { sets: string[]; executor: object } | undefined {
  const rates = parameters.find(({ name }) => name === 'stages')?.value.split(',');
  if (rates) {
    const stages = rates.map((each) => each.split(':')).map(([duration, rate]) => ({ duration, target: Number(rate) }));
    const given = asked(parameters, 'vus');
    const vus = given || Math.min(7 * Math.max(1, ...stages.map(({ target }) => target)), 10_000);
    const limits = { preAllocatedVUs: vus, maxVUs: given || 3 * vus };
    return { sets: ['stages', 'vus'], executor: { executor: 'ramping-arrival-rate', startRate: 0, stages, ...limits } };
  }
  const [vus, iterations] = [asked(parameters, 'users'), asked(parameters, 'loops')];
  if (!vus) return undefined;
  if (iterations)
    return {
      sets: ['users', 'loops'],
      executor: { executor: 'per-vu-iterations', vus, iterations, maxDuration: '24h' },
    };
  const [seconds, rampUp] = [asked(parameters, 'durationSeconds'), asked(parameters, 'rampUpSeconds')];
  const stages = [rampUp, seconds - rampUp].map((length) => ({ duration: `${length}s`, target: vus }));
  return {
    sets: ['users', 'durationSeconds', 'rampUpSeconds'],
    executor: { executor: 'ramping-vus', startVUs: rampUp ? 1 : vus, stages },
  };
}

/** The scenarios that make this load, and the parameters that they stand for. Undefined if the script reads those itself. */
export async function imposedLoad(
  script: { path: string; reads(parameter: string): boolean },
  parameters: Parameter[],
  env: Environment,
) {
  const { sets = [], executor } = executorFor(parameters) ?? {};
  const unread = parameters.find(({ name, setting }) => setting && sets.includes(name) && !script.reads(name));
  if (!unread) return undefined;
  const own = Object.entries(await scenariosIn(script.path, { ...env, ...WITHOUT_SHORTCUTS }));
  if (own.length > 1) {
    throw new SettingError(
      unread.setting!,
      `\`${unread.setting}\` cannot take effect: ${basename(script.path)} has several scenarios, so it is not clear whose load is meant: ` +
        `${own.map(([name]) => name).join(', ')}. Have the script read the load, as k6/spike.js and k6/think-time.js do.`,
    );
  }
  const [name, scenario] = own[0]!;
  const kept = Object.entries(scenario).filter(([key, value]) => KEPT.includes(key) && value !== null);
  return { sets, scenarios: { [name]: { ...Object.fromEntries(kept), ...executor } } };
}
