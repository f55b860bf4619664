import { RunError } from '../../errors.js';
import { isInUse } from '../../process/ready.js';
import { runtimes } from '../../runtimes/list.js';
import type { Runtime } from '../../runtimes/runtime.js';
import { fill, fillAll, lookUpIn } from '../../scenario/plan/placeholders.js';
import { baseUrlOf } from '../../scenario/plan/target.js';
import type { Settings } from '../../scenario/schema.js';
import { currentSide } from '../against/side.js';
import { freePort, loopbackUrl } from '../services/service.js';
import { proxied, waitForServer } from './server.js';
import { startWatched } from './start.js';
import type { TargetStarter } from './target.js';

/** The user's own service, started with the scenario's command. */
export const command: TargetStarter = {
  // A probe that cannot be built is a warning of each run, and no reason to send no load.
  prepare: ({ settings, folder }) =>
    settings.probe === false ? [] : runtimesOf(settings, folder).map((runtime) => runtime.probe().catch(() => {})),

  async start(context) {
    const { settings, project, dependencies } = context;
    const free = await freePort();
    const lookup = lookUpIn({ ...dependencies?.env, PORT: String(free) });
    const url = baseUrlOf(settings.url ?? loopbackUrl(free), lookup);
    const { origin, host, port } = new URL(url);

    // Whatever is there would answer the readiness check, and be measured in place of this variant.
    if (await isInUse(url)) {
      throw new RunError(
        `Something already listens at ${host}. Stop it, or remove \`command\` to send the load to it.`,
      );
    }

    const attached = runtimesOf(settings, project);
    const given = {
      ...dependencies?.env,
      PORT: port,
      ASPNETCORE_URLS: origin,
      ...fillAll(settings.env, 'env', lookup),
    };
    const side = currentSide();
    const proof = side?.watch(context, settings.probe !== false);
    const launch = {
      command: settings.command ?? '',
      cwd: project,
      env: { ...(side?.environment(given) ?? given), ...proof?.env },
    };
    const server = await startWatched(context, attached, { ...launch, shell: true }, async (child) => {
      try {
        await waitForServer(child, url, fill(settings.ready ?? '', 'ready', lookup), settings);
      } catch (error) {
        const hints = Object.values(runtimes).flatMap((each) => each.startHint?.(attached.includes(each)) ?? []);
        if (error instanceof RunError)
          error.message += `\n    The command must stay running, and listen at ${host}, as PORT says. ${hints.join(' ')}`;
        throw error;
      }
    });
    await proof?.confirm({ ...launch, pid: server.pid, env: { ...process.env, ...launch.env } });
    const { children = [], versions = {}, env: addresses = {} } = dependencies ?? {};
    // The first that has ended is blamed, and a server often dies of losing what it needs.
    const target = { url, children: [...children, server], dependencies: children, versions, sharesMachine: true };
    return proxied({ ...target, addresses }, { port: Number(port) || 80 }, context);
  },
};

function runtimesOf(settings: Settings, folder: string): Runtime[] {
  const service = { settings, folder, env: { ...process.env, ...settings.env } };
  return Object.values(runtimes).filter((runtime) => runtime.mayRun(service));
}
