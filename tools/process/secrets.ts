import { AsyncLocalStorage } from 'node:async_hooks';
import { Masker, type Mask } from '../text/masks.js';

/** A server may give a new cookie with each reply, for hours. */
const MOST_CAPTURED_CHARACTERS = 100_000_000;

/** What is masked in the output of programs, before any of it is written or quoted. */
export class Secrets extends Masker {
  /** One for each engine that is capturing secrets. It adds those that have been captured so far. */
  readonly captures = new Set<() => void>();

  private readonly captured: string[] = [];
  private capturedCharacters = 0;

  /** Adds one that the server gave. Past the limit it keeps the newest, and the first, which are those of the logins. */
  capture(mask: Mask, mostCharacters = MOST_CAPTURED_CHARACTERS): void {
    if (this.has(mask.text)) return;
    this.add(mask);
    this.captured.push(mask.text);
    if ((this.capturedCharacters += mask.text.length) <= mostCharacters) return;
    const quarter = this.captured.length >> 2;
    for (const text of this.captured.splice(quarter, 2 * quarter)) {
      this.forget(text);
      this.capturedCharacters -= text.length;
    }
  }

  catchUp(): void {
    for (const capture of this.captures) capture();
  }
}

const current = new AsyncLocalStorage<Secrets>();

/** Holds for every program that `work` starts. */
export const withSecrets = <Value>(secrets: Secrets, work: () => Value): Value => current.run(secrets, work);

export const knownSecrets = (): Secrets => current.getStore() ?? new Secrets();
