import { mkdir } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { analyzeBatch } from '../analyze/batch/report.js';
import { clearProgress, interruption, say, tell } from '../caller.js';
import { InputError, RunError } from '../errors.js';
import { engineNames } from '../model/engines.js';
import { parseBudget } from '../model/budget.js';
import type { Report } from '../model/report.js';
import { withSecrets } from '../process/secrets.js';
import { batchSecrets } from '../run/secrets.js';
import { scenarioOf } from '../scenario/one-line.js';
import { describePlan, describeRounds, describeRuns, describeTime, expectedTime } from '../scenario/plan/describe.js';
import { withMaxTime } from '../scenario/plan/rounds.js';
import { parseStages } from '../scenario/stages.js';
import { addToAgainst } from '../store/folder.js';
import { batchFiles } from '../store/layout.js';
import { readBaseline } from '../store/listings.js';
import { claimResults, newBatchFolder } from '../store/results.js';
import { bisect } from './bisect.js';
import { commandLine, type Checked } from './flags.js';
import { writeIndex } from './index-page.js';
import type { LivePage } from './live/page.js';
import { watchLoad } from './live/watch.js';
import { measureBatch, type Measuring, type Prepared } from './measure-batch.js';
import { runFlags, type RunOptions } from './options.js';
import { withLinks } from './reporting/links.js';
import { planScenario } from './plan.js';
import { checkDestinations } from './reporting/destinations.js';
import { checkGateVariants, withGate } from './reporting/gate.js';
import { destinationsOf, writeOutputs } from './reporting/outputs.js';
import { checkSource, withSource } from './reporting/source.js';
import { planTrees } from './trees.js';

type Options = Checked<RunOptions>;

export interface Plan {
  /** The runs and their load, in words. */
  description: string;
  /** What each variant's runs should take; null where only the script knows. */
  seconds: (number | null)[];
}

export async function plan(scenario: string, options: Options): Promise<Plan> {
  const { batch } = await prepare(scenario, options);
  return { description: describePlan(batch), seconds: expectedTime(batch) };
}

export async function run(scenario: string, options: Options): Promise<Report> {
  const prepared = await prepare(scenario, options);
  return withSecrets(batchSecrets(prepared.batch), () => runPrepared(scenario, options, prepared));
}

async function runPrepared(scenario: string, options: Options, prepared: Prepared): Promise<Report> {
  const { batch, baseline } = prepared;
  const root = resolve(options.out ?? 'results');
  const lock = await claimResults(root);
  let page: LivePage | undefined;
  try {
    say(`${batch.file.name}: ${describeRuns(batch)}, ${describeTime([expectedTime(batch)])}.`);
    describeRounds(batch).forEach(say);
    if (options.live) page = await (await import('./live/page.js')).openLivePage(batch);
    if (page) tell({ kind: 'live', url: page.url });
    const measuring: Measuring = {
      makeFolder: () => newBatchFolder(root, batch.file.name),
      command: commandLine(['run', scenario], options, runFlags),
      watcher: (load) => watchLoad(load, page),
      withGate: (report) => withGate(report, options, batch.variants),
    };
    const { folder, measured } = await measureBatch(prepared, measuring);
    if (options.bisect && !interruption().aborted) {
      const found = await bisect({ ...measured, baseline }, batch.file.folder, (commit, isSettled) =>
        compareWith(commit, scenario, options, folder, { ...measuring, isSettled }),
      );
      if (found) measured.against = await addToAgainst(folder, { bisect: found });
    }
    const files = batchFiles(folder);
    const linked = await withLinks(analyzeBatch({ ...measured, baseline }), batch.file.folder, folder);
    const report = withGate(withSource(linked, options.source), options, batch.variants);
    await writeOutputs(report, { file: files.html, json: files.json });
    await writeOutputs(report, options);
    const index = await writeIndex(root);
    tell({ kind: 'stored', report, folder, html: files.html, index });
    await page?.endOn(files.html);
    interruption().throwIfAborted();
    return report;
  } finally {
    clearProgress();
    page?.close();
    await lock.release();
  }
}

/** One step of --bisect: the same comparison against another commit, in a folder under that of the first. */
async function compareWith(commit: string, scenario: string, first: Options, parent: string, measuring: Measuring) {
  const options = { ...first, against: commit, bisect: undefined };
  const folder = join(batchFiles(parent).bisect, commit);
  const { measured } = await measureBatch(await prepare(scenario, options), {
    ...measuring,
    makeFolder: () => mkdir(folder, { recursive: true }).then(() => folder),
    command: commandLine(['run', scenario], options, runFlags),
    withGate: (report) => report,
  });
  return { ...measured, baseline: null };
}

/** Finds whatever is wrong with the scenario or the options, before any load. */
async function prepare(scenario: string, options: Options): Promise<Prepared> {
  const file = scenarioOf(scenario, options);
  const stages = options.stages === undefined ? undefined : parseStages(options.stages);
  checkSource(options.source);
  options.budget?.forEach(parseBudget);
  if (options.full && !file.scenario.full) {
    throw new InputError(`--full cannot take effect: ${file.name} has no \`full\` block.`);
  }
  const trees = await planTrees(await planScenario(file, { ...options, stages }), options);
  const { settings, variants } = trees.batch;

  await checkDestinations(await destinationsOf(options), [
    file.path,
    ...engineNames.map((name) => settings[name]).flatMap((script) => (script ? resolve(file.folder, script) : [])),
    ...variants.map(({ script }) => script),
    ...(options.baseline ? [options.baseline, batchFiles(options.baseline).json] : []),
  ]);
  checkGateVariants(options.gateVariant, variants);
  const hasLimit = settings.budget?.some((budget) => !parseBudget(budget).relativeToBaseline);
  const hasFirst = variants.length > 1 && Boolean(settings.budget?.length);
  const isGated = Boolean(options.gate || options.gateVariant);
  if (isGated && !hasLimit && !hasFirst && !options.baseline && options.against === undefined) {
    throw new RunError(
      `The gate cannot be judged: ${file.name} has no absolute budget. Give --budget or --baseline, or with a relative budget a second variant.`,
    );
  }
  const batch = withMaxTime(trees.batch, { ...options, isGated });
  return { ...trees, batch, baseline: options.baseline ? await readBaseline(options.baseline) : null };
}
