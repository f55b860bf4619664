import { existsSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { posix, relative, sep } from 'node:path';
import { writeJson } from '../store/json.js';
import { runFiles } from '../store/layout.js';
import { CUT_SHORT, type RunRecord } from '../store/records.js';
import { masker } from '../text/masks.js';
import { engines } from './engines/list.js';
import { describeMachine } from './machine.js';
import type { Outcome } from './send.js';
import type { Session, Step } from './step.js';

export interface FinishedRun extends Pick<Outcome, 'output' | 'endsBatch' | 'isLockedOut'> {
  folder: string;
  record: RunRecord;
}

export function runOf(session: Session, { load, folder }: Step, sent: Partial<Outcome>): FinishedRun {
  const { name, engine, settings, secrets } = session.plan;
  const { output = '', endsBatch = false, isLockedOut = false, problem, warnings = [], ...outcome } = sent;
  const mask = masker(secrets);
  const { journeys } = load.facts;
  const serverFile = runFiles(session.folder).server;
  const server = {
    file: relative(folder, serverFile).replaceAll(sep, posix.sep),
    clockOffsetMs: (settings.clockOffset ?? 0) * 1000,
    timeZone: settings.timeZone ?? null,
  };
  const record: RunRecord = {
    variant: name,
    repeat: session.repeat,
    ...(session.paired && { paired: session.paired }),
    engine: engine.name,
    status: !outcome.resultFile ? 'failed' : problem ? 'partial' : 'complete',
    problem: problem ? mask(problem) : null,
    skipped: false,
    load: {
      ...load.facts,
      ...(journeys && {
        journeys: { ...journeys, firstSteps: journeys.firstSteps.map(mask), steps: journeys.steps?.map(mask) },
      }),
    },
    interrupted: null,
    warnings: warnings.map((warning) => ({ ...warning, message: mask(warning.message) })),
    resultFile: null,
    server: existsSync(serverFile) ? server : null,
    sharesMachine: false,
    machine: describeMachine(),
    versions: {},
    cpu: [],
    ...outcome,
  };
  return { folder, record, output: mask(output), endsBatch, isLockedOut };
}

export async function keep({ folder, record }: FinishedRun): Promise<void> {
  await mkdir(folder, { recursive: true });
  await writeJson(runFiles(folder).record, record);
}

/** Records a load before it is sent. If loadlab never gets to say how it ended, this stands. */
export function keepAsUnfinished(session: Session, step: Step, known: Partial<Outcome> = {}): Promise<void> {
  const resultFile = engines[session.plan.engine.name].resultFileName;
  const run = runOf(session, step, { ...known, problem: CUT_SHORT, resultFile });
  return keep({ ...run, record: { ...run.record, unfinished: true } });
}
