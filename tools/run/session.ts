import { existsSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { ExplainedError, InterruptedError, UnsupportedError } from '../errors.js';
import type { PlannedLoad } from '../scenario/plan/planned-load.js';
import type { VariantPlan } from '../scenario/plan/variant-plan.js';
import { runFiles } from '../store/layout.js';
import { masker } from '../text/masks.js';
import { runHook } from './hooks.js';
import { watchLeftovers } from './leftovers.js';
import { keepAsUnfinished, runOf, type FinishedRun } from './record.js';
import { inScope } from './scope.js';
import { maskBudget, maskFolder } from './secrets.js';
import { measure, warmUp, type Outcome, type Sender } from './send.js';
import { keepStacks } from './stacks.js';
import { INTERRUPTED } from './supervise.js';
import { targets } from './targets/list.js';
import { TrialError, tryFlows } from './trial.js';
import type { Watcher } from './watch.js';

export interface Session {
  plan: VariantPlan;
  repeat: number;
  folder: string;
  onProgress: Sender['onProgress'];
  watcher: Watcher;
}

/** One load, and the folder for its files. */
export interface Step {
  load: PlannedLoad;
  folder: string;
}

type Next = (last: FinishedRun) => Promise<Step | undefined>;

/**
 * One life of a server: `before`, start, trial, warm-up, the `first` load and those that `next` gives, stop, `after`.
 * Whatever goes wrong ends up in the runs that it returns, of which there is at least one.
 */
export async function runSession(session: Session, first: Step, next?: Next): Promise<FinishedRun[]> {
  const { plan, folder, onProgress } = session;
  const { settings } = plan;
  const sent: [Step, Partial<Outcome>][] = [];
  let failure: ExplainedError | undefined;
  const note = (error: unknown): void => {
    if (!(error instanceof ExplainedError)) throw error;
    failure ??= error;
  };

  await mkdir(folder, { recursive: true });
  const leftovers = await watchLeftovers(plan);
  try {
    onProgress('starting');
    await runHook('before', plan, folder);
    await inScope(async (scope) => {
      await leftovers.refuse();
      const context = { settings, project: plan.folder, folder, serverFile: runFiles(folder).server };
      const stacksFile = settings.stacks === false ? undefined : keepStacks(scope, folder);
      const target = await targets[plan.target].start({ ...scope, ...context, stacksFile });
      const sender = { plan, target, scratchFolder: scope.scratchFolder, onProgress };
      await tryFlows(sender, folder);
      if (settings.warmup) await warmUp(sender, settings.warmup, folder);
      for (let step: Step | undefined = first; step;) {
        await keepAsUnfinished(session, step, { sharesMachine: target.sharesMachine });
        const watch = session.watcher({
          facts: { ...runOf(session, step, {}).record, status: 'partial', sharesMachine: target.sharesMachine },
          serverFile: runFiles(folder).server,
          stopUnless: (settings.stopUnless ?? []).map((limit) => maskBudget(limit, masker(plan.secrets))),
        });
        const outcome: Outcome = await measure(sender, step.load, step.folder, watch);
        sent.push([step, outcome]);
        step = await next?.(runOf(session, step, outcome));
      }
    }).catch(note);
    await runHook('after', plan, folder);
  } catch (error) {
    note(error);
  } finally {
    await leftovers.note();
    await maskFolder(folder);
  }

  const [step, last] = sent.pop() ?? [{ ...first, folder: existsSync(first.folder) ? first.folder : folder }, {}];
  sent.push([step, failure && !last.problem ? { ...last, ...outcomeOf(failure) } : last]);
  return sent.map((each) => runOf(session, ...each));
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
