// Where the files of a commit can be read on the web.
import type { Source } from '../../model/source.js';
import { ask, findRoot } from './repository.js';

/** The folder of a commit's files, by the first part of the host's name. Other hosts mark a line in other ways. */
const VIEWS: Record<string, string> = { github: 'blob', gitlab: '-/blob' };

const encodePath = (path: string) =>
  path
    .split('/')
    .map((part) => encodeURIComponent(part).replace(/[!'()*]/g, (sign) => `%${sign.charCodeAt(0).toString(16)}`))
    .join('/');

/** The web address of a remote's files, without its user, password and query. CI names its own host, whatever that is called. */
export function locateFiles(remote: string, env: NodeJS.ProcessEnv = process.env): string | undefined {
  const asUrl = remote.includes('://') ? remote : `ssh://${remote.replace(':', '/')}`;
  if (!URL.canParse(asUrl)) return undefined;
  const { protocol, host, hostname, pathname } = new URL(asUrl);
  const isServer = (address = '') => URL.canParse(address) && new URL(address).hostname === hostname;
  // With ssh, the host may be an alias such as github.com-work, or the one that takes ssh on port 443.
  const known = /^(?:ssh\.|altssh\.|www\.)?((?:github|gitlab)\.com)(?:-[\w-]+)?$/i.exec(hostname)?.[1]?.toLowerCase();
  const web = known ?? (protocol === 'https:' ? host : hostname);
  const kind = isServer(env.GITHUB_SERVER_URL) ? 'github' : isServer(env.CI_SERVER_URL) ? 'gitlab' : web.split('.')[0]!;
  const project = pathname.replace(/^\/+|(\.git)?\/*$/g, '');
  const isWeb = Object.hasOwn(VIEWS, kind) && web.includes('.') && /^[\w.-]+(\/[\w.-]+)+$/.test(project);
  return isWeb ? `https://${web}/${project}/${VIEWS[kind]}` : undefined;
}

/** Of those `files` that the commit has just as they ran. In a changed one, the line would be another. */
export async function linkFiles(folder: string, commit: string, files: string[]): Promise<Source['links']> {
  if (files.length === 0) return undefined;
  const root = await findRoot(folder);
  const [remote, above] = await Promise.all([
    ask(root, 'remote', 'get-url', 'origin'),
    ask(root, 'rev-parse', '--show-prefix'),
  ]);
  const view = remote && above === '' && locateFiles(remote);
  if (!view) return undefined;
  const links = await Promise.all(
    files.map(async (file) => {
      const isSame =
        !/^\.{0,2}\//.test(file) &&
        (await ask(root, 'cat-file', '-t', `${commit}:${file}`)) === 'blob' &&
        (await ask(root, 'diff', '--quiet', commit, '--', `:(literal)${file}`)) !== null;
      return isSame ? [{ file, address: `${view}/${commit}/${encodePath(file)}` }] : [];
    }),
  );
  return links.flat().length > 0 ? links.flat() : undefined;
}
