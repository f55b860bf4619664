import { mkdir, rm } from 'node:fs/promises';
import { clearProgress, interruption, say } from '../caller.js';
import { RunError } from '../errors.js';
import { choiceIn } from '../model/choice.js';
import type { Origin } from '../model/source.js';
import { version } from '../paths.js';
import { knownSecrets } from '../process/secrets.js';
import { shownSettings } from '../scenario/plan/describe.js';
import type { BatchPlan } from '../scenario/plan/plan.js';
import { MOST_REPEATS } from '../scenario/schema.js';
import { writeJson } from '../store/json.js';
import { batchFiles } from '../store/layout.js';
import { FOLDER_FORMAT_VERSION, type BatchRecord } from '../store/records.js';
import { describeSeconds } from '../text/durations.js';
import { masker } from '../text/masks.js';
import { redact } from '../text/redact.js';
import { counted } from '../text/words.js';
import { roundsInTurn } from './in-turn.js';
import { planCpuRounds } from './cpu-rounds.js';
import { DISK_FULL, isDiskFull } from './machine.js';
import type { Batch, Round } from './round.js';
import { maskBudget } from './secrets.js';
import { roundsTogether } from './together.js';

/** Runs a batch into its folder. */
export async function runBatch(batch: Batch, command: string, origin: Origin): Promise<void> {
  const { plan, folder } = batch;
  if (await isDiskFull(folder)) throw new RunError(DISK_FULL);
  const record = { ...batchRecordOf(plan, command), ...origin };
  const endMs = Date.now() + (plan.maxSeconds ?? 0) * 1000;

  if (plan.together) {
    const interference = await runRounds(batch, roundsTogether(batch), record, endMs);
    if (!interference) return;
    await rm(batchFiles(folder).runs, { recursive: true, force: true });
    clearProgress();
    say(`    ${knownSecrets().mask(interference)}`);
    say('The two sides take turns instead, and the rounds so far do not count.');
  }
  await runRounds(batch, roundsInTurn(batch), record, endMs);

  const atOneRate = await planCpuRounds(batch);
  if (!atOneRate) return;
  await mkdir(atOneRate.folder);
  await runBatch(atOneRate, command, origin);
}

/** Runs the planned rounds, and more while a budget is unknown and there is time. Gives the reason if they cannot count. */
async function runRounds(
  { plan, folder, analysis }: Batch,
  round: Round,
  planned: BatchRecord,
  endMs: number,
): Promise<string | undefined> {
  const record = { ...planned };
  const store = () => writeJson(batchFiles(folder).record, record);
  await store();
  for (let repeat = 1; ; repeat++) {
    const startMs = Date.now();
    const { interference, hasProblem, endsBatch } = await round(repeat);
    if (interference ?? endsBatch) return interference;
    if (repeat < plan.repeat) continue;
    if (plan.maxSeconds === undefined || hasProblem || interruption().aborted) return;

    const roundsLeft = Math.max(0, Math.floor((endMs - Date.now()) / (Date.now() - startMs)));
    // The correction for looking again rests on this number, so it is fixed before the first look.
    record.mostRounds ??= Math.min(MOST_REPEATS, repeat + roundsLeft);
    await store();
    if (analysis.isSettled(await analysis.report()) || interruption().aborted) return;
    const undecided = `A budget is still unknown after ${counted(repeat, 'round')}`;
    if (roundsLeft === 0 || repeat === record.mostRounds)
      return void say(`${undecided}, and a --max-time of ${describeSeconds(plan.maxSeconds)} allows no more.`);
    say(`${undecided}, so another follows, of at most ${record.mostRounds}.`);
    record.repeat++;
    await store();
  }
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
