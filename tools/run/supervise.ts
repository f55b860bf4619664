import { stat } from 'node:fs/promises';
import { dirname } from 'node:path';
import type { RunRecord } from '../store/records.js';
import { startChild, type Child } from '../process/child.js';
import { interruption } from '../caller.js';
import { describeSeconds } from '../text/durations.js';
import type { EngineProcess } from './engines/engine.js';
import { DISK_FULL, isDiskFull, watchCpu } from './machine.js';

interface Supervision {
  logFile: string;
  /** Where the engine writes. */
  scratchFolder: string;
  /** The load is pointless once one of these has ended. */
  servers: Child[];
  /** Those of them that the service depends on. */
  dependencies?: Child[] | undefined;
  /** Null when nothing says how long the load can take. */
  limitSeconds: number | null;
  /** Ends the load as that limit does. */
  isDone?: (() => boolean) | undefined;
  /** Gives the reason, if the load is to stop. */
  onTick(): Promise<string | null>;
}

export interface Supervised extends Pick<RunRecord, 'problem' | 'interrupted' | 'warnings' | 'cpu'> {
  reachedLimit: boolean;
  /** The last output of the program that `problem` blames, or else of the engine. It is kept out of reports. */
  output: string;
}

export const INTERRUPTED = 'The run was interrupted, and requests still in flight are missing.';
const SILENT_LIMIT_SECONDS = 600;

/** Runs an engine until it ends, or until going on would mislead: it says why in `problem`. */
export async function supervise(prepared: EngineProcess, supervision: Supervision): Promise<Supervised> {
  const { logFile, scratchFolder, servers, limitSeconds, isDone, onTick } = supervision;
  const child = startChild({ ...prepared.launch, logFile });
  const { loadIsMadeBy } = prepared;
  const stopWatchingCpu =
    child.pid && loadIsMadeBy !== 'other-machines'
      ? watchCpu(
          child.pid,
          loadIsMadeBy === 'descendants',
          supervision.dependencies?.flatMap(({ pid }) => pid ?? []),
        )
      : async () => [];
  const startMs = Date.now();
  const since = (timeMs: number): number => (Date.now() - timeMs) / 1000;
  let blamed = child;
  let reachedLimit = false;

  async function trouble(): Promise<string | null> {
    if (interruption().aborted) return INTERRUPTED;
    if (await isDiskFull(dirname(logFile))) return DISK_FULL;
    if (await isDiskFull(scratchFolder)) return 'The temporary folder is full. Set TMPDIR to one with more room.';
    const dead = servers.find((server) => server.hasEnded());
    if (dead) {
      blamed = dead;
      return `${dead.name} ${(await dead.ended).description} under load, after ${describeSeconds(since(startMs))}.`;
    }
    if (child.hasEnded()) return null;
    const lastWriteMs = (await stat(logFile).catch(() => null))?.mtimeMs ?? startMs;
    reachedLimit = limitSeconds === null ? since(lastWriteMs) > SILENT_LIMIT_SECONDS : since(startMs) > limitSeconds;
    reachedLimit ||= isDone?.() ?? false;
    if (!reachedLimit) return null;
    return `${child.name} had not finished after ${describeSeconds(since(startMs))}, and was stopped. If the load needs longer, set \`timeLimit\`.`;
  }

  let problem: string | null = null;
  let objection: string | null = null;
  let cpu: RunRecord['cpu'];
  try {
    for (let hasEnded = false; !hasEnded && !problem;) {
      hasEnded = (await child.endsWithin(250)) !== undefined;
      objection = await onTick();
      problem = (await trouble()) ?? (child.hasEnded() ? null : objection);
    }
  } finally {
    await child.stop();
    cpu = await stopWatchingCpu();
  }

  const { exitCode, description } = await child.ended;
  const account = await prepared.account(exitCode);
  problem ??= account.finished ? account.problem : `${child.name} ${description} before the load was over.`;
  const output = problem && [account.problem, objection].includes(problem) ? '' : blamed.lastOutput();
  return { problem, reachedLimit, cpu, interrupted: account.interrupted, warnings: account.warnings, output };
}
