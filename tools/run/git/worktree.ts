import { randomBytes } from 'node:crypto';
import { realpathSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { bundledPath } from '../../paths.js';
import { runChild } from '../../process/child.js';
import { WITHOUT_HOOK_VARIABLES, type Revision } from './repository.js';

export const newWorktreePath = (): string =>
  join(realpathSync(tmpdir()), `loadlab-tree-${randomBytes(6).toString('hex')}`);

/** Checks a revision out at `path` for as long as `work` takes. The user's own tree, index and stash are not touched. */
export async function inWorktree<Value>(
  { root, commit }: Revision,
  path: string,
  work: () => Promise<Value>,
): Promise<Value> {
  // The user's hooks expect their own tree, so git is sent to a folder that has none. Git LFS creates that folder.
  const hooks = `${path}.no-hooks`;
  const janitor = execa(process.execPath, [bundledPath('dist', 'run', 'git', 'janitor.js'), path, hooks], {
    cwd: root,
    env: WITHOUT_HOOK_VARIABLES,
    detached: true,
    cleanup: false,
    stdio: ['pipe', 'ignore', 'ignore'],
    reject: false,
  });
  try {
    await runChild({
      name: 'git',
      command: 'git',
      args: ['-c', `core.hooksPath=${hooks}`, 'worktree', 'add', '--detach', path, commit],
      cwd: root,
      env: WITHOUT_HOOK_VARIABLES,
    });
    return await work();
  } finally {
    janitor.stdin.end();
    await janitor;
  }
}
