// Who listens on a TCP port of this machine.
import { readdir, readFile, readlink } from 'node:fs/promises';
import { execa } from 'execa';

const textOf = (path: string): Promise<string> => readFile(path, 'utf8').catch(() => '');
const rowsOf = (text: string): string[][] => text.split('\n').map((line) => line.trim().split(/\s+/));

/** An id for each, which a restart changes: on Linux its socket's, and elsewhere its process's. */
export async function listenersOn(port: number): Promise<string[]> {
  if (process.platform === 'linux') {
    const rows = rowsOf((await textOf('/proc/net/tcp')) + (await textOf('/proc/net/tcp6')));
    const isListening = ([, local = '', , state]: string[]) =>
      state === '0A' && parseInt(local.split(':')[1]!, 16) === port;
    return rows.filter(isListening).map((row) => `socket:[${row[9]}]`);
  }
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
  const list = (folder: string): Promise<string[]> => readdir(folder).catch(() => []);
  for (const pid of (await list('/proc')).filter((each) => /^\d+$/.test(each))) {
    const entry = (await textOf(`/proc/${pid}/environ`)).split('\0').find((each) => each.startsWith(`${name}=`));
    for (const descriptor of entry ? await list(`/proc/${pid}/fd`) : []) {
      if ((await readlink(`/proc/${pid}/fd/${descriptor}`).catch(() => '')) === listener)
        return entry!.slice(name.length + 1);
    }
  }
  return undefined;
}
