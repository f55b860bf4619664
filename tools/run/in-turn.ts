import { rm } from 'node:fs/promises';
import { interruption, say } from '../caller.js';
import { InputError } from '../errors.js';
import { expectedSeconds } from '../scenario/plan/describe.js';
import { runFolderOf } from '../store/layout.js';
import { masker } from '../text/masks.js';
import { runLoad } from './lockout.js';
import { DISK_FULL, isDiskFull } from './machine.js';
import { progressOf } from './progress.js';
import { keep, type FinishedRun } from './record.js';
import { orderIn, type Batch, type Round } from './round.js';
import { searchCapacity } from './search.js';
import type { Session } from './step.js';

/** Rounds in which one whole run follows another. */
export function roundsInTurn({ plan, folder, code, watcher, analysis }: Batch): Round {
  const { variants } = plan;
  const skipped = new Set<string>();
  let hasProblem = false;

  return async (repeat) => {
    const rounds = Math.max(repeat, plan.repeat);
    const order = Array.from({ length: rounds }, (_, index) => orderIn(index + 1, variants)).flat();
    for (let position = (repeat - 1) * variants.length + 1; position <= repeat * variants.length; position++) {
      if (interruption().aborted || (await isDiskFull(folder))) {
        if (!hasProblem && !interruption().aborted) say(DISK_FULL);
        return { endsBatch: true };
      }
      const variant = order[position - 1]!;
      if (skipped.has(variant.name)) continue;

      say(`[${position}/${order.length}] ${variant.name}${rounds > 1 ? `, repeat ${repeat}` : ''}`);
      const laterSeconds = order.slice(position).reduce((sum, later) => sum + (expectedSeconds(later) ?? NaN), 0);
      const { capacity } = variant.settings;
      const { value: runs, refusal } = await code.run(variant, async () => {
        const session: Session = {
          plan: variant,
          repeat,
          paired: variants.length > 1 ? 'in-turn' : undefined,
          folder: runFolderOf(folder, position, variant.name),
          watcher,
          onProgress: progressOf(expectedSeconds(variant), laterSeconds),
        };
        // An attempt that ran the wrong code leaves nothing behind.
        await rm(session.folder, { recursive: true, force: true });
        return capacity ? searchCapacity(session, capacity, analysis.judgeStep) : runLoad(session);
      });
      if (refusal) {
        // Its figures are those of other code, so no later report may use them.
        const problem = masker(variant.secrets)(refusal);
        for (const run of runs)
          await keep({ ...run, record: { ...run.record, status: 'failed', problem, resultFile: null } });
        if (interruption().aborted) return { endsBatch: true };
        throw new InputError(problem);
      }
      for (const run of runs) {
        sayProblem(run);
        await keep(run);
        if (run.record.skipped) skipped.add(variant.name);
        else if (run.record.problem) hasProblem = true;
      }
      if (runs.some((run) => run.endsBatch)) return { endsBatch: true };
    }
    return { hasProblem };
  };
}

function sayProblem({ folder, record, output }: FinishedRun): void {
  if (record.skipped) say(`    Skipped: ${record.problem}${output}`);
  else if (record.problem && !interruption().aborted)
    say(`    ${record.problem}${output}\n    Its logs are in ${folder}`);
}
