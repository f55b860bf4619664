import type { CallRecording } from '../../model/calls.js';
import type { Recording } from '../../model/recording.js';
import type { Load } from '../../model/run-facts.js';
import type { Run } from '../../model/run.js';
import type { Measured } from '../measure/samples/measure.js';

/** What a rule may draw on. `run.warnings` holds what the files' readers and the runner said. */
export interface RunEvidence {
  run: Run;
  recording: Recording;
  measured: Measured;
  model: Load['model'];
  calls: CallRecording | null;
}
