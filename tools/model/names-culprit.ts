import type { Finding } from './findings.js';
import type { Culprit } from './stacks.js';

/** Whether one of these findings names the call or the pool at this culprit's line, which then needs no second sentence. */
export const namesCulprit = (findings: readonly Finding[], variant: string, culprit: Culprit | undefined): boolean =>
  findings.some(
    ({ call, ...finding }) =>
      finding.variant === variant &&
      call !== undefined &&
      call.statement === culprit?.statement &&
      call.file === culprit.file &&
      call.line === culprit.line,
  );
