// Whose code a service has run.
import { existsSync } from 'node:fs';
import { basename, dirname, join, relative, sep } from 'node:path';
import { bundledPath } from '../../paths.js';
import { cacheFolder } from '../../setup/cache.js';
import { copyOf } from './copies.js';
import type { History } from './history.js';
import { isContainerClient, isInterpreter, type Program } from './programs.js';
import { foldersDownTo, isCodeOf, isWithin, realPath, type Tree } from './tree.js';

export interface Evidence {
  /** What the probes have listed. */
  loaded: string[];
  programs: Program[];
}

/** A file that a service must not have run. */
export interface Stray {
  file: string;
  /** Follows the file's name in a sentence. */
  what: string;
  /** The source that it stands for, relative to the top of a tree. */
  path?: string;
}

export interface Attribution {
  strays: Stray[];
  /** Copies of the sources that were installed before the batch. They are strays if nothing of the tree's own ran. */
  oldCopies: Stray[];
  /** Some of its code is in its own tree, or came from its own build. */
  ranOwnCode: boolean;
  /** That code was seen by a probe or is an executable. A mere script may go on to load anything. */
  isSeenFromWithin: boolean;
  /** Its own build made some of that code, or it is compiled and so holds more than a launcher. */
  ranOwnBuild: boolean;
  /** It uses a file that the other tree's build wrote. */
  usesOtherBuild: boolean;
  /** It uses a file that its own build wrote, or runs code that cannot be seen. */
  mayUseOwnBuild: boolean;
  /** The jars that were installed before the batch; such programs too, if it ran nothing of its own. */
  oldBinaries: string[];
}

export function attribute({ loaded, programs }: Evidence, own: Tree, other: Tree, history: History): Attribution {
  const helpers = [bundledPath('tools', 'runtimes'), cacheFolder()].map(realPath);
  const executables = new Set(programs.map(({ executable }) => executable));
  const files = new Set([...loaded, ...executables, ...programs.flatMap((program) => program.files)]);
  const [strays, oldCopies, otherPrograms]: [Stray[], Stray[], Stray[]] = [[], [], []];
  const owned = new Set<string>();
  const builders = new Set<Tree | undefined>();

  for (const file of files) {
    if (helpers.some((folder) => isWithin(folder, file))) continue;
    // The temporary folder, and with it the ref's tree, may lie in the working tree.
    const [home] = [own, other]
      .filter(({ root }) => isWithin(root, file))
      .sort((a, b) => b.root.length - a.root.length);
    if (home && isCodeOf(home, file)) {
      if (home === own) owned.add(file);
      else strays.push({ file, what: `which belongs to ${other.name}`, path: relative(other.root, file) });
      continue;
    }

    const turn = history.turnThatWrote(file);
    const builder = turn?.isBuild ? turn.tree : undefined;
    builders.add(builder);
    const found = copyOf(file, own, other);
    // A project may vendor a library that another of its packages also installs, and then loads both.
    const copy = found && !files.has(join(own.root, found.path)) ? found : undefined;
    if (copy?.version === 'other')
      strays.push({ file, what: `a copy of ${copy.path} as ${other.name} has it`, path: copy.path });
    else if (copy && turn?.tree === own) owned.add(file);
    else if (copy?.version === 'neither')
      strays.push({ file, what: `an outdated copy of ${copy.path}`, path: copy.path });
    else if (copy)
      oldCopies.push({ file, what: `a copy of ${copy.path} that its build did not install`, path: copy.path });
    else if (builder === own && (executables.has(file) || isArchive(file))) owned.add(file);
    else if (turn?.tree === other && executables.has(file) && !isInGoCache(file))
      otherPrograms.push({ file, what: `which was built for ${other.name}` });
  }

  // Beside a tree's own code, a program that the other's build fetched is a tool.
  if (owned.size === 0) strays.push(...otherPrograms);
  const isSeenFromWithin = [...loaded, ...executables].some((file) => owned.has(file));
  const isBuiltBy = (tree: Tree, file: string) => {
    const turn = history.turnThatWrote(file);
    return Boolean(turn?.isBuild) && turn?.tree === tree;
  };
  const isOld = (file: string) => !isWithin(own.root, file) && !history.turnThatWrote(file) && !isInGoCache(file);
  const compiled = programs
    .filter((program) => !isInterpreter(program) && !isContainerClient(program))
    .map(({ executable }) => executable);
  const oldBinaries = [
    ...[...files].filter((file) => file.endsWith('.jar') && isOld(file)),
    ...(owned.size === 0 && compiled.every(isOld) ? compiled : []),
  ];
  const isHidden = programs.some(isContainerClient) || (loaded.length === 0 && programs.some(isInterpreter));
  return {
    strays,
    oldCopies,
    oldBinaries,
    ranOwnCode: owned.size > 0,
    isSeenFromWithin,
    ranOwnBuild: [...owned].some((file) => isBuiltBy(own, file) || isArchive(file)),
    usesOtherBuild: builders.has(other),
    mayUseOwnBuild: builders.has(own) || isHidden,
  };
}

/** Compiled code, which cannot be compared with its source. */
const isArchive = (file: string): boolean => /\.(jar|war|dll)$/i.test(file);

/** Go's cache names a program by its content, so trees that share one have the same code. */
const isInGoCache = (file: string): boolean => file.includes(`${sep}go-build${sep}`);

/** The folder of a tree from which Python would import this source. */
export function importRootOf({ root }: Tree, path: string): string | undefined {
  const file = join(root, path);
  if (!path.endsWith('.py') || !existsSync(file)) return undefined;
  const folders = foldersDownTo(root, file);
  const outermostPackage = folders.find((folder) => existsSync(join(folder, '__init__.py')));
  return (
    folders.findLast((folder) => basename(folder) === 'src' && folder !== outermostPackage) ??
    dirname(outermostPackage ?? file)
  );
}
