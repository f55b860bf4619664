import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, sep } from 'node:path';

/** One of the two trees that `--against` compares. */
export interface Tree {
  /** The name of its variant. */
  name: string;
  /** The real path of its top folder. */
  root: string;
  /** Where the scenario's commands run. */
  folder: string;
  /** The files that git does not ignore, relative to `root`, by their base name. */
  sources: Map<string, string[]>;
}

export function isWithin(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way.split(sep)[0] !== '..' && !isAbsolute(way);
}

/** Resolves the links in as much of an absolute path as exists. */
export function realPath(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return dirname(path) === path ? path : join(realPath(dirname(path)), basename(path));
  }
}

/** The folders between `root` and a file in it, the outermost first. */
export function foldersDownTo(root: string, file: string): string[] {
  const parts = relative(root, file).split(sep).slice(0, -1);
  return parts.map((_, index) => join(root, ...parts.slice(0, index + 1)));
}

/** Where package managers keep what they fetch. CI jobs often have these inside the checkout, so as to cache them. */
const PACKAGE_FOLDER =
  /^(node_modules|(site|dist)-packages|vendor|\.(m2|gradle|ivy2|nuget|yarn|pnpm-store|npm|cache|cargo|rustup|go|bundle))$/;
/** What marks a folder as a Python environment, or as the installation of a runtime. */
const INSTALLATION_MARKS = [
  'pyvenv.cfg',
  'conda-meta',
  'lib/jvm.cfg',
  'host/fxr',
  'bin/python3',
  'bin/node',
  'node.exe',
];

/** Whether a file is a tree's source or was built from it, unlike a package or a runtime that is installed there. */
export function isCodeOf({ root, sources }: Tree, file: string): boolean {
  if (!isWithin(root, file)) return false;
  if (sources.get(basename(file))?.includes(relative(root, file))) return true;
  return !foldersDownTo(root, file).some(
    (folder) =>
      PACKAGE_FOLDER.test(basename(folder)) || INSTALLATION_MARKS.some((mark) => existsSync(join(folder, mark))),
  );
}
