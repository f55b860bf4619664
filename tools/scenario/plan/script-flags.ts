import { loadKeyNames, type Settings } from '../schema.js';
import type { LoadFlags } from './load-flags.js';
import { SettingError } from './load.js';
import { namedScript, type Context } from './planned-load.js';

/** Where a script alone defines the load, what --users, --rate and --duration leave open stays as the script has it. */
export async function completeFlags(
  settings: Settings,
  { users, rate, duration, stages, capacity }: LoadFlags,
  { engines, folder }: Pick<Context, 'engines' | 'folder'>,
): Promise<LoadFlags> {
  const isPartial = Boolean(users ?? rate) !== Boolean(duration) && !stages && !capacity;
  const hasLoad = loadKeyNames.some((key) => key !== 'vus' && key in settings) || settings.capacity || settings.sweep;
  const engine = Object.values(engines).find(({ name, inspect }) => inspect && settings[name]);
  if (!isPartial || hasLoad || !engine) return {};

  const script = await engine.readScript(namedScript(engine, settings, folder)!, settings);
  const { steady } = await engine.inspect!(script.path, [], settings);
  const takesLength = script.reads('durationSeconds') || script.reads('stages');
  if (!duration) return steady?.seconds && !takesLength ? { duration: `${steady.seconds}s` } : {};
  if (steady) return { users: steady.users, rate: steady.rate };
  throw new SettingError(
    'duration',
    `\`duration\` alone cannot take effect: the load of ${settings[engine.name]} is not one steady level. Add --users or --rate.`,
  );
}
