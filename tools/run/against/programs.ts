// What a service runs, as it can be seen from outside.
import { readFile, readlink, stat } from 'node:fs/promises';
import { basename, delimiter, resolve } from 'node:path';
import { parse } from 'shell-quote';
import which from 'which';
import type { Environment } from '../../process/child.js';
import { treeOf } from '../../process/tree.js';
import { realPath } from './tree.js';

export interface Program {
  executable: string;
  args: string[];
  /** The libraries that it has mapped, and for an interpreter the script that it was given. */
  files: string[];
}

export interface Started {
  pid: number | undefined;
  command: string;
  cwd: string;
  env: Environment;
}

const INTERPRETER =
  /^(python|pypy|node|nodejs|bun|deno|java|dotnet|ruby|php|php-fpm|perl|lua|luajit|beam\.smp|uwsgi)[\d.]*t?$/i;
const CONTAINER_CLIENT = /^(docker|podman|nerdctl|kubectl)(-compose)?$/;

const nameOf = (executable: string): string => basename(executable).replace(/\.exe$/i, '');

export const isInterpreter = ({ executable }: Program): boolean => INTERPRETER.test(nameOf(executable));
export const isContainerClient = ({ executable }: Program): boolean => CONTAINER_CLIENT.test(nameOf(executable));

/** A container runs the image that is there, however old, unless its client is told to build it. */
export const runsOldImage = (programs: Program[]): boolean =>
  programs.some(isContainerClient) && !programs.some(({ args }) => args.includes('--build'));

async function scriptOf(executable: string, args: string[], cwd: string): Promise<string[]> {
  const first = args.find((arg) => !arg.startsWith('-'));
  if (!first || !INTERPRETER.test(nameOf(executable))) return [];
  const path = realPath(resolve(cwd, first));
  return (await stat(path).catch(() => null))?.isFile() ? [path] : [];
}

async function programOnLinux(pid: number): Promise<Program> {
  const executable = (await readlink(`/proc/${pid}/exe`)).replace(/ \(deleted\)$/, '');
  const args = (await readFile(`/proc/${pid}/cmdline`, 'utf8')).split('\0').slice(1);
  const maps = await readFile(`/proc/${pid}/maps`, 'utf8');
  const libraries = [...maps.matchAll(/^\S+ ..x. [^/\n]*(\/.*)$/gm)].map(([, path]) => path!);
  const script = await scriptOf(executable, args, await readlink(`/proc/${pid}/cwd`));
  return { executable, args, files: [...libraries.filter((path) => path !== executable), ...script] };
}

/** Other systems do not show a process's files, so the command's first word is looked up as the shell would. */
export async function programOnPath({ command, cwd, env }: Started): Promise<Program[]> {
  const words = parse(
    process.platform === 'win32' ? command.replaceAll('\\', '/') : command,
    (name) => env[name] ?? '',
  );
  const [first = '', ...args] = words.filter((word) => typeof word === 'string').filter((word) => !/^\w+=/.test(word));
  const folders = Object.entries(env).findLast(([name]) => /^PATH$/i.test(name))?.[1] ?? '';
  const path = folders
    .split(delimiter)
    .map((folder) => resolve(cwd, folder))
    .join(delimiter);
  const found = await which(first.includes('/') ? resolve(cwd, first) : first, { path, nothrow: true });
  return found ? [{ executable: realPath(found), args, files: await scriptOf(found, args, cwd) }] : [];
}

export async function programsOf(service: Started): Promise<Program[]> {
  if (process.platform !== 'linux') return programOnPath(service);
  const pids = service.pid ? await treeOf({ pid: service.pid }) : [];
  // One may have ended meanwhile, or belong to another user.
  return (await Promise.all(pids.map((pid) => programOnLinux(pid).catch(() => [])))).flat();
}
