import { statSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import type { Tree } from './tree.js';

/** A stretch of time in which one tree was built, or its service ran. */
export interface Turn {
  tree: Tree;
  isBuild: boolean;
  fromMs: number;
}

/** File systems stamp files by a clock that ticks less often than ours. */
const TICK_MS = 20;

/** The order of builds and runs, which tells which tree's work wrote a file. */
export class History {
  readonly #turns: Turn[] = [];

  async begin(tree: Tree, { isBuild }: { isBuild: boolean }): Promise<void> {
    this.#turns.push({ tree, isBuild, fromMs: Date.now() + 1 });
    await setTimeout(TICK_MS);
  }

  get lastBuilt(): Tree | undefined {
    return this.#turns.findLast(({ isBuild }) => isBuild)?.tree;
  }

  /** Installers keep a file's time of modification, but cannot set its time of change. */
  turnThatWrote(file: string): Turn | undefined {
    try {
      const { ctimeMs } = statSync(file);
      return this.#turns.findLast(({ fromMs }) => fromMs <= ctimeMs);
    } catch {
      return undefined;
    }
  }
}
