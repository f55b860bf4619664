import { existsSync } from 'node:fs';
import { analyzeBatch } from '../../analyze/batch/report.js';
import { withoutStaleRecovery } from '../../analyze/judge/recovery.js';
import { InputError } from '../../errors.js';
import type { Choice } from '../../model/choice.js';
import type { Budget, Report } from '../../model/report.js';
import { version } from '../../paths.js';
import { wasJudgedLeniently } from '../../store/earlier-runs.js';
import { batchFiles } from '../../store/layout.js';
import type { Batch } from './batch.js';
import { checkChoice, checkEffect } from './choice.js';
import { combine } from './combine.js';
import { identityOf } from './destinations.js';
import { readFiles, type FileOptions } from './files.js';
import { kindOf, type Input } from './inputs.js';

export interface BuildOptions extends Omit<FileOptions, 'budgets'> {
  title: string | undefined;
  budgets: Budget[] | undefined;
  baseline: string | undefined;
  metric: string | undefined;
  command: string;
  isGated: boolean;
}

// Stored files are checked with zod, which a plain result file should not have to wait for.
const readReport = async (path: string): Promise<Report> => (await import('../../store/report.js')).readReport(path);

/** Makes one report of result files, result folders and earlier reports. */
export async function buildReport(inputs: Input[], options: BuildOptions): Promise<Report> {
  checkInputs(inputs, options);
  checkChoice(options.choice, inputs);
  const [first] = inputs;
  const isAlone = first !== undefined && inputs.length === 1 && first.name === undefined;
  if (isAlone && kindOf(first.path) === 'report' && !options.budgets && !options.baseline && !options.metric) {
    const report = await readReport(first.path);
    const isOutdated = report.variants.some(({ runs }) => runs.some(wasJudgedLeniently));
    if (!(options.isGated && isOutdated)) return { ...report, title: options.title ?? report.title };
  }

  const storedBaseline = isAlone && kindOf(first.path) === 'folder' ? batchFiles(first.path).baseline : '';
  const baselinePath = options.baseline ?? (existsSync(storedBaseline) ? storedBaseline : undefined);
  const baseline = baselinePath ? await baselineOf(baselinePath, inputs, options) : null;

  const files = inputs.filter(({ path }) => kindOf(path) === 'results');
  const parts: { input: Input; batch: Batch }[] = [];
  for (const input of inputs) {
    // The first input's budgets judge them all.
    const budgets = options.budgets ?? parts[0]?.batch.budgets;
    if (input === files[0])
      parts.push({
        input: { name: undefined, path: 'files' },
        batch: await batchOfFiles(files, budgets ?? [], options),
      });
    else if (!files.includes(input))
      parts.push({ input, batch: await batchOfStored(input.path, budgets, options.choice) });
  }
  const batch = combine(parts, options.command);
  checkEffect(options.choice, batch);
  return analyzeBatch({
    ...batch,
    title: options.title ?? batch.title,
    metric: options.metric ?? batch.metric,
    baseline,
  });
}

/** An engine's result file is read as the inputs are. */
async function baselineOf(path: string, inputs: Input[], options: BuildOptions): Promise<Report> {
  const judged = inputs.map((input) => input.path);
  const stored = async () => (await import('../../store/listings.js')).readBaseline(path, judged);
  if (!existsSync(path) || kindOf(path) !== 'results') return stored();
  try {
    const batch = await batchOfFiles([{ name: undefined, path }], [], { ...options, servers: [], merge: false });
    return analyzeBatch({ ...batch, baseline: null });
  } catch (error) {
    // A report whose keys were reordered looks like no report at its start.
    return stored().catch(() => Promise.reject(error as Error));
  }
}

function checkInputs(inputs: Input[], { merge, servers, times }: BuildOptions): void {
  // Two names for one file are harmless. As repeats or merged parts, its requests would count twice.
  const keys = inputs.map(({ name, path }) => (path === '-' ? path : `${name}=${identityOf(path)}`));
  const twice = inputs[keys.findIndex((key, index) => keys.indexOf(key) !== index)];
  if (twice) throw new InputError(`${twice.path} is given twice. Name each file once.`);
  const stored = inputs.filter(({ path }) => kindOf(path) !== 'results');
  if (merge && stored[0]) throw new InputError(`--merge joins engines' result files, which ${stored[0].path} is not.`);
  if (stored.length === inputs.length && (servers.length > 0 || times.timeZone || times.dateFormat)) {
    throw new InputError(
      "--server, --time-zone and --date-format apply to result files. Name the engine's file inside the folder.",
    );
  }
  if (times.clockOffsetMs !== undefined && servers.length === 0) throw new InputError('--clock-offset needs --server.');
}

async function batchOfFiles(files: Input[], budgets: Budget[], options: BuildOptions): Promise<Batch> {
  const variants = await readFiles(files, { ...options, budgets });
  const [only] = variants;
  // A lone file is usually result.json, and its title says more.
  if (only && variants.length === 1 && files[0]?.name === undefined && options.title)
    only.name = only.group = options.title;
  const title =
    variants.length > 3 ? `${variants.length} variants` : variants.map(({ name }) => name).join(' against ');
  return {
    title,
    question: null,
    command: options.command,
    loadlabVersion: version,
    metric: null,
    sweptSetting: null,
    budgets,
    variants,
    warnings: [],
  };
}

async function batchOfStored(path: string, budgets: Budget[] | undefined, choice: Choice): Promise<Batch> {
  if (kindOf(path) === 'folder') return (await import('./folder.js')).readFolder(path, budgets, choice);
  const report = await readReport(path);
  if (report.variants.some(({ capacity }) => capacity)) {
    throw new InputError(
      `${path} keeps only a summary of its capacity search. To judge that again, name its result folder.`,
    );
  }
  return {
    ...report,
    metric: report.primaryMetric.name,
    sweptSetting: report.sweep?.setting ?? null,
    budgets: budgets ?? report.budgets,
    variants: report.variants.map((variant) => ({
      ...variant,
      runs: variant.runs.map((run) => withoutStaleRecovery(run, report.budgets, budgets ?? report.budgets)),
      capacitySearch: false,
    })),
    warnings: report.warnings.filter(({ code }) => code === 'batch-incomplete'),
  };
}
