import { existsSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { ExplainedError, InterruptedError, UnsupportedError } from '../errors.js';
import { formatMark, logMarks } from '../model/server-log.js';
import { runFiles } from '../store/layout.js';
import { masker } from '../text/masks.js';
import { runHook } from './hooks.js';
import { watchLeftovers } from './leftovers.js';
import { keepAsUnfinished, runOf, type FinishedRun } from './record.js';
import { inScope } from './scope.js';
import { maskBudget, maskFolder } from './secrets.js';
import { measure, warmUp, type Outcome, type Sender } from './send.js';
import { withDependencies } from './services/dependencies.js';
import { keepStacks } from './stacks.js';
import type { Session, Step } from './step.js';
import { INTERRUPTED } from './supervise.js';
import { targets } from './targets/list.js';
import type { TargetContext } from './targets/target.js';
import { TrialError, tryFlows } from './trial.js';
import type { Watch } from './watch.js';

type Next = (last: FinishedRun) => Promise<Step | undefined>;

interface Life extends Pick<Session, 'plan' | 'folder' | 'onProgress'> {
  extraRun?: (scratchFolder: string) => TargetContext['extraRun'];
}

/** One life of a server, beside what it needs: `before`, start, `work`, stop, `after`. Gives what went wrong first. */
export async function withServer(
  { plan, folder, onProgress, extraRun }: Life,
  work: (sender: Sender) => Promise<void>,
): Promise<ExplainedError | undefined> {
  const { settings } = plan;
  let failure: ExplainedError | undefined;
  const note = (error: unknown): void => {
    if (!(error instanceof ExplainedError)) throw error;
    failure ??= error;
  };

  await mkdir(folder, { recursive: true });
  const leftovers = await watchLeftovers(plan);
  try {
    onProgress('starting');
    await withDependencies(plan, folder, async (dependencies) => {
      await runHook('before', plan, folder, dependencies.env);
      await inScope(async (scope) => {
        await leftovers.refuse();
        const context = { settings, project: plan.folder, folder, serverFile: runFiles(folder).server };
        const stacksFile = settings.stacks === false ? undefined : keepStacks(scope, folder);
        const recorded = { stacksFile, extraRun: extraRun?.(scope.scratchFolder) };
        const target = await targets[plan.target].start({ ...scope, ...context, dependencies, ...recorded });
        await work({ plan, target, scratchFolder: scope.scratchFolder, onProgress });
      }).catch(note);
      await runHook('after', plan, folder, dependencies.env);
    });
  } catch (error) {
    note(error);
  } finally {
    await leftovers.note();
    await maskFolder(folder);
  }
  return failure;
}

function markLogs({ target }: Sender, mark: string): void {
  for (const child of target.children) child.note?.(formatMark(mark, Date.now()));
}

/** The trial and the warm-up. */
export async function getReady(sender: Sender, folder: string): Promise<void> {
  const { warmup } = sender.plan.settings;
  markLogs(sender, logMarks.ready);
  await tryFlows(sender, folder);
  if (warmup) await warmUp(sender, warmup, folder);
}

export function watchOf(session: Session, { plan, target }: Sender, step: Step, { isKept = true } = {}): Watch {
  return session.watcher({
    facts: { ...runOf(session, step, {}).record, status: 'partial', sharesMachine: target.sharesMachine },
    serverFile: runFiles(session.folder).server,
    stopUnless: (plan.settings.stopUnless ?? []).map((limit) => maskBudget(limit, masker(plan.secrets))),
    isKept,
  });
}

export async function sendStep(session: Session, sender: Sender, step: Step): Promise<Outcome> {
  await keepAsUnfinished(session, step, { sharesMachine: sender.target.sharesMachine });
  markLogs(sender, logMarks.begins);
  const outcome = await measure(sender, step.load, step.folder, watchOf(session, sender, step));
  markLogs(sender, logMarks.ends);
  return outcome;
}

/**
 * Sends one server the `first` load and those that `next` gives.
 * Whatever goes wrong ends up in the runs that it returns, of which there is at least one.
 */
export async function runSession(session: Session, first: Step, next?: Next): Promise<FinishedRun[]> {
  const { folder } = session;
  const sent: [Step, Partial<Outcome>][] = [];
  const failure = await withServer(session, async (sender) => {
    await getReady(sender, folder);
    for (let step: Step | undefined = first; step;) {
      const outcome: Outcome = await sendStep(session, sender, step);
      sent.push([step, outcome]);
      step = await next?.(runOf(session, step, outcome));
    }
  });

  const [step, last] = sent.pop() ?? [{ ...first, folder: existsSync(first.folder) ? first.folder : folder }, {}];
  sent.push([step, withFailure(last, failure)]);
  return sent.map((each) => runOf(session, ...each));
}

export function withFailure(outcome: Partial<Outcome>, failure: ExplainedError | undefined): Partial<Outcome> {
  return failure && !outcome.problem ? { ...outcome, ...outcomeOf(failure) } : outcome;
}

function outcomeOf(failure: ExplainedError): Partial<Outcome> {
  const [problem = ''] = (failure instanceof InterruptedError ? INTERRUPTED : failure.message).split('\n');
  return {
    problem,
    output: /\n[^]*/.exec(failure.message)?.[0] ?? '',
    skipped: failure instanceof UnsupportedError,
    endsBatch: failure instanceof TrialError,
  };
}
