import { ExplainedError, exitCodes } from '../errors.js';

export class Interrupted extends ExplainedError {
  readonly exitCode = exitCodes.interrupted;

  constructor() {
    super('Interrupted.');
  }
}

const controller = new AbortController();

/** Aborts, with `Interrupted` as its reason, when the user asks loadlab to stop. */
export const interruption: AbortSignal = controller.signal;

/** From now on the first signal asks for an orderly stop. A second ends loadlab at once, and the watchdog cleans up. */
export function stopInOrderOnSignals(): void {
  let firstSignalMs = 0;
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
    process.on(signal, () => {
      firstSignalMs ||= Date.now();
      // npm and shells pass on a signal that the terminal has sent too, so one Ctrl-C can arrive twice.
      if (Date.now() - firstSignalMs > 500) process.exit(exitCodes.interrupted);
      controller.abort(new Interrupted());
    });
  }
}

/** Settles as `work` does, or rejects with `Interrupted` first. */
export async function unlessInterrupted<Value>(work: Promise<Value>): Promise<Value> {
  let onAbort = (): void => {};
  const interrupted = new Promise<never>((_, reject) => {
    onAbort = () => reject(interruption.reason);
    if (interruption.aborted) onAbort();
    interruption.addEventListener('abort', onAbort);
  });
  try {
    return await Promise.race([interrupted, work]);
  } finally {
    interruption.removeEventListener('abort', onAbort);
  }
}
