import { readdir, readFile, readlink } from 'node:fs/promises';
import { treeOf } from '../../process/tree.js';

const LISTEN = '0A';

/** As /proc/PID/fd names them. */
async function listeningSockets(): Promise<Set<string>> {
  const tables = await Promise.all(
    ['tcp', 'tcp6'].map((name) => readFile(`/proc/net/${name}`, 'utf8').catch(() => '')),
  );
  const rows = tables.flatMap((table) => table.split('\n')).map((line) => line.trim().split(/\s+/));
  return new Set(rows.flatMap((row) => (row[3] === LISTEN ? `socket:[${row[9]}]` : [])));
}

async function openFiles(pid: number): Promise<string[]> {
  const descriptors = await readdir(`/proc/${pid}/fd`).catch(() => []);
  return Promise.all(descriptors.map((descriptor) => readlink(`/proc/${pid}/fd/${descriptor}`).catch(() => '')));
}

/** Of a process and all that it started, those that listen on a TCP port. Only Linux tells. */
export async function listenersUnder(root: number): Promise<number[]> {
  const [sockets, pids] = await Promise.all([listeningSockets(), treeOf({ pid: root })]);
  const files = await Promise.all(pids.map(openFiles));
  return pids.filter((_, at) => files[at]!.some((file) => sockets.has(file)));
}
