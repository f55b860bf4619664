import { existsSync } from 'node:fs';
import { InputError } from '../errors.js';
import { callRecordingSchema, failedRecording, type CallRecording } from '../model/calls.js';
import { readStored, writeJson } from './json.js';
import { runFiles } from './layout.js';

export const writeCalls = (serverFolder: string, recording: CallRecording): Promise<void> =>
  writeJson(runFiles(serverFolder).calls, recording);

/** A damaged file is one more problem, since the run's other figures still stand. */
export async function readCalls(serverFolder: string): Promise<CallRecording | undefined> {
  const file = runFiles(serverFolder).calls;
  if (!existsSync(file)) return undefined;
  return readStored(file, callRecordingSchema, 'a record of calls').catch((error: unknown) => {
    if (!(error instanceof InputError)) throw error;
    return failedRecording(error.message.replaceAll(serverFolder, '.'));
  });
}
