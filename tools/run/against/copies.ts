// An install copies a tree's files to another place, where only their names and content tell whose they are.
import { readFileSync } from 'node:fs';
import { basename, join, sep } from 'node:path';
import type { Tree } from './tree.js';

/**
 * Whose version a copy holds. It is `own` too where the trees agree on that file, and `absent` where only the other has it.
 * A file that was moved has two paths, and the first of these counts.
 */
const VERSIONS = ['own', 'other', 'neither', 'absent'] as const;

export interface Copy {
  /** The source file, relative to the top of a tree. */
  path: string;
  version: (typeof VERSIONS)[number];
}

function textOf(file: string): string | undefined {
  try {
    return readFileSync(file, 'latin1').replaceAll('\r\n', '\n');
  } catch {
    return undefined;
  }
}

/** As git takes a file for a renamed one: most of their lines are the same. */
function isAlike(one: string, other: string | undefined): boolean {
  const linesOf = (text: string) => new Set(text.split('\n').filter((line) => line.trim()));
  const [first, second] = [linesOf(one), linesOf(other ?? '')];
  return 2 * [...first].filter((line) => second.has(line)).length > Math.max(first.size, second.size);
}

/** Third-party packages have files such as `index.js` too, so within a package the whole name must fit. */
function couldBeInstalledAs(file: string, { root }: Tree, path: string): boolean {
  const installed = file.replaceAll(sep, '/');
  const source = `/${path.replaceAll(sep, '/')}`;
  const [, module] = /.*\/(?:site|dist)-packages(\/.*)/.exec(installed) ?? [];
  if (module) return source.endsWith(module);
  const [, name, inner] = /.*\/node_modules\/((?:@[^/]+\/)?[^/]+)(\/.*)/.exec(installed) ?? [];
  if (!inner) return true;
  if (!source.endsWith(inner)) return false;
  const manifest = textOf(join(root, source.slice(0, -inner.length), 'package.json')) ?? '';
  return /"name"\s*:\s*"(.*?)"/.exec(manifest)?.[1] === name;
}

/** The source that a file is a copy of, if any. */
export function copyOf(file: string, own: Tree, other: Tree): Copy | undefined {
  const paths = [own, other].flatMap((tree) =>
    (tree.sources.get(basename(file)) ?? []).filter((path) => couldBeInstalledAs(file, tree, path)),
  );
  const text = paths.length > 0 ? textOf(file) : undefined;
  // Two programs of one name have most of their bytes in common, whichever code they were built from.
  if (!text?.trim() || text.includes('\0')) return undefined;
  const copies = [...new Set(paths)].flatMap((path): Copy[] => {
    const [ours, theirs] = [textOf(join(own.root, path)), textOf(join(other.root, path))];
    if (!isAlike(text, ours) && !isAlike(text, theirs)) return [];
    if (ours === undefined) return [{ path, version: 'absent' }];
    if (text === ours || ours === theirs) return [{ path, version: 'own' }];
    return [{ path, version: text === theirs ? 'other' : 'neither' }];
  });
  return copies.sort((a, b) => VERSIONS.indexOf(a.version) - VERSIONS.indexOf(b.version))[0];
}
