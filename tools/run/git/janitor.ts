// A program of its own, started in the repository. Its input closes however loadlab ends, even by SIGKILL, and it then
// removes the worktree and the hooks folder that it was given.
import { spawnSync } from 'node:child_process';
import { rm } from 'node:fs/promises';
import { text } from 'node:stream/consumers';

const [path, hooks] = process.argv.slice(2) as [string, string];
await text(process.stdin);
// A server that is still being ended may write there for a moment longer.
await rm(path, { recursive: true, force: true, maxRetries: 10, retryDelay: 200 });
await rm(hooks, { recursive: true, force: true });
spawnSync('git', ['worktree', 'remove', '--force', '--force', path], { windowsHide: true });
