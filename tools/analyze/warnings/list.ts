import type { Run, Warning } from '../../model/run.js';
import { type Effect, sourceWarnings, type WarningKind, type WarningRule } from '../../model/warnings.js';
import { type BatchEvidence, batchWarnings } from './batch.js';
import type { RunEvidence } from './evidence.js';
import { runWarnings } from './run.js';
import { isEvenVolleys } from './silence.js';

/** Every warning that there is, by its code. */
const warningKinds = new Map<string, WarningKind>(
  Object.entries({
    ...batchWarnings,
    ...runWarnings,
    ...sourceWarnings,
    // The reader sees only the pauses; it takes the timeline to tell that they belong to the load.
    'appended-runs': {
      ...sourceWarnings['appended-runs'],
      effect: (run: Run) => (isEvenVolleys(run) ? 'caution' : 'no-pass'),
    },
  }),
);

/** A stored report may hold a code from another release. */
const unknownKind: WarningKind = { effect: 'caution', gist: 'the input came with warnings' };

const mayBeGrave = ({ effect }: WarningKind) => Number(effect !== 'caution');
export const gravestFirst = [...warningKinds.values(), unknownKind].sort((a, b) => mayBeGrave(b) - mayBeGrave(a));

function raise<Evidence>(rules: Record<string, WarningRule<Evidence>>, evidence: Evidence): Warning[] {
  return Object.entries(rules).flatMap(([code, rule]) =>
    [...new Set([rule.find(evidence)].flat())].flatMap((message) => (message ? { code, message } : [])),
  );
}

export const runWarningsOf = (evidence: RunEvidence) => [...raise(runWarnings, evidence), ...evidence.run.warnings];
export const batchWarningsOf = (evidence: BatchEvidence) => raise(batchWarnings, evidence);

export const kindOf = ({ code }: Warning) => warningKinds.get(code) ?? unknownKind;

/** The kinds of warning that have this effect on any of the runs, the gravest first. */
export function warningsWith(effect: Effect, runs: readonly Run[]): WarningKind[] {
  const applies = (kind: WarningKind, run: Run) =>
    run.warnings.some((warning) => kindOf(warning) === kind) &&
    (typeof kind.effect === 'string' ? kind.effect : kind.effect(run)) === effect;
  return gravestFirst.filter((kind) => runs.some((run) => applies(kind, run)));
}
