// What the targets have in common.
import { startChild, type Child, type Launch } from '../../process/child.js';
import { answers, listens, waitUntilReady } from '../../process/ready.js';
import type { Runtime } from '../../runtimes/runtime.js';
import { readClientCertificate } from '../../scenario/plan/client-certificate.js';
import type { Settings } from '../../scenario/schema.js';
import { runFiles } from '../../store/layout.js';
import { startNginx, type Upstream } from '../services/nginx.js';
import { withProbes } from './probes.js';
import type { Target, TargetContext } from './target.js';

export const DEFAULT_READY_SECONDS = 120;

/** Waits until the path or URL `ready` answers, or without one until something listens at `url`. */
export function waitForServer(
  child: Child | null,
  url: string,
  ready: string,
  settings: Pick<Settings, 'readyTimeout' | 'insecure' | 'cert' | 'key'>,
) {
  const { readyTimeout: timeoutSeconds = DEFAULT_READY_SECONDS, insecure } = settings;
  const readyUrl = /^https?:\/\//.test(ready) ? ready : `${url}/${ready.replace(/^\//, '')}`;
  const check = () => (ready ? answers(readyUrl, insecure, readClientCertificate(settings)) : listens(url));
  return waitUntilReady(child, { check, timeoutSeconds });
}

/** Starts a server with the probe of each of these runtimes. */
export async function startServer(context: TargetContext, runtimes: Runtime[], launch: Omit<Launch, 'name'>) {
  const env = await withProbes(context, runtimes, launch.env);
  const server = startChild({ ...launch, name: 'The server', logFile: runFiles(context.folder).log('server'), env });
  context.onStop(server.stop);
  return server;
}

/** Puts the proxy in front of a server, if the settings ask for one. */
export async function proxied(target: Target & { url: string }, upstream: Upstream, context: TargetContext) {
  if (!context.settings.proxy) return target;
  const nginx = await startNginx({ upstream, logFile: runFiles(context.folder).log('nginx') });
  context.onStop(nginx.stop);
  return {
    ...target,
    url: nginx.url + new URL(target.url).pathname.replace(/\/$/, ''),
    children: [...target.children, nginx.child],
    proxy: nginx.child,
    versions: { ...target.versions, nginx: nginx.version },
  };
}
