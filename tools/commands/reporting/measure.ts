import { basename } from 'node:path';
import { analyzeRun } from '../../analyze/run.js';
import { clearProgress, showProgress } from '../../caller.js';
import { filterRun } from '../../analyze/measure/filter/filter.js';
import type { Choice, RunChoice } from '../../model/choice.js';
import type { Recording } from '../../model/recording.js';
import type { RunFacts } from '../../model/run-facts.js';
import type { Run } from '../../model/run.js';
import { readResults } from '../../read/results.js';
import { redactName, withoutTag } from '../../text/masked-names.js';
import { gatherEvidence } from './evidence.js';
import type { Measurement, TimeOptions } from './measurement.js';

const QUIET_MS = 1000;

/** Reads a result file, with progress once that has taken a while. */
export async function readWithProgress(
  path: string,
  { timeZone, dateFormat }: TimeOptions,
  choice: RunChoice,
): Promise<Recording> {
  const startMs = Date.now();
  try {
    return await readResults(path, {
      timeZone,
      dateFormat,
      choice,
      onProgress(bytesRead, bytesTotal) {
        if (Date.now() - startMs < QUIET_MS) return;
        const amount = bytesTotal
          ? `${Math.floor((100 * bytesRead) / bytesTotal)}%`
          : `${Math.round(bytesRead / 1e6)} MB`;
        showProgress(`Reading ${basename(path)}: ${amount}`);
      },
    });
  } finally {
    clearProgress();
  }
}

/** A run without what the user left out. If that is everything, it has failed, and `problem` says why. */
export function withChoice(
  recording: Recording | null,
  facts: RunFacts | null,
  choice: Choice,
): Pick<Measurement, 'recording' | 'facts' | 'chosen'> & { problem?: string } {
  if (!recording || Object.keys(choice).every((key) => key === 'encoding')) return { recording, facts };
  const filtered = filterRun(recording, facts, choice);
  if (!('problem' in filtered)) return filtered;
  const { chosen, problem } = filtered;
  return {
    recording: null,
    facts: facts && { ...facts, status: 'failed', problem: facts.problem ?? problem },
    chosen,
    problem,
  };
}

/** The figures of one run, with whatever else was recorded of it. */
export async function measureRun(measurement: Measurement): Promise<Run> {
  const { recording, facts, repeat, budgets, chosen } = measurement;
  const evidence = await gatherEvidence(measurement);
  // A budget may name a label as it is shown: masked, and with a tag.
  const lookOf = (name: string) => withoutTag(redactName(name));
  const recovering = budgets.flatMap(({ metric, label }) => (metric === 'recovery' && label ? lookOf(label) : []));
  const isFollowed = (label: string) => recovering.length > 0 && recovering.includes(lookOf(label));
  return analyzeRun({ ...evidence, recording, facts, repeat, chosen, isFollowed });
}
