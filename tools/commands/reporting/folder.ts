import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { parseBudget } from '../../model/budget.js';
import { keepLabels } from '../../model/calls.js';
import { InputError } from '../../errors.js';
import { readCalls } from '../../store/calls.js';
import { migratedWarnings } from '../../store/earlier-runs.js';
import { readBatchRecord, readRunRecords } from '../../store/folder.js';
import { batchFiles } from '../../store/layout.js';
import { CUT_SHORT, type RunRecord } from '../../store/records.js';
import { leftoversIn, resultFileIn, type Leftover } from '../../store/unfinished.js';
import type { Choice } from '../../model/choice.js';
import type { Recording } from '../../model/recording.js';
import { readPrometheusRecord } from '../../store/prometheus.js';
import type { Budget } from '../../model/report.js';
import type { Run } from '../../model/run.js';
import type { Batch, BatchVariant } from './batch.js';
import { measureRun, readWithProgress, withChoice } from './measure.js';
import type { Measurement } from './measurement.js';

/** Measures every run of a result folder. `budgets`, and each key of `given`, replace those that the batch ran with. */
export async function readFolder(
  folder: string,
  budgets?: Budget[],
  given: Choice = {},
  analyze = analyzeRecord,
): Promise<Batch> {
  const batch = await readBatchRecord(folder);
  budgets ??= batch.budgets.map(parseBudget);
  const choice = { ...batch.choice, ...given };
  const records = await readRunRecords(folder);
  const leftovers = leftoversIn(folder, batch);
  const { cpuRounds } = batchFiles(folder);
  const atOneRate = existsSync(batchFiles(cpuRounds).record) ? await readFolder(cpuRounds, [], given, analyze) : null;

  const variants: BatchVariant[] = [];
  let missingRuns = 0;
  for (const variant of batch.variants) {
    const own = records.filter(({ record }) => record.variant === variant.name);
    const skipReason = own.find(({ record }) => record.skipped)?.record.problem;
    const runs: Run[] = [];
    if (!skipReason) {
      for (const { runFolder, record } of own) runs.push(await analyze(runFolder, record, budgets, choice));
      for (const left of leftovers.filter((each) => each.variant === variant.name))
        runs.push(...(await analyzeLeftover(left, budgets, choice)));
      missingRuns += batch.repeat - new Set(runs.map((run) => run.repeat)).size;
    }
    const skipped = skipReason ?? (runs.length === 0 ? 'The batch ended before this variant ran.' : null);
    const served = own.find(({ record }) => record.server);
    const recorded = served && (await readCalls(dirname(join(served.runFolder, served.record.server!.file))));
    const labels = runs.flatMap((run) => run.labels.map(({ name }) => name));
    const calls = recorded && keepLabels(recorded, labels);
    const cpuRuns = atOneRate?.variants.find(({ name }) => name === variant.name)?.runs;
    variants.push({ ...variant, ...calls, skipped, runs, cpuRuns, capacitySearch: batch.capacitySearch });
  }

  const { title, question, command, loadlabVersion, metric, sweptSetting, source, against } = batch;
  const message = `The batch ended early: ${missingRuns} of its ${batch.repeat * variants.length} runs did not take place.`;
  const warnings = missingRuns > 0 ? [{ code: 'batch-incomplete', message }] : (atOneRate?.warnings ?? []);
  const paired = records.find(({ record }) => record.paired)?.record.paired;
  const rounds = (paired || batch.mostRounds) && { rounds: { paired, most: batch.mostRounds } };
  return {
    ...rounds,
    title,
    question,
    command,
    loadlabVersion,
    metric,
    sweptSetting,
    source,
    against,
    budgets,
    variants,
    warnings,
  };
}

export async function analyzeRecord(
  runFolder: string,
  record: RunRecord,
  budgets: Budget[],
  choice: Choice,
): Promise<Run> {
  const { server, repeat, unfinished } = record;
  const resultFile = unfinished ? resultFileIn(runFolder) : record.resultFile;
  const { firstSteps, steps = firstSteps } = record.load.journeys ?? {};
  const recording = resultFile
    ? await (unfinished ? readRemains : readWithProgress)(
        join(runFolder, resultFile),
        {},
        { ...choice, firstSteps, steps },
      )
    : null;
  recording?.warnings.push(...migratedWarnings(record));
  const times = { timeZone: server?.timeZone ?? undefined, clockOffsetMs: server?.clockOffsetMs };
  const facts: RunRecord = recording ? record : { ...record, status: 'failed' };
  const serverFile = server ? join(runFolder, server.file) : undefined;
  const prometheus = await readPrometheusRecord(runFolder);
  return measureStored(
    { ...withChoice(recording, facts, choice), times, repeat, budgets, serverFile, prometheus },
    runFolder,
  );
}

async function analyzeLeftover(
  { resultFile, serverFile, repeat }: Leftover,
  budgets: Budget[],
  choice: Choice,
): Promise<Run[]> {
  const counted = withChoice(await readRemains(resultFile, {}, choice), null, choice);
  if (!counted.recording) return [];
  const run = await measureStored({ ...counted, times: {}, repeat, budgets, serverFile }, dirname(resultFile));
  return [{ ...run, status: 'partial', problem: CUT_SHORT }];
}

/** Null if the engine had not yet written a request. */
function readRemains(...given: Parameters<typeof readWithProgress>): Promise<Recording | null> {
  return readWithProgress(...given).catch((error: unknown) => {
    if (error instanceof InputError) return null;
    throw error;
  });
}

async function measureStored(measurement: Measurement, runFolder: string): Promise<Run> {
  try {
    return await measureRun(measurement);
  } catch (error) {
    // The server's file may come from a user's command. If it is no good, the client's figures still stand.
    if (!(error instanceof InputError)) throw error;
    const run = await measureRun({ ...measurement, serverFile: undefined });
    const message = `The server's figures are left out. ${error.message.replaceAll(runFolder, '.')}`;
    return { ...run, warnings: [...run.warnings, { code: 'server-unreadable', message }] };
  }
}
