// Compiled code cannot be compared with its source. But where a tree builds a file of the same name, that one was meant.
import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { filesBuiltAs } from '../git/repository.js';
import { isCodeOf, type Tree } from './tree.js';

function isSame(one: string, other: string): boolean {
  try {
    return readFileSync(one).equals(readFileSync(other));
  } catch {
    return false;
  }
}

/** The first of these files that stands in for something that the tree builds itself. */
export async function findTwin(tree: Tree, files: string[]): Promise<{ file: string; twin: string } | undefined> {
  if (files.length === 0) return undefined;
  const built = await filesBuiltAs(tree.root, [...new Set(files.map((file) => basename(file)))]);
  for (const { name, path } of built.filter(({ path }) => isCodeOf(tree, path))) {
    const file = files.find((each) => basename(each) === name && !isSame(each, path));
    if (file) return { file, twin: path };
  }
  return undefined;
}
