// loadlab is often started by npx, or in a venv or a CI job, whose variables lead into the working tree.
import { existsSync } from 'node:fs';
import { delimiter, isAbsolute, join, relative } from 'node:path';
import type { Environment } from '../../process/child.js';
import { isWithin, realPath } from './tree.js';

/** These say where the user and loadlab keep things, and not where code is. */
const NOT_CODE = /^(HOME|USERPROFILE|TMPDIR|TEMP|TMP|LOADLAB_.*|GIT_.*)$/;
/** Cargo goes by the age of files, so in a shared folder it takes one tree's program for the other's and builds nothing. */
const CARGO_OUTPUT = ['CARGO_TARGET_DIR', 'CARGO_BUILD_TARGET_DIR'];

/** The variables of `env` that must change so that what led into the working tree leads into the ref's tree. */
export function redirected(env: Environment, workingRoot: string, refRoot: string): Environment {
  const moves = [{ from: workingRoot, to: refRoot }];
  for (const from of CARGO_OUTPUT.flatMap((name) => env[name] ?? []).filter(isAbsolute)) {
    moves.push({ from: realPath(from), to: join(refRoot, '.loadlab-cargo') });
  }

  function twinOf(path: string): string | undefined {
    if (!isAbsolute(path)) return undefined;
    const real = realPath(path);
    const move = isWithin(refRoot, real) ? undefined : moves.find(({ from }) => isWithin(from, real));
    return move && join(move.to, relative(move.from, real));
  }

  // What the ref's tree lacks, such as a cache or a database that git ignores, stays shared.
  function existingTwinOf(path: string): string {
    const twin = twinOf(path);
    return twin && existsSync(twin.replace(/\*$/, '')) ? twin : path;
  }

  function valueOf(name: string, value: string): string {
    const entries = value.split(delimiter);
    // A build may be about to make the folder. The working tree's follows it, for the tools that only it has.
    if (/^PATH$/i.test(name)) return entries.flatMap((entry) => [twinOf(entry) ?? [], entry].flat()).join(delimiter);
    if (name === 'GOBIN' || CARGO_OUTPUT.includes(name)) return twinOf(value) ?? value;
    // Among options, as in NODE_OPTIONS, a path ends at a space or a quote.
    const inOptions = (entry: string) =>
      entry.replace(/(?<=")[^"]+(?=")|(?<=^|[\s=])[^\s="]+/g, (path) => existingTwinOf(path));
    return entries
      .map((entry) => (isAbsolute(entry) && existsSync(entry) ? existingTwinOf(entry) : inOptions(entry)))
      .join(delimiter);
  }

  return Object.fromEntries(
    Object.entries(env).flatMap(([name, value]) => {
      const changed = value === undefined || NOT_CODE.test(name) ? value : valueOf(name, value);
      return changed === value ? [] : [[name, changed]];
    }),
  );
}
