import { findingKinds } from '../../../model/finding-kinds.js';
import type { Finding } from '../../../model/findings.js';
import type { Variant } from '../../../model/report.js';
import type { Match } from '../references.js';
import { findingsAlongTime } from './along-time.js';
import { grownFunctions } from './functions.js';
import { labelFindings } from './labels.js';

export interface FindingEvidence {
  /** Those that were not skipped. */
  variants: readonly Variant[];
  matches: readonly Match[];
}

/** Each gives its findings of one kind with the largest first, and may build on those found before. */
const finders: ((evidence: FindingEvidence, found: readonly Finding[]) => Finding[])[] = [
  labelFindings,
  grownFunctions,
  findingsAlongTime,
];

export function findingsOf(evidence: FindingEvidence): Finding[] {
  const rank = ({ kind }: Finding) => findingKinds.indexOf(kind);
  return finders
    .reduce<Finding[]>((found, find) => [...found, ...find(evidence, found)], [])
    .sort((a, b) => rank(a) - rank(b));
}
