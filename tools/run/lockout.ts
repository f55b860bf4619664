// A warm-up can use up a pool that leaks. Then nobody logs in, and there is no request to find the cause by.
import { readFile, rm, writeFile } from 'node:fs/promises';
import { clearProgress, interruption, say } from '../caller.js';
import type { VariantPlan } from '../scenario/plan/variant-plan.js';
import { runFiles } from '../store/layout.js';
import type { FinishedRun } from './record.js';
import { runSession } from './session.js';
import type { Session } from './step.js';

const PROBLEM = 'After the warm-up nobody could log in, so the run was redone with no warm-up.';

export const withoutWarmUp = (plan: VariantPlan): VariantPlan => ({
  ...plan,
  settings: { ...plan.settings, warmup: 0 },
});

/** Sends a variant its load. After a lockout it does so again on a cold server, in a run that can never pass. */
export async function runLoad(session: Session): Promise<FinishedRun[]> {
  const { plan, folder } = session;
  const step = { load: plan.load, folder };
  const runs = await runSession(session, step);
  const isRestartable = plan.target === 'command' && Boolean(plan.settings.warmup);
  if (!runs[0]!.isLockedOut || !isRestartable || interruption().aborted) return runs;

  clearProgress();
  say(`    ${runs[0]!.record.problem}`);
  const { log } = runFiles(folder);
  const printed = await readFile(log('server'));
  await rm(folder, { recursive: true });
  const cold = await runSession({ ...session, plan: withoutWarmUp(plan) }, step);
  await writeFile(log('server-with-warm-up'), printed);
  return cold.map(({ record, ...run }) => ({
    ...run,
    output: record.problem ? run.output : '',
    record: {
      ...record,
      status: record.status === 'complete' ? 'partial' : record.status,
      problem: [PROBLEM, record.problem].filter(Boolean).join(' '),
      skippedWarmUp: true,
    },
  }));
}
