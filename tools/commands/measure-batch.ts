import { analyzeBatch } from '../analyze/batch/report.js';
import { despiteInterruption } from '../caller.js';
import type { Report } from '../model/report.js';
import { runBatch } from '../run/batch.js';
import { prepareTools } from '../run/prepare.js';
import type { Analysis, Batch } from '../run/round.js';
import { addToAgainst } from '../store/folder.js';
import { writeJson } from '../store/json.js';
import { batchFiles } from '../store/layout.js';
import { analysisOf } from './analysis.js';
import { makeExtraRuns } from './extra-runs.js';
import { readFolder } from './reporting/folder.js';
import type { Trees } from './trees.js';

export type Prepared = Trees & { baseline: Report | null };

export interface Measuring extends Pick<Batch, 'watcher'>, Partial<Pick<Analysis, 'isSettled'>> {
  /** Called once the tools are there, so that a batch that cannot begin leaves no folder. */
  makeFolder(): Promise<string>;
  /** The command that repeats it. */
  command: string;
  withGate(report: Report): Report;
}

/** Checks out, builds and runs a batch, and reads its folder. */
export function measureBatch(prepared: Prepared, { makeFolder, command, watcher, withGate, isSettled }: Measuring) {
  const { batch, origin, checkedOut, built, baseline } = prepared;
  return checkedOut(async () => {
    // What a service needs is read from its own tree.
    await prepareTools(batch);
    const folder = await makeFolder();
    if (baseline) await writeJson(batchFiles(folder).baseline, baseline);
    return built(folder, async (code) => {
      const { analysis, read } = analysisOf(batch, folder, (soFar) => withGate(analyzeBatch({ ...soFar, baseline })));
      if (isSettled) analysis.isSettled = isSettled;
      await runBatch({ plan: batch, folder, code, analysis, watcher }, command, origin);
      const unproven = code.doubt?.();
      if (unproven) await addToAgainst(folder, { unproven });
      const first = await read();
      const hasGained = await makeExtraRuns(batch, code, first, folder);
      return { folder, measured: hasGained ? await despiteInterruption(() => readFolder(folder)) : first };
    });
  });
}
