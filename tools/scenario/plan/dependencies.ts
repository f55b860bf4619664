import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Settings } from '../schema.js';
import { SettingError } from './load.js';
import { fill, fillAll, type Lookup } from './placeholders.js';

const DATABASE_VARIABLES = 'DATABASE_URL JDBC_DATABASE_URL PGHOST PGPORT PGUSER PGPASSWORD PGDATABASE PGSSLMODE';

/** The variables that hold the address of one of the `services`. */
export function serviceVariables(name: string) {
  const prefix = name.toUpperCase().replaceAll('-', '_');
  return { url: `${prefix}_URL`, port: `${prefix}_PORT` };
}

function providedVariables({ postgres, services = {} }: Settings): string[] {
  const ofServices = Object.keys(services).flatMap((name) => Object.values(serviceVariables(name)));
  return [...(postgres ? DATABASE_VARIABLES.split(' ') : []), ...ofServices];
}

/** These addresses have no value until a run starts. */
export function withAnyAddress(settings: Settings, lookup: Lookup): Lookup {
  const provided = ['PORT', ...providedVariables(settings)];
  return (name) => (provided.includes(name) ? '1' : lookup(name));
}

export function checkDependencies(settings: Settings, folder: string, lookup: Lookup): void {
  const { postgres, services = {}, build } = settings;
  const seed = postgres?.seed && resolve(folder, postgres.seed);
  // The build may be what makes it.
  if (seed && !build && !existsSync(seed))
    throw new SettingError('postgres', `There is no seed ${seed}. Its path is relative to the scenario.`, ['seed']);

  const twice = providedVariables(settings).find((name, index, all) => all.indexOf(name) !== index);
  if (twice) throw new SettingError('services', `${twice} would hold two addresses. Rename the service.`);
  for (const [name, { env, ready }] of Object.entries(services)) {
    if (env?.PORT) throw new SettingError('services', `loadlab chooses the PORT of "${name}".`, [name, 'env']);
    fillAll(env, 'services', withAnyAddress(settings, lookup));
    fill(ready || '', 'services', withAnyAddress(settings, lookup));
  }
}
