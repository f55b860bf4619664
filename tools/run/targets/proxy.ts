import { join } from 'node:path';
import { startNginx } from '../services/nginx.js';
import type { Target, TargetContext } from './target.js';

export async function behindProxy(
  target: Target & { url: string },
  upstream: Parameters<typeof startNginx>[0]['upstream'],
  { folder, onStop }: Pick<TargetContext, 'folder' | 'onStop'>,
): Promise<Target> {
  const nginx = await startNginx({ upstream, logFile: join(folder, 'nginx.log') });
  onStop(nginx.stop);
  return {
    ...target,
    url: nginx.url + new URL(target.url).pathname.replace(/\/$/, ''),
    children: [...target.children, nginx.child],
    versions: { ...target.versions, nginx: nginx.version },
  };
}
