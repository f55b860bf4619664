import { findingKinds } from '../../../model/finding-kinds.js';
import type { Finding } from '../../../model/findings.js';
import type { Variant } from '../../../model/report.js';
import type { Match } from '../budgets/judgement.js';
import { findingsAlongTime } from './along-time.js';
import { grownFunctions } from './functions.js';
import { labelFindings } from './labels.js';
import { leakFindings } from './leaks.js';
import { memoryFindings, workFindings } from './work.js';

export interface FindingEvidence {
  /** Those that were not skipped. */
  variants: readonly Variant[];
  matches: readonly Match[];
  isAgainstRef: boolean;
}

/** Each gives its findings of one kind with the largest first. */
const finders: ((evidence: FindingEvidence) => Finding[])[] = [
  labelFindings,
  workFindings,
  memoryFindings,
  leakFindings,
  grownFunctions,
  findingsAlongTime,
];

export function collectFindings(evidence: FindingEvidence): Finding[] {
  const rank = ({ kind }: Finding) => findingKinds.indexOf(kind);
  return finders.flatMap((find) => find(evidence)).sort((a, b) => rank(a) - rank(b));
}
