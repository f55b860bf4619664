import { rm } from 'node:fs/promises';
import { redact } from '../text/redact.js';
import { InputError, RunError } from '../errors.js';
import { choiceIn } from '../model/choice.js';
import { FOLDER_FORMAT_VERSION, type BatchRecord } from '../store/records.js';
import { describeFigures } from '../model/live-words.js';
import type { Origin } from '../model/source.js';
import { version } from '../paths.js';
import { interruption, say, showProgress } from '../caller.js';
import { describeSeconds } from '../text/durations.js';
import type { Code } from './against/sides.js';
import { DISK_FULL, isDiskFull } from './machine.js';
import { expectedSeconds, shownSettings } from '../scenario/plan/describe.js';
import type { BatchPlan } from '../scenario/plan/plan.js';
import { writeJson } from '../store/json.js';
import { batchFiles, runFolderOf } from '../store/layout.js';
import { searchCapacity, type StepJudge } from './search.js';
import { masker } from '../text/masks.js';
import { keep, type FinishedRun } from './record.js';
import { maskBudget } from './secrets.js';
import { runSession, type Session } from './session.js';
import type { Watcher } from './watch.js';

/** Each repeat runs every variant, starting one further on, so that drift in the machine favours none. */
export function runOrder<Variant>(variants: Variant[], repeats: number): { variant: Variant; repeat: number }[] {
  return Array.from({ length: repeats }, (_, round) => {
    const first = round % variants.length;
    return [...variants.slice(first), ...variants.slice(0, first)].map((variant) => ({ variant, repeat: round + 1 }));
  }).flat();
}

interface Batch {
  command: string;
  origin: Origin;
  code: Code;
  judgeStep: StepJudge;
  watcher: Watcher;
}

/** Runs a batch into its folder. Returns whether every run that this system can do was completed. */
export async function runBatch(
  plan: BatchPlan,
  folder: string,
  { command, origin, code, judgeStep, watcher }: Batch,
): Promise<boolean> {
  if (await isDiskFull(folder)) throw new RunError(DISK_FULL);
  await writeJson(batchFiles(folder).record, { ...batchRecordOf(plan, command), ...origin });

  const order = runOrder(plan.variants, plan.repeat);
  const skipped = new Set<string>();
  let isComplete = true;
  for (const [index, { variant, repeat }] of order.entries()) {
    if (interruption().aborted || (await isDiskFull(folder))) {
      if (isComplete && !interruption().aborted) say(DISK_FULL);
      return false;
    }
    if (skipped.has(variant.name)) continue;

    const place = `[${index + 1}/${order.length}]`;
    say(`${place} ${variant.name}${plan.repeat > 1 ? `, repeat ${repeat}` : ''}`);
    let startMs = Date.now();
    const laterSeconds = order
      .slice(index + 1)
      .reduce((sum, later) => sum + (expectedSeconds(later.variant) ?? NaN), 0);
    const session: Session = {
      plan: variant,
      repeat,
      folder: runFolderOf(folder, index + 1, variant.name),
      watcher,
      onProgress(phase, figures) {
        const elapsedSeconds = Math.floor((Date.now() - startMs) / 1000);
        const time = describeSeconds(elapsedSeconds) + timeLeft(expectedSeconds(variant), elapsedSeconds, laterSeconds);
        showProgress(`    ${phase}: ${time}${figures ? ` | ${describeFigures(figures)}` : ''}`, figures);
      },
    };

    const { capacity } = variant.settings;
    const { value: runs, refusal } = await code.run(variant, async () => {
      startMs = Date.now();
      // An attempt that ran the wrong code leaves nothing behind.
      await rm(session.folder, { recursive: true, force: true });
      return capacity
        ? searchCapacity(session, capacity, judgeStep)
        : runSession(session, { load: variant.load, folder: session.folder });
    });
    if (refusal) {
      // Its figures are those of other code, so no later report may use them.
      const problem = masker(variant.secrets)(refusal);
      for (const run of runs)
        await keep({ ...run, record: { ...run.record, status: 'failed', problem, resultFile: null } });
      if (interruption().aborted) return false;
      throw new InputError(problem);
    }
    for (const run of runs) {
      sayProblem(run);
      await keep(run);
      if (run.record.skipped) skipped.add(variant.name);
      else if (run.record.problem) isComplete = false;
    }
    if (runs.some((run) => run.endsBatch)) return false;
  }
  return isComplete;
}

function timeLeft(runSeconds: number | null, elapsedSeconds: number, laterSeconds: number): string {
  if (runSeconds === null || Number.isNaN(laterSeconds)) return '';
  const rest = (seconds: number): string => describeSeconds(Math.ceil(seconds));
  if (elapsedSeconds < runSeconds) return `, about ${rest(runSeconds - elapsedSeconds + laterSeconds)} left`;
  return `, longer than planned${laterSeconds ? `; then about ${rest(laterSeconds)} left` : ''}`;
}

function sayProblem({ folder, record, output }: FinishedRun): void {
  if (record.skipped) say(`    Skipped: ${record.problem}${output}`);
  else if (record.problem && !interruption().aborted)
    say(`    ${record.problem}${output}\n    Its logs are in ${folder}`);
}

function batchRecordOf({ file, settings, repeat, variants }: BatchPlan, command: string): BatchRecord {
  const mask = masker(variants.flatMap(({ secrets }) => secrets));
  return {
    formatVersion: FOLDER_FORMAT_VERSION,
    loadlabVersion: version,
    scenario: file.name,
    title: settings.title ?? file.name,
    question: settings.question ?? null,
    command: redact(mask(command)),
    metric: settings.metric ?? null,
    budgets: (settings.budget ?? []).map((budget) => maskBudget(budget, mask)),
    choice: choiceIn(settings),
    sweptSetting: Object.keys(settings.sweep ?? {})[0] ?? null,
    capacitySearch: settings.capacity !== undefined,
    repeat,
    variants: variants.map((variant) => ({
      name: variant.name,
      group: variant.group,
      asked: variant.asked,
      settings: shownSettings(variant),
    })),
  };
}
