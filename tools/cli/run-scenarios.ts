import { resolve } from 'node:path';
import type { Progress } from '../caller.js';
import { outputKeys } from '../commands/options.js';
import { RunError, exitCodes } from '../errors.js';
import { InputError, plan, run, type Plan, type RunOptions } from '../index.js';
import { bundledScenarioNames } from '../scenario/file.js';
import { scenarioOf } from '../scenario/one-line.js';
import { describeTime } from '../scenario/plan/describe.js';
import { conclude, openInBrowser, splitStdout } from './conclude.js';
import { stopInOrderOnSignals } from './signals.js';
import { printAnswer, printMessage, printProgress } from './terminal.js';

export type RunCommandOptions = RunOptions & { dryRun?: boolean; open?: boolean };
type Stored = Extract<Progress, { kind: 'stored' }>;
type Batch = { scenario: string; name: string; options: RunOptions };

const SCENARIO_MARK = '{scenario}';
/** Whoever gives one of these means a service of their own, and not all the bundled scenarios. */
const OF_OWN_SERVICE = [
  'url',
  'rate',
  'users',
  'duration',
  'request',
  'header',
  'data',
  'insecure',
  'cert',
  'key',
  'against',
  'bisect',
] as const;

/** `loadlab run`. Returns the exit code: the gravest of all its batches. */
export async function runScenarios(given: string[], { dryRun, open, ...flags }: RunCommandOptions): Promise<number> {
  const stranded = given.length === 0 && OF_OWN_SERVICE.find((flag) => flags[flag] !== undefined);
  if (stranded) {
    const usage =
      stranded === 'against' || stranded === 'bisect'
        ? '"loadlab run loadlab.yaml --against main"'
        : '"loadlab run https://api.example.com/orders --rate 200", or "loadlab run loadlab.yaml --url https://api.example.com"';
    throw new InputError(`--${stranded} needs something to run, as in ${usage}.`);
  }
  const signal = stopInOrderOnSignals();
  let batches = batchesOf(given.length > 0 ? given : bundledScenarioNames(), { ...flags, signal });
  const isSeveral = batches.length > 1;
  let exitCode: number = exitCodes.done;
  /** One scenario's failure does not stop the others. */
  const survive = (name: string) => (error: unknown) => {
    if (!(error instanceof RunError) || !isSeveral) throw error;
    printMessage(`${name}: ${error.message}`);
    exitCode = Math.max(exitCode, error.exitCode);
  };

  // A mistake in the last scenario must not show only after the others have run.
  if (dryRun || isSeveral) {
    const plans = new Map<Batch, Plan>();
    for (const batch of batches) {
      await plan(batch.scenario, { ...splitStdout(batch.options)[0], onProgress: printProgress }).then(
        (planned) => plans.set(batch, planned),
        survive(batch.name),
      );
    }
    batches = [...plans.keys()];
    const time = describeTime([...plans.values()].map((planned) => planned.seconds));
    if (dryRun) {
      const descriptions = [...plans.values()].map(({ description }) => description);
      printAnswer(descriptions.join('\n') + (plans.size > 1 ? `\nIn all: ${time}\n` : ''));
      return exitCode;
    }
    printMessage(`${plans.size} scenarios${flags.full ? ' at full size' : ''}: ${time}.`);
  }

  let page: string | undefined;
  for (const batch of batches) {
    const [options, printed] = splitStdout(batch.options);
    let stored: Stored | undefined;
    const onProgress = (progress: Progress): void => {
      if (progress.kind === 'stored') stored = progress;
      else printProgress(progress);
      if (progress.kind === 'live' && open) void openInBrowser(progress.url);
    };
    if (isSeveral) printMessage('');
    try {
      await run(batch.scenario, { ...options, onProgress }).catch(survive(batch.name));
    } finally {
      // An interrupted batch has a report too.
      if (stored) {
        page = isSeveral ? stored.index : stored.html;
        const isGated = Boolean(options.gate ?? options.gateVariant);
        exitCode = Math.max(exitCode, await conclude(stored.report, { html: stored.html, printed, isGated }));
      }
    }
  }
  if (page && isSeveral) printAnswer(`\nAll reports: ${page}\n`);
  if (page && open && !flags.live) await openInBrowser(resolve(page));
  return exitCode;
}

function batchesOf(scenarios: string[], options: RunOptions): Batch[] {
  const files = scenarios.map((scenario) => scenarioOf(scenario, {}));
  const pathKeys = [...outputKeys, 'baseline' as const];
  const shared = pathKeys.find((key) => files.length > 1 && options[key]?.includes(SCENARIO_MARK) === false);
  if (shared) throw new InputError(`--${shared} serves one scenario. Run one, or put ${SCENARIO_MARK} in its path.`);

  const someHaveFullSize = files.some(({ scenario }) => scenario.full);
  return files.map(({ argument, name, scenario }) => {
    const own = { ...options };
    for (const key of pathKeys) own[key] = options[key]?.replaceAll(SCENARIO_MARK, () => name);
    if (someHaveFullSize && !scenario.full) delete own.full;
    return { scenario: argument, name, options: own };
  });
}
