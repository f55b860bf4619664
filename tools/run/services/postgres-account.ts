// PostgreSQL refuses to run as root. Another user runs it then, who gets a folder of their own and nothing of root's.
import { lchown, readdir } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { UnsupportedError } from '../../errors.js';
import type { Tool } from '../../setup/tools.js';
import { copyPostgres } from './postgres-copy.js';

interface User {
  uid: number;
  gid: number;
}

export interface Account {
  /** Absent when loadlab's own user will do. */
  user?: User;
  /** A temp folder that the user can enter. */
  tempFolder: string;
}

export async function postgresAccount(): Promise<Account> {
  if (process.getuid?.() !== 0) return { tempFolder: tmpdir() };
  const user = { uid: await idOfNobody('-u'), gid: await idOfNobody('-g') };
  return { user, tempFolder: (await succeedsAs(user, 'test', ['-x', tmpdir()])) ? tmpdir() : '/tmp' };
}

/** Gives `folder` to the account, and returns a server program that it can run: a copy, if the tool is out of reach. */
export async function handOver(folder: string, tool: Tool, { user }: Account): Promise<string> {
  if (!user) return tool.command;
  const isReachable = await succeedsAs(user, tool.command, ['--version']);
  const server = isReachable ? tool.command : await copyPostgres(tool, join(folder, 'programs'));
  await giveTree(folder, user);
  return server;
}

/** Follows no link, and gives a folder after its content: until then, the other user cannot put a link in root's way. */
export async function giveTree(folder: string, user: User): Promise<void> {
  const give = (path: string): Promise<void> => lchown(path, user.uid, user.gid);
  const entries = await readdir(folder, { withFileTypes: true });
  await Promise.all(entries.map((entry) => (entry.isDirectory() ? giveTree : give)(join(folder, entry.name), user)));
  await give(folder);
}

async function idOfNobody(flag: '-u' | '-g'): Promise<number> {
  const { failed, stdout } = await execa('id', [flag, 'nobody'], { reject: false });
  if (failed) {
    throw new UnsupportedError(
      'PostgreSQL does not run as root, and this system has no user "nobody" to run it. Run loadlab as an ordinary user.',
    );
  }
  return Number(stdout);
}

async function succeedsAs(user: User, command: string, args: string[]): Promise<boolean> {
  return !(await execa(command, args, { ...user, cwd: '/', reject: false })).failed;
}
