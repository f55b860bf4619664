import { appendFile, readFile } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { interruption } from '../../caller.js';
import { ExplainedError } from '../../errors.js';
import type { Child } from '../../process/child.js';
import { listenersUnder } from '../../process/listeners.js';
import type { Environment, Runtime } from '../../runtimes/runtime.js';
import { defaultOverriddenBy } from '../../runtimes/scripts.js';
import { whyNoProbe } from '../../runtimes/unprobed.js';
import { findRoot } from '../git/repository.js';
import { recordFromOutside } from './outside.js';
import type { TargetContext } from './target.js';

/** A service can be ready before its probe's first reading. */
const FIRST_READING_MS = 2500;

/** In the probes' own file, so that it reaches the report as theirs do. */
export function noteProblem({ serverFile }: TargetContext, problem: string): Promise<void> {
  return appendFile(serverFile, `${JSON.stringify({ probe: 1, timeMs: Date.now(), pid: 0, problem })}\n`);
}

/** A server's variables, with those that load the probe of each of these runtimes. */
export async function withProbes(context: TargetContext, runtimes: Runtime[], given: Environment = {}) {
  const { settings, project, serverFile, extraRun } = context;
  const isProbed = settings.probe !== false;
  const stacksFile = isProbed ? context.stacksFile : undefined;
  const files = {
    LOADLAB_PROBE_FILE: serverFile,
    LOADLAB_STACKS_FILE: stacksFile,
    LOADLAB_CALLS_FILE: extraRun?.callsFile,
  };
  let env: Environment = isProbed
    ? { LOADLAB_PROJECT: context.sources ?? (await findRoot(project)), ...given, ...files }
    : given;
  // Left empty, it says that no thread was ever found at work.
  if (stacksFile) await appendFile(stacksFile, '');
  for (const runtime of runtimes) {
    try {
      env = { ...(await runtime.defaults?.()), ...env };
      if (!isProbed) continue;
      const service = { settings, folder: project, env: { ...process.env, ...env } };
      const attaching = runtime.attach(
        await runtime.probe({ recordsCalls: extraRun?.callsFile !== undefined }),
        service,
      );
      const overridden = defaultOverriddenBy(attaching, service);
      if (overridden) {
        const why = `it would replace the command's default for ${overridden}. Set that in the scenario's \`env\`.`;
        await noteProblem(context, `The ${runtime.title} probe was left out, as ${why}`);
        continue;
      }
      env = { ...env, ...attaching };
      if (extraRun) env = { ...env, ...runtime.revealingEnvironment };
    } catch (error) {
      interruption().throwIfAborted();
      if (!(error instanceof ExplainedError)) throw error;
      await noteProblem(context, `The ${runtime.title} probe could not be made: ${error.message.split('\n')[0]}`);
    }
  }
  return env;
}

export async function readingsIn(serverFile: string): Promise<Record<string, unknown>[]> {
  const lines = (await readFile(serverFile, 'utf8').catch(() => '')).split('\n').slice(0, -1);
  return lines.filter(Boolean).map((line) => JSON.parse(line) as Record<string, unknown>);
}

/**
 * Watches from outside whatever has no probe, and says why if nothing has one: `refusal` is what a probe printed.
 * Throws if the server does not have the settings that it was given.
 */
export async function confirmProbes(
  context: TargetContext,
  runtimes: Runtime[],
  server: Child,
  refusal?: () => string | undefined,
): Promise<void> {
  const { settings, serverFile, onStop } = context;
  if (settings.probe === false) {
    if (server.pid) onStop(await recordFromOutside(server.pid, [], serverFile, { byChoice: true }));
    return;
  }
  const deadline = Date.now() + FIRST_READING_MS;
  const probedIn = (lines: Record<string, unknown>[]) => lines.flatMap(({ pid, problem }) => (problem ? [] : [pid]));
  let lines = await readingsIn(serverFile);
  // The first probe to write may be a wrapper's.
  const listeners = server.pid ? await listenersUnder(server.pid) : [];
  const isServerProbed = () => probedIn(lines).some((pid) => listeners.length === 0 || listeners.includes(Number(pid)));
  while (!isServerProbed() && Date.now() < deadline) lines = await sleep(50, serverFile).then(readingsIn);
  for (const runtime of runtimes) runtime.confirm?.(settings, lines);
  if (lines.length === 0) await noteProblem(context, whyNoProbe(settings.command ?? '', runtimes, refusal?.()));
  if (probedIn(lines).length > 0 && !isServerProbed()) {
    const other = 'but only into another that the command started';
    await noteProblem(context, `No probe loaded into process ${listeners[0]}, which takes the requests, ${other}.`);
  }
  if (server.pid) onStop(await recordFromOutside(server.pid, probedIn(lines), serverFile));
}
