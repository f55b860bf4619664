import { mkdtemp, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { RunError } from '../../errors.js';
import type { Child } from '../../process/child.js';

export const LOOPBACK = '127.0.0.1';

/** A server that a run needs beside its target. */
export interface Service {
  child: Child;
  version: string;
  /** Ends the server and removes its data. */
  stop(): Promise<void>;
}

/** Has `start` start a server in a new folder under `parent`, which lasts as long as the server does. */
export async function startInTempFolder(
  parent: string,
  name: string,
  start: (folder: string) => Promise<Child>,
): Promise<Omit<Service, 'version'>> {
  let folder: string | undefined;
  const removeFolder = async (): Promise<void> => {
    if (folder) await rm(folder, { recursive: true, force: true, maxRetries: 3 });
  };
  try {
    folder = await mkdtemp(join(parent, `loadlab-${name}-`));
    const child = await start(folder);
    return { child, stop: () => child.stop().then(removeFolder) };
  } catch (error) {
    await removeFolder();
    if (!(error instanceof Error && 'syscall' in error)) throw error;
    throw new RunError(
      `The files of ${name} cannot be written (${error.message}). Set TMPDIR to a writable folder with free space.`,
    );
  }
}
