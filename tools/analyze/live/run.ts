import type { Recording } from '../../model/recording.js';
import type { RunFacts } from '../../model/run-facts.js';
import type { Run } from '../../model/run.js';
import type { ServerRecording } from '../../model/server.js';
import { analyzeRun } from '../run.js';

/** The course of a run so far. It has no diagnosis, which takes the whole run, and no label. */
export function provisionalRun(recording: Recording, server: ServerRecording | null, facts: RunFacts): Run {
  const nameless: Recording = {
    ...recording,
    labels: recording.labels.map((label) => ({ ...label, name: '' })),
    causes: recording.causes.map((cause) => cause && 'failed'),
    checks: [],
    warnings: [],
  };
  const run = analyzeRun({ recording: nameless, server, facts, repeat: facts.repeat });
  return { ...run, labels: [], diagnoses: [] };
}
