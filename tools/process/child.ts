import { execa } from 'execa';
import { RunError } from '../errors.js';
import { unlessInterrupted } from '../caller.js';
import { guard } from './guard.js';
import { sendStop, signalProcess, signalTree, type StopMessage } from './kill.js';
import { followOutput } from './log.js';
import { outputFile } from './output-file.js';
import { treeOf } from './tree.js';

/** Added to loadlab's own environment; `undefined` removes a variable. */
export type Environment = Record<string, string | undefined>;

export interface Launch {
  /** What messages call the program, such as "k6" or "The server". */
  name: string;
  command: string;
  args?: readonly string[];
  /** `command` is a line for the system's shell. */
  shell?: boolean;
  env?: Environment | undefined;
  cwd?: string;
  /** Its stdin. */
  input?: string | undefined;
  /** Receives stdout and stderr. */
  logFile?: string;
  /** Lines that only `onLine` may see. */
  unlogged?: RegExp | undefined;
  onLine?: (line: string) => void;
  user?: { uid: number; gid: number } | undefined;
  /** Asks the program to stop in order. SIGTERM by default. */
  stopSignal?: NodeJS.Signals;
  /** For a program that drives other machines, which a signal would leave running. It is sent first. */
  stopMessage?: StopMessage | undefined;
  /** Leaves running what the program started, as a hook that restarts a service must. */
  leavesDaemons?: boolean;
}

export interface Ending {
  exitCode: number | undefined;
  /** Completes a sentence that starts with the program's name: "exited with code 3". */
  description: string;
}

export interface Child {
  name: string;
  pid: number | undefined;
  /** Never rejects. */
  ended: Promise<Ending>;
  hasEnded(): boolean;
  /** Gives undefined if it still runs by then. */
  endsWithin(ms: number): Promise<Ending | undefined>;
  /** The last lines of output, indented to follow a message; empty if there were none. */
  lastOutput(): string;
  /** Adds a line to its log. */
  note?(line: string): void;
  /** Asks the program to stop, and after a few seconds kills it and all that it started. */
  stop(): Promise<void>;
}

const GRACE_MS = 5000;
const STOP_MESSAGE_MS = 10_000;

/** Starts a program that cannot outlive loadlab. */
export function startChild(launch: Launch): Child {
  const file = launch.leavesDaemons ? outputFile() : undefined;
  const subprocess = execa(launch.command, launch.args ?? [], {
    shell: launch.shell ?? false,
    env: launch.env ?? {},
    cwd: launch.cwd ?? process.cwd(),
    ...launch.user,
    // In a group of its own, the child does not get the terminal's Ctrl-C, and is stopped in order instead.
    detached: process.platform !== 'win32',
    cleanup: false,
    ...(launch.input === undefined ? { stdin: 'ignore' } : { input: launch.input }),
    // Execa's types know only the first few descriptors.
    ...(file && { stdout: file.descriptor as 3, stderr: file.descriptor as 3 }),
    buffer: false,
    reject: false,
  });
  const { pid } = subprocess;
  const started = pid === undefined ? undefined : { pid, startedMs: Date.now() };
  const release = started && guard({ ...started, stopMessage: launch.stopMessage });

  const pipes = file ? [file.stream] : [subprocess.stdout!, subprocess.stderr!];
  const { lastOutput, note, close } = followOutput(pipes, launch);

  let released: Promise<void> | undefined;
  let pipeTimer: NodeJS.Timeout | undefined;
  subprocess.once('exit', () => {
    if (started && !launch.leavesDaemons && process.platform !== 'win32') signalTree(started.pid, 'SIGKILL');
    released = release?.();
    // A daemon that it left can hold the pipes open for ever.
    if (!file) pipeTimer = setTimeout(() => pipes.forEach((pipe) => pipe.destroy()), 500);
  });

  let hasEnded = false;
  const ended = subprocess.then(async ({ exitCode, signal, code }): Promise<Ending> => {
    await file?.end();
    close();
    hasEnded = true;
    clearTimeout(pipeTimer);
    await released;
    const description = signal
      ? `was ended by ${signal}`
      : exitCode === undefined
        ? `could not be started (${code ?? 'unknown cause'})`
        : `exited with code ${exitCode}`;
    return { exitCode, description };
  });

  function endsWithin(ms: number): Promise<Ending | undefined> {
    let timer: NodeJS.Timeout;
    const overdue = new Promise<undefined>((resolve) => (timer = setTimeout(resolve, ms, undefined)));
    return Promise.race([ended, overdue]).finally(() => clearTimeout(timer));
  }

  async function stop(): Promise<void> {
    if (!hasEnded && launch.stopMessage) {
      await sendStop(launch.stopMessage);
      await endsWithin(STOP_MESSAGE_MS);
    }
    if (!hasEnded && started) {
      // Some leave the group, as PostgreSQL's back ends do. Windows ends the whole tree at once, and reuses its ids soon.
      const descendants = process.platform === 'win32' ? [] : (await treeOf(started)).slice(1);
      signalTree(started.pid, launch.stopSignal ?? 'SIGTERM');
      await endsWithin(GRACE_MS);
      if (!hasEnded) signalTree(started.pid, 'SIGKILL');
      for (const descendant of descendants) signalProcess(descendant, 'SIGKILL');
    }
    await ended;
  }

  return { name: launch.name, pid, ended, hasEnded: () => hasEnded, endsWithin, lastOutput, note, stop };
}

/** Runs a program to its end. Throws `RunError` with its last output if it fails, and stops it on an interruption. */
export async function runChild(launch: Launch & { limitSeconds?: number }): Promise<void> {
  const child = startChild(launch);
  try {
    const { name, limitSeconds } = launch;
    const ending = await unlessInterrupted(limitSeconds ? child.endsWithin(limitSeconds * 1000) : child.ended);
    const description = ending?.description ?? `had not finished after ${limitSeconds} s`;
    if (ending?.exitCode !== 0) throw new RunError(`${name} ${description}.${child.lastOutput()}`);
  } finally {
    await child.stop();
  }
}
