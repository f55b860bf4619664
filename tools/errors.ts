export const exitCodes = { done: 0, gateFailed: 1, badInput: 2, incomplete: 3, interrupted: 130 } as const;

/** A failure that the user can act on. Its message gives the cause and the next step, and is shown without a stack. */
export abstract class ExplainedError extends Error {
  abstract readonly exitCode: number;
}

/** Bad usage, or a file that cannot be used. */
export class InputError extends ExplainedError {
  readonly exitCode = exitCodes.badInput;
}

/** A run could not be completed. */
export class RunError extends ExplainedError {
  readonly exitCode = exitCodes.incomplete;
}

/** This system cannot run a component, so the variants that need it are skipped. */
export class UnsupportedError extends RunError {}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
