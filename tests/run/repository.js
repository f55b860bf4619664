// Real git repositories in throwaway folders.
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { workFolder } from './support.js';

const IDENTITY = ['user.name=Test', 'user.email=test@example.com', 'commit.gpgsign=false'].flatMap((each) => [
  '-c',
  each,
]);

/** A repository whose branch main holds these files. */
export async function committed(test, files) {
  const folder = workFolder(test, files);
  const git = async (...args) =>
    (await execa('git', [...IDENTITY, '--no-optional-locks', ...args], { cwd: folder })).stdout;
  await git('init', '--initial-branch=main');
  await git('add', '.');
  await git('commit', '--message=First');
  function write(name, text) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
  return { folder, git, write };
}
