// A probe must not change what a service does. Where one has, the service is started again without it.
import { rm } from 'node:fs/promises';
import { say } from '../../caller.js';
import { RunError } from '../../errors.js';
import type { Child, Launch } from '../../process/child.js';
import { maskOutput } from '../../process/log.js';
import type { Conflict, Runtime } from '../../runtimes/runtime.js';
import { recordFromOutside } from './outside.js';
import { confirmProbes, noteProblem, readingsIn } from './probes.js';
import { startServer } from './server.js';
import type { TargetContext } from './target.js';

/** What a probe prints when it cannot even write its file. */
const NOT_RECORDING = /^The loadlab probe is not recording: (.{1,300})/;

type UntilReady = (server: Child) => Promise<void>;
type ServerLaunch = Omit<Launch, 'name' | 'onLine'>;
type Trouble = Omit<Conflict, 'sign'>;

/** Starts the user's service, waits until it is ready, and has it recorded from then on. */
export async function startWatched(
  context: TargetContext,
  runtimes: Runtime[],
  launch: ServerLaunch,
  untilReady: UntilReady,
): Promise<Child> {
  const outcome = await attempt(context, runtimes, launch, untilReady);
  if ('server' in outcome) return outcome.server;

  const { reason, attach } = outcome.trouble;
  for (const file of [context.serverFile, launch.env?.LOADLAB_LOADED_FILE]) {
    if (file) await rm(file, { force: true });
  }
  say(`    ${reason} Starting it again, with ${attach ? 'the probe loaded in another way' : 'no probe'}.`);
  if (attach) {
    const others = runtimes.map((each) =>
      each.conflicts?.some((conflict) => conflict.attach === attach) ? { ...each, attach, conflicts: [] } : each,
    );
    return startWatched(context, others, launch, untilReady);
  }

  const server = await startServer({ ...context, settings: { ...context.settings, probe: false } }, runtimes, launch);
  await untilReady(server);
  for (const runtime of runtimes) runtime.confirm?.(context.settings, []);
  await noteProblem(context, `The service runs with no probe. ${reason}`);
  if (server.pid) context.onStop(await recordFromOutside(server.pid, [], context.serverFile));
  return server;
}

async function attempt(
  context: TargetContext,
  runtimes: Runtime[],
  launch: ServerLaunch,
  untilReady: UntilReady,
): Promise<{ server: Child } | { trouble: Trouble }> {
  const isProbed = context.settings.probe !== false;
  const conflicts = isProbed ? runtimes.flatMap((runtime) => runtime.conflicts ?? []) : [];
  const conflictIn = (text: string) => conflicts.find(({ sign }) => sign.test(text));
  const startedMs = Date.now();
  let trouble: Trouble | undefined;
  let refusal: string | undefined;
  let isKept = false;

  function onLine(line: string): void {
    refusal ??= NOT_RECORDING.exec(line)?.[1];
    if (trouble || !(trouble = conflictIn(line))) return;
    const problem = `The probe disturbed a process that the service started. ${trouble.reason} Use --no-probe.`;
    // A supervisor such as nodemon would stay, and never get ready.
    (isKept ? noteProblem(context, problem) : server.stop()).catch(() => {});
  }

  const server = await startServer(context, runtimes, { ...launch, onLine });
  let ending: string | undefined;
  let hasTimedOut = false;
  try {
    // The wait stops a server that it gives up on. Only one that has ended by itself is worth another start.
    await untilReady({ ...server, stop: () => ((hasTimedOut = !server.hasEnded()), server.stop()) });
  } catch (error) {
    if (!isProbed || hasTimedOut || !(error instanceof RunError)) throw error;
    ending = (await server.ended).description;
  }

  const { problem } =
    (await readingsIn(context.serverFile)).find(
      ({ interferes, timeMs }) => interferes && Number(timeMs) >= startedMs,
    ) ?? {};
  if (typeof problem === 'string') trouble ??= conflictIn(problem) ?? { reason: problem };
  if (ending) trouble ??= { reason: `With the probe, the service ${ending} before it was ready.` };
  if (trouble) {
    await server.stop();
    return { trouble };
  }
  isKept = true;
  await confirmProbes(context, runtimes, server, () => refusal && maskOutput(refusal));
  return { server };
}
