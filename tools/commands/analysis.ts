import { findInterference } from '../analyze/interference.js';
import { judgeStep } from '../analyze/judge/capacity.js';
import { isSettled } from '../analyze/judge/settled.js';
import { despiteInterruption } from '../caller.js';
import { choiceIn } from '../model/choice.js';
import type { Report } from '../model/report.js';
import type { Run } from '../model/run.js';
import type { Analysis } from '../run/round.js';
import type { BatchPlan } from '../scenario/plan/plan.js';
import type { Batch } from './reporting/batch.js';
import { analyzeRecord, readFolder } from './reporting/folder.js';

/** Reads a batch's folder as `report` does, so that the two cannot differ, but each run only once. */
export function analysisOf({ settings }: BatchPlan, folder: string, reportOf: (batch: Batch) => Report) {
  const choice = choiceIn(settings);
  const runs = new Map<string, Run>();
  const analyzeOnce: typeof analyzeRecord = async (runFolder, record, ...rest) => {
    // A folder is used again when its run did not count.
    const key = JSON.stringify([runFolder, record]);
    if (!runs.has(key)) runs.set(key, await analyzeRecord(runFolder, record, ...rest));
    return runs.get(key)!;
  };
  // An interrupted batch gets its report too.
  const read = () => despiteInterruption(() => readFolder(folder, undefined, {}, analyzeOnce));

  const analysis: Analysis = {
    judgeStep: async (stepFolder, record, budgets) =>
      judgeStep(await analyzeRecord(stepFolder, record, budgets, choice), budgets),
    measure: (run) => analyzeRecord(run.folder, run.record, [], choice),
    report: async () => reportOf(await read()),
    isSettled,
    findInterference,
  };
  return { analysis, read };
}
