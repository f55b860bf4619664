import { setTimeout } from 'node:timers/promises';
import { RunError } from '../errors.js';
import type { Child } from './child.js';
import { unlessInterrupted } from './interruption.js';

export interface Readiness {
  /** Resolves once the server is ready; otherwise rejects with the reason. */
  check(): Promise<void>;
  timeoutSeconds: number;
}

/** Waits for a server that was just started. If it never gets ready, stops it and says why. */
export async function waitUntilReady(child: Child, { check, timeoutSeconds }: Readiness): Promise<void> {
  const deadline = Date.now() + timeoutSeconds * 1000;
  try {
    for (;;) {
      const failure = await unlessInterrupted(check().catch((error: Error) => error));
      if (child.hasEnded()) {
        const { description } = await child.ended;
        throw new RunError(`${child.name} ${description} before it was ready.${child.lastOutput()}`);
      }
      if (!failure) return;
      if (Date.now() > deadline) {
        throw new RunError(
          `${child.name} was not ready after ${timeoutSeconds} s: ${failure.message}${child.lastOutput()}`,
        );
      }
      await setTimeout(100);
    }
  } catch (error) {
    await child.stop();
    throw error;
  }
}

/** A readiness check: the URL answers below 400. A redirect counts, and is not followed to a host nobody named. */
export async function answers(url: string): Promise<void> {
  const response = await fetch(url, { redirect: 'manual', signal: AbortSignal.timeout(5000) }).catch(
    (error: Error & { cause?: { code?: string } }) => {
      throw new Error(`${url} did not answer (${error.cause?.code ?? error.message}).`);
    },
  );
  await response.body?.cancel();
  if (response.status >= 400) throw new Error(`${url} answered ${response.status}.`);
}
