// Where no probe lists what a service loads, the sources that it has read in its own tree are the only proof. A build
// proves nothing by itself, since it need not install what the command starts; nor does a launcher, which may load anything.
import { dirname, extname } from 'node:path';

const CODE =
  /\.([cm]?[jt]sx?|py|rb|ru|php|p[lm]|lua|go|rs|java|kt|scala|groovy|clj|[cf]s|exs?|erl|c|cc|cpp|swift|dart)$/;
const TEST = /(^|[\\/])(tests?|spec|__tests__|test_[^\\/]*)([\\/]|$)|[._](test|spec)\.\w+$/;

/** Paths are relative to the top of the tree. */
export interface Reading {
  /** The scripts that its interpreters were given. */
  scripts: string[];
  read: string[];
  /** The sources that the other tree has changed or removed. */
  changed: string[];
}

/**
 * Whether a service has read the code in which the trees differ, or code beside it, as one that loads lazily does.
 * Changes to tests, and in a language of which it read nothing, are not its code.
 */
export function hasReadOwnCode({ scripts, read, changed }: Reading): boolean {
  const modules = read.filter((path) => CODE.test(path) && !scripts.includes(path));
  const ran = [...scripts, ...modules];
  const languages = new Set(ran.filter((path) => CODE.test(path)).map((path) => extname(path)));
  const isOfLanguage = (path: string) => languages.size === 0 || languages.has(extname(path));
  const differing = changed.filter((path) => CODE.test(path) && !TEST.test(path) && isOfLanguage(path));
  if (differing.length === 0) return ran.length > 0;
  const folders = new Set(modules.map((path) => dirname(path)));
  return differing.some((path) => scripts.includes(path) || folders.has(dirname(path)));
}
