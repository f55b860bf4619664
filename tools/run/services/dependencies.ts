// What the user's service needs beside it: the scenario's `postgres` and `services`.
import { RunError } from '../../errors.js';
import { startChild, type Child, type Environment } from '../../process/child.js';
import { serviceVariables } from '../../scenario/plan/dependencies.js';
import { fill, fillAll, lookUpIn } from '../../scenario/plan/placeholders.js';
import type { VariantPlan } from '../../scenario/plan/variant-plan.js';
import { runFiles } from '../../store/layout.js';
import { currentSide } from '../against/side.js';
import { inScope, type Scope } from '../scope.js';
import { waitForServer } from '../targets/server.js';
import { startDatabase } from './database.js';
import { freePort, loopbackUrl, type Dependencies } from './service.js';

/** Each is loadlab's child and not the server's, so it gets no probe and its CPU is not the server's. */
async function startServices(plan: VariantPlan, folder: string, database: Environment, { onStop }: Scope) {
  const services = await Promise.all(
    Object.entries(plan.settings.services ?? {}).map(async ([name, keys]) => ({
      ...keys,
      name,
      port: await freePort(),
    })),
  );
  const env = { ...database };
  for (const { name, port } of services) {
    const variables = serviceVariables(name);
    Object.assign(env, { [variables.url]: loopbackUrl(port), [variables.port]: String(port) });
  }

  const side = currentSide();
  const children: Child[] = [];
  for (const { name, port, command, ready = '', readyTimeout, env: own } of services) {
    const url = loopbackUrl(port);
    const provided = { ...env, PORT: String(port), ASPNETCORE_URLS: url };
    const given = { ...provided, ...fillAll(own, 'services', lookUpIn(provided)) };
    const place = side?.placeFor(command, given) ?? { cwd: plan.folder, env: given };
    const logFile = runFiles(folder).log(`service-${name}`);
    const child = startChild({ name: `The service "${name}"`, command, shell: true, logFile, ...place });
    onStop(child.stop);
    children.push(child);
    if (ready === false) continue;
    await waitForServer(child, url, fill(ready, 'services', lookUpIn(provided)), { readyTimeout }).catch((error) => {
      if (error instanceof RunError)
        error.message +=
          '\n    It must stay running and listen at PORT. For one that listens nowhere, set `ready: false`.';
      throw error;
    });
  }
  return { env, children };
}

/** Starts them in order, does `work`, and stops them in reverse. Their logs go to `folder`. */
export function withDependencies<Value>(
  plan: VariantPlan,
  folder: string,
  work: (dependencies: Dependencies) => Promise<Value>,
): Promise<Value> {
  return inScope(async (scope) => {
    const database = plan.settings.postgres && (await startDatabase(plan, runFiles(folder).log('postgresql')));
    if (database) scope.onStop(database.stop);
    const { env, children } = await startServices(plan, folder, database?.env ?? {}, scope);
    return work({
      env,
      children: database ? [database.child, ...children] : children,
      versions: database ? { PostgreSQL: database.version } : {},
    });
  });
}
