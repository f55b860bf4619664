// The ref's tree is loadlab's own, so the access times of its files can show whether any program at all has read them.
import { lstatSync, lutimesSync, type Stats } from 'node:fs';
import { join, relative } from 'node:path';
import type { Tree } from './tree.js';

/** Launchers read these, whichever code they go on to start. */
const FOR_LAUNCHERS =
  /^(\..*|package(-lock)?\.json|pyproject\.toml|.*\.(lock|sh)|Makefile|(docker-)?compose.*\.ya?ml)$/;

/** A build may have removed a file, or given it to another user. Such a file shows nothing. */
function holdsFor(file: string, check: (stats: Stats) => boolean): boolean {
  try {
    const stats = lstatSync(file);
    return stats.isFile() && check(stats);
  } catch {
    return false;
  }
}

/** Makes the tree's sources look unread. Returns the function that lists those that have been read since. */
export function watchReads({ root, sources }: Tree): () => string[] {
  const watched = [...sources]
    .flatMap(([name, paths]) => (FOR_LAUNCHERS.test(name) ? [] : paths.map((path) => join(root, path))))
    .filter((file) =>
      holdsFor(file, ({ atimeMs, mtimeMs }) => {
        // Most systems note a read only if the last one is older than the file's last change.
        if (atimeMs > 0) lutimesSync(file, 0, mtimeMs / 1000);
        return true;
      }),
    );
  return () =>
    watched.filter((file) => holdsFor(file, ({ atimeMs }) => atimeMs > 0)).map((file) => relative(root, file));
}
