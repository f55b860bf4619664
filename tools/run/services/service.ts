import getPort from 'get-port';
import { RunError } from '../../errors.js';
import type { Child, Environment } from '../../process/child.js';
import { temporaryFolder } from '../../process/temporary.js';

export const LOOPBACK = '127.0.0.1';
export const freePort = (): Promise<number> => getPort({ host: LOOPBACK });
export const loopbackUrl = (port: number): string => `http://${LOOPBACK}:${port}`;

/** A server that a run needs beside its target. */
export interface Service {
  child: Child;
  version: string;
  /** Ends the server and removes its data. */
  stop(): Promise<void>;
}

/** What has been started beside the user's service. */
export interface Dependencies {
  /** Their addresses, for the service and the hooks. */
  env: Environment;
  children: Child[];
  versions: Record<string, string>;
}

/** Has `start` start a server in a new folder under `parent`, which lasts as long as the server does. */
export async function startInTempFolder<Server extends Child>(
  parent: string,
  name: string,
  start: (folder: string) => Promise<Server>,
): Promise<Pick<Service, 'stop'> & { child: Server }> {
  let temporary;
  try {
    const { folder, remove } = (temporary = await temporaryFolder(`loadlab-${name}-`, parent));
    const child = await start(folder);
    return { child, stop: () => child.stop().finally(remove) };
  } catch (error) {
    await temporary?.remove();
    if (!(error instanceof Error && 'syscall' in error)) throw error;
    throw new RunError(
      `The files of ${name} cannot be written (${error.message}). Set TMPDIR to a writable folder with free space.`,
    );
  }
}
