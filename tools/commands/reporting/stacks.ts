import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { InputError } from '../../errors.js';
import type { ServerRecording } from '../../model/server.js';
import type { StackRecording } from '../../model/stacks.js';
import type { Span } from '../../read/span.js';
import { readStacks } from '../../read/stacks.js';
import { runFiles } from '../../store/layout.js';
import type { Measurement } from './measurement.js';

const A_DAY_MS = 86_400_000;

/** A probe that was in order and wrote no stack found no thread at work. Any other has not looked. */
const hasLooked = (server: ServerRecording | null) =>
  server?.runtime !== undefined && !server.warnings.some(({ code }) => code === 'probe-problem');

/** The stacks of a run: those that were given, those among the server's figures, or those that the runner kept beside them. */
export async function stacksOf(
  { recording, serverFile, stacksFile, facts, times }: Measurement,
  server: ServerRecording | null,
  run: Span,
): Promise<StackRecording | null> {
  const stored = facts && serverFile ? runFiles(dirname(serverFile)) : undefined;
  const existing = (path: string | undefined) => (path && existsSync(path) ? path : undefined);
  const path = stacksFile ?? (server?.hasStacks ? serverFile : existing(stored?.stacks));
  // What a wrapper's probe saw says nothing of the service.
  if (!path || server?.warnings.some(({ code }) => code === 'probe-not-loaded')) return null;
  if (path === '-') throw new InputError('Stacks cannot come from standard input. Give --server their file.');

  const { windows, warnings } = await readStacks(path, run, times.clockOffsetMs);
  recording?.warnings.push(...warnings);
  if (windows.length === 0 && stacksFile) {
    const message = 'The stacks are from another time than the run. If the clocks differ, give --clock-offset.';
    recording?.warnings.push({ code: 'server-no-overlap', message });
    return null;
  }
  if (windows.length === 0 && !hasLooked(server)) return null;
  const revealing = existing(stored && runFiles(stored.extraRun).stacks);
  if (!revealing) return { windows };
  return {
    windows,
    revealed: (await readStacks(revealing, { startMs: run.endMs, endMs: run.endMs + A_DAY_MS })).windows,
  };
}
