import { join } from 'node:path';
import { bundledPath } from '../../paths.js';
import { runtimes } from '../../runtimes/list.js';
import { fillAll } from '../../scenario/plan/placeholders.js';
import { buildProject } from '../../setup/dotnet-build.js';
import { without } from '../../setup/recipe.js';
import { ensureTool } from '../../setup/tools.js';
import { runFiles } from '../../store/layout.js';
import { startPostgres } from '../services/postgres.js';
import { freePort, loopbackUrl } from '../services/service.js';
import { confirmProbes } from './probes.js';
import { proxied, startServer, waitForServer } from './server.js';
import type { TargetContext, TargetStarter } from './target.js';

// Left in the user's shell, these would change every variant without a word in the report.
const INHERITED =
  /^((DOTNET|COMPlus)_(ThreadPool_|PROCESSOR_COUNT)|LOADLAB_(SOCKET|QUEUE_LIMIT|DATABASE|PROBE_|STACKS_))/i;

export const bundled: TargetStarter = {
  prepare: () => [apiPath(), runtimes.dotnet.probe()],
  start: async (context) => startApi(context, await freePort()),
};

export async function apiPath(): Promise<string> {
  return join(await buildProject(bundledPath('api')), 'LoadLab.Api.dll');
}

/** Starts the bundled API with the database and the proxy that its settings ask for. */
export async function startApi(context: TargetContext, port: number) {
  const { settings, folder, scratchFolder, onStop } = context;
  const dotnet = await ensureTool('dotnet');
  const database = settings.database ? await startPostgres({ logFile: runFiles(folder).log('postgresql') }) : undefined;
  if (database) onStop(database.stop);

  const socket = settings.proxy === 'nginx-socket' ? join(scratchFolder, 'api.sock') : undefined;
  const server = await startServer(
    { ...context, project: bundledPath('api'), sources: bundledPath('api') },
    [runtimes.dotnet],
    {
      command: dotnet.command,
      args: [await apiPath()],
      cwd: scratchFolder,
      env: {
        ...without(INHERITED),
        ...database?.env,
        ...fillAll(settings.env, 'env'),
        LOADLAB_PORT: String(port),
        ...(socket && { LOADLAB_SOCKET: socket }),
        ...(settings.queueLimit && { LOADLAB_QUEUE_LIMIT: String(settings.queueLimit) }),
      },
    },
  );
  const url = loopbackUrl(port);
  await waitForServer(server, url, '/health', settings);
  await confirmProbes(context, [runtimes.dotnet], server);

  const children = database ? [server, database.child] : [server];
  const versions = { '.NET SDK': dotnet.version, ...(database && { PostgreSQL: database.version }) };
  return proxied({ url, children, versions, sharesMachine: true }, socket ? { socket } : { port }, context);
}
