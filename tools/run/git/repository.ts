import { basename, dirname, join, normalize } from 'node:path';
import { execa } from 'execa';
import { say } from '../../caller.js';
import { InputError } from '../../errors.js';
import type { Source } from '../../model/source.js';

/** Inside a git hook these lead every command to the user's own index, also in another worktree. */
export const WITHOUT_HOOK_VARIABLES = { GIT_DIR: undefined, GIT_INDEX_FILE: undefined, GIT_WORK_TREE: undefined };

/** Takes no lock, so it never rewrites the index. */
function git(folder: string, args: string[]) {
  const options = { cwd: folder, env: WITHOUT_HOOK_VARIABLES, cleanup: false, reject: false };
  return execa('git', ['--no-optional-locks', ...args], options);
}

const quoted = (message: string): string => `\n${message.replace(/^/gm, '    ')}`;

/** What git answers, or null if it refuses or is not there. */
export async function ask(folder: string, ...args: string[]): Promise<string | null> {
  const { failed, stdout } = await git(folder, args);
  return failed ? null : stdout;
}

/** What is checked out in a folder; nothing outside a repository. */
export async function sourceOf(folder: string): Promise<Source | undefined> {
  const { failed, stdout: commit, stderr } = await git(folder, ['rev-parse', '--verify', 'HEAD']);
  if (stderr?.includes('safe.directory')) say(`The report will name no commit, since git says:${quoted(stderr)}`);
  if (failed) return undefined;
  const { GITHUB_HEAD_REF, GITHUB_REF_NAME, CI_COMMIT_REF_NAME } = process.env;
  // CI servers check out a commit, and name its branch in a variable.
  const branch =
    (await ask(folder, 'branch', '--show-current')) || GITHUB_HEAD_REF || GITHUB_REF_NAME || CI_COMMIT_REF_NAME;
  const changes = await ask(folder, 'status', '--porcelain', '--untracked-files=no');
  return { commit, branch: branch || null, hasChanges: changes !== '' };
}

/** The top of the repository around a folder; the folder itself where there is none, or it is ignored there. */
export async function findRoot(folder: string): Promise<string> {
  const isIgnored = (await ask(folder, 'check-ignore', '--quiet', '.')) !== null;
  return normalize((isIgnored ? null : await ask(folder, 'rev-parse', '--show-toplevel')) ?? folder);
}

export interface Revision {
  ref: string;
  commit: string;
  /** The top folder of the user's working tree. */
  root: string;
}

export async function findRevision(folder: string, ref: string): Promise<Revision> {
  const { failed, stdout: root, stderr } = await git(folder, ['rev-parse', '--show-toplevel']);
  if (failed) {
    // Only git knows why, and its message has the remedy, as for a repository that another user owns.
    const reason = stderr ? `In ${folder}, git says:${quoted(stderr)}` : 'git could not be started.';
    throw new InputError(`--against needs git, and a scenario inside a repository. ${reason}`);
  }
  const commitOf = (name: string) => ask(root, 'rev-parse', '--verify', '--end-of-options', `${name}^{commit}`);
  const commit = await commitOf(ref);
  if (commit) return { ref, commit, root };
  const advice = (await commitOf(`origin/${ref}`))
    ? `Did you mean origin/${ref}?`
    : 'Fetch it first: a checkout in CI often holds only one commit.';
  throw new InputError(`--against: this repository has no branch, tag or commit "${ref}". ${advice}`);
}

/**
 * The first parents from `ref` to HEAD, the oldest first. If the ref has moved on, or was merged in, they begin with the
 * commit at which the two parted.
 */
export async function listCommitsSince(folder: string, ref: string) {
  const list = async (...range: string[]) => {
    const lines = await ask(folder, 'rev-list', '--first-parent', '--reverse', '--format=>%s', ...range, '--');
    const entries = [...(lines ?? '').matchAll(/^commit (\w+)\n>(.*)/gm)];
    return entries.map(([, commit, subject]) => ({ commit: commit!, subject: subject! }));
  };
  const own = await list(`${ref}..HEAD`);
  const [start] = await list('--max-count=1', own[0] ? `${own[0].commit}^` : 'HEAD');
  return start && start.commit !== ref ? [{ ...start, isStart: true as const }, ...own] : own;
}

async function listFiles(root: string, ...args: string[]): Promise<string[]> {
  const list = (await ask(root, 'ls-files', '-z', ...args)) ?? '';
  return list
    .split('\0')
    .filter(Boolean)
    .map((path) => normalize(path));
}

/** The files of a tree that git does not ignore, relative to its top. */
export const sourcesIn = (root: string): Promise<string[]> =>
  listFiles(root, '--cached', '--others', '--exclude-standard');

/** The files of a commit that the working tree at `root` has changed or removed. */
export async function changedSince(root: string, commit: string): Promise<string[]> {
  const list = await ask(root, 'diff', '--name-only', '-z', '--no-renames', '--diff-filter=a', commit, '--');
  return (list ?? '')
    .split('\0')
    .filter(Boolean)
    .map((path) => normalize(path));
}

/** The files of these names that were built in a fresh checkout, and the Go programs that could be. */
export async function filesBuiltAs(root: string, names: string[]): Promise<{ name: string; path: string }[]> {
  const built = (await listFiles(root, '--others')).map((path) => ({ name: basename(path), path }));
  const mains = (await listFiles(root, ':(glob)**/main.go')).map((path) => ({ name: basename(dirname(path)), path }));
  return [...built, ...mains]
    .filter(({ name }) => names.includes(name))
    .map(({ name, path }) => ({ name, path: join(root, path) }));
}
