// Who listens on a TCP port of this machine.
import { readdir, readFile, readlink } from 'node:fs/promises';
import { execa } from 'execa';
import { treeOf } from './tree.js';

const textOf = (path: string): Promise<string> => readFile(path, 'utf8').catch(() => '');
const rowsOf = (text: string): string[][] => text.split('\n').map((line) => line.trim().split(/\s+/));
const list = (folder: string): Promise<string[]> => readdir(folder).catch(() => []);

/** On Linux, each listening socket as /proc/PID/fd names it. */
async function listeningSockets(): Promise<{ socket: string; port: number }[]> {
  const rows = rowsOf((await textOf('/proc/net/tcp')) + (await textOf('/proc/net/tcp6')));
  return rows
    .filter((row) => row[3] === '0A')
    .map((row) => ({ socket: `socket:[${row[9]}]`, port: parseInt(row[1]!.split(':')[1]!, 16) }));
}

async function openFiles(pid: number | string): Promise<string[]> {
  const folder = `/proc/${pid}/fd`;
  return Promise.all((await list(folder)).map((each) => readlink(`${folder}/${each}`).catch(() => '')));
}

/** Of a process and all that it started, those that listen. Only Linux tells. */
export async function listenersUnder(root: number): Promise<number[]> {
  const [sockets, pids] = await Promise.all([listeningSockets(), treeOf({ pid: root })]);
  const files = await Promise.all(pids.map(openFiles));
  return pids.filter((_, at) => sockets.some(({ socket }) => files[at]!.includes(socket)));
}

/** An id for each, which a restart changes: on Linux its socket's, and elsewhere its process's. */
export async function listenersOn(port: number): Promise<string[]> {
  if (process.platform === 'linux')
    return (await listeningSockets()).flatMap((each) => (each.port === port ? each.socket : []));
  if (process.platform === 'win32') {
    const { stdout = '' } = await execa('netstat', ['-ano'], { reject: false });
    // The word for the state is in the system's language, but only a listener has no peer.
    const isListening = ([, local = '', peer = '']: string[]) => local.endsWith(`:${port}`) && peer.endsWith(':0');
    return rowsOf(stdout).flatMap((row) => (isListening(row) ? row.at(-1)! : []));
  }
  const { stdout = '' } = await execa('lsof', ['-t', `-iTCP:${port}`, '-sTCP:LISTEN'], { reject: false });
  return stdout.match(/\d+/g) ?? [];
}

/** A variable of the environment in which a listener was started. Only Linux tells, and only of the user's own processes. */
export async function variableOf(listener: string, name: string): Promise<string | undefined> {
  for (const pid of (await list('/proc')).filter((each) => /^\d+$/.test(each))) {
    const entry = (await textOf(`/proc/${pid}/environ`)).split('\0').find((each) => each.startsWith(`${name}=`));
    if (entry && (await openFiles(pid)).includes(listener)) return entry.slice(name.length + 1);
  }
  return undefined;
}
