import { AsyncLocalStorage } from 'node:async_hooks';
import { Masker } from '../text/masks.js';

/** What is masked in the output of programs, before any of it is written or quoted. */
export class Secrets extends Masker {
  /** One for each engine that is capturing secrets. It adds those that have been captured so far. */
  readonly captures = new Set<() => void>();

  catchUp(): void {
    for (const capture of this.captures) capture();
  }
}

const current = new AsyncLocalStorage<Secrets>();

/** Holds for every program that `work` starts. */
export const withSecrets = <Value>(secrets: Secrets, work: () => Value): Value => current.run(secrets, work);

export const knownSecrets = (): Secrets => current.getStore() ?? new Secrets();
