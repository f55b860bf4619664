import { AsyncLocalStorage } from 'node:async_hooks';
import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { basename, delimiter, join, relative, resolve } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { RunError } from '../../errors.js';
import type { Environment } from '../../process/child.js';
import type { Scope } from '../scope.js';
import { redirected } from './environment.js';
import type { History } from './history.js';
import { isInterpreter, programsOf, runsOldImage, type Program, type Started } from './programs.js';
import { attribute, importRootOf, type Attribution, type Evidence, type Stray } from './proof.js';
import { watchReads } from './reads.js';
import { realPath, type Tree } from './tree.js';
import { findTwin } from './twins.js';
import { hasReadOwnCode } from './unseen.js';

/** Why a run does not count. */
export interface Objection {
  /** Completes "The service of NAME". */
  what: string;
  strays: Stray[];
}

/** The probes list a file within about a second. */
const LISTING_MS = 1500;

const current = new AsyncLocalStorage<Side>();

/** Under `--against`, the side whose turn it is. */
export const currentSide = (): Side | undefined => current.getStore();

/** One tree's service: what it is started with, and whether it then runs that tree's code. */
export class Side {
  #objection: Objection | undefined;
  /** Once shown, it stays so: a later start may find in a cache what the first one read. */
  #isProven = false;
  readonly #importRoots = new Set<string>();

  constructor(
    readonly tree: Tree,
    private readonly pair: { ref: Tree; working: Tree; history: History; changed: string[] },
  ) {}

  get #isRef(): boolean {
    return this.tree === this.pair.ref;
  }

  get #other(): Tree {
    return this.#isRef ? this.pair.working : this.pair.ref;
  }

  /** Both sides have one command, so what is shown of the ref, whose reads can be watched, holds for the working tree. */
  get isProven(): boolean {
    return this.#isProven;
  }

  /** Does `work` as this side, and says what speaks against the services that it started. */
  async attempt<Value>(work: () => Promise<Value>): Promise<{ value: Value; objection: Objection | undefined }> {
    this.#objection = undefined;
    await this.pair.history.begin(this.tree, { isBuild: false });
    const value = await current.run(this, work);
    return { value, objection: this.#objection };
  }

  /** `given`, and the variables that lead this side's commands to its own tree. */
  environment(given: Environment = {}): Environment {
    const { ref, working } = this.pair;
    const env = { ...given, ...(this.#isRef && redirected({ ...process.env, ...given }, working.root, ref.root)) };
    const paths = [...this.#importRoots, env.PYTHONPATH ?? process.env.PYTHONPATH].filter(Boolean);
    return this.#importRoots.size > 0 ? { ...env, PYTHONPATH: paths.join(delimiter) } : env;
  }

  /** Where one of the `services` runs: in this side's tree, unless it names a source that only the working tree has, such as a new mock. */
  placeFor(command: string, given: Environment): { cwd: string; env: Environment } {
    const { working } = this.pair;
    const isNew = (word: string) =>
      !existsSync(resolve(this.tree.folder, word)) &&
      working.sources.get(basename(word))?.includes(relative(working.root, realPath(resolve(working.folder, word))));
    return command.split(/[\s"'=;&|]+/).some(isNew)
      ? { cwd: working.folder, env: given }
      : { cwd: this.tree.folder, env: this.environment(given) };
  }

  /** Puts this tree's version of stray Python modules first on the import path. Returns whether that changes anything. */
  importOwn(strays: Stray[]): boolean {
    const before = this.#importRoots.size;
    for (const root of strays.flatMap(({ path }) => (path && importRootOf(this.tree, path)) || []))
      this.#importRoots.add(root);
    return this.#importRoots.size > before;
  }

  /** Follows one life of the service. Call it before the start, and the `confirm` that it returns once the service is ready. */
  watch({ scratchFolder, onStop }: Scope, isProbed: boolean) {
    const loadedFile = join(scratchFolder, 'loaded.txt');
    const programs: Program[] = [];
    const listRead = this.#isRef ? watchReads(this.tree) : () => [];
    let wasReady = false;
    let read: string[] = [];

    const look = async (): Promise<Attribution> => {
      const text = await readFile(loadedFile, 'utf8').catch(() => '');
      const evidence: Evidence = { loaded: text.split(/\r?\n/).slice(0, -1), programs };
      const found = attribute(evidence, this.tree, this.#other, this.pair.history);
      const paths = programs.flatMap(({ files }) => files).map((file) => relative(this.tree.root, file));
      const scripts = paths.filter((path) => this.tree.sources.get(basename(path))?.includes(path));
      this.#isProven ||=
        found.isSeenFromWithin || found.ranOwnBuild || hasReadOwnCode({ scripts, read, changed: this.pair.changed });
      return found;
    };

    // Stops run in reverse order, so this follows the service's end and sees what it loaded late.
    onStop(async () => {
      if (this.#objection) return;
      const found = await look();
      this.#objection =
        this.#wrongCode(found, wasReady) ??
        (await this.#passedOver(found)) ??
        (wasReady ? this.#noProof(found, programs, read.length > 0) : undefined);
    });

    const confirm = async (service: Started): Promise<void> => {
      const lookAtPrograms = async () => void programs.push(...(await programsOf(service)));
      // Before `look`, which reads sources too.
      read = listRead();
      await lookAtPrograms();
      let found = await look();
      const mayBeListed = isProbed && programs.some(isInterpreter);
      const deadline = Date.now() + (mayBeListed ? LISTING_MS : 0);
      while (!found.isSeenFromWithin && found.strays.length === 0 && Date.now() < deadline) {
        found = await setTimeout(250).then(look);
      }
      this.#objection ??= this.#wrongCode(found, true) ?? (await this.#passedOver(found));
      if (this.#objection) throw new RunError(`The service ${this.#objection.what}.`);
      wasReady = true;
      onStop(async () => {
        read = listRead();
        await lookAtPrograms();
      });
    };
    return { env: { LOADLAB_LOADED_FILE: loadedFile }, confirm };
  }

  #wrongCode(found: Attribution, wasReady: boolean): Objection | undefined {
    const strays = [...found.strays, ...(found.ranOwnCode ? [] : found.oldCopies)];
    const [first] = strays;
    if (first) return { what: `loaded ${first.file}, ${first.what}`, strays };
    const mayUseOtherBuild = found.usesOtherBuild || (wasReady && !found.isSeenFromWithin);
    if (mayUseOtherBuild && this.pair.history.lastBuilt === this.#other) {
      return { what: `may run what was built for ${this.#other.name}`, strays };
    }
    return undefined;
  }

  /** Both sides have one command, so what it leaves out of the ref's fresh tree, it leaves out of the working tree too. */
  async #passedOver({ oldBinaries }: Attribution): Promise<Objection | undefined> {
    const found = this.#isRef ? await findTwin(this.tree, oldBinaries) : undefined;
    return found && { what: `ran ${found.file}, and not its own ${relative(this.tree.root, found.twin)}`, strays: [] };
  }

  /** Asked of the ref alone, whose reads can be watched. */
  #noProof(found: Attribution, programs: Program[], hasRead: boolean): Objection | undefined {
    if (!this.#isRef || found.ranOwnCode) return undefined;
    if (this.pair.history.lastBuilt === this.tree && found.mayUseOwnBuild) return undefined;
    if (runsOldImage(programs)) return { what: 'ran a container whose image no `build` has made', strays: [] };
    if (hasRead) return undefined;
    const last = programs.at(-1)?.executable;
    return { what: `${last ? `ran ${last}, and ` : ''}was not seen to use any file of its own tree`, strays: [] };
  }
}
