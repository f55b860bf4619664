import { existsSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { analyzeBatch } from '../analyze/report.js';
import { InputError } from '../errors.js';
import type { Budget, Report } from '../model/report.js';
import { version } from '../paths.js';
import type { Batch } from './batch.js';
import { identityOf } from './destinations.js';
import { readFiles, type FileOptions } from './files.js';
import { kindOf, type Input } from './inputs.js';

export interface BuildOptions extends Omit<FileOptions, 'budgets'> {
  title: string | undefined;
  budgets: Budget[] | undefined;
  baseline: string | undefined;
  metric: string | undefined;
  command: string;
}

// Stored files are checked with zod, which a plain result file should not have to wait for.
const readReport = async (path: string): Promise<Report> => (await import('./stored-report.js')).readReport(path);

/** Makes one report of result files, result folders and earlier reports. */
export async function buildReport(inputs: Input[], options: BuildOptions): Promise<Report> {
  checkInputs(inputs, options);
  const [first] = inputs;
  const isAlone = first !== undefined && inputs.length === 1 && first.name === undefined;
  if (isAlone && kindOf(first.path) === 'report' && !options.budgets && !options.baseline && !options.metric) {
    const report = await readReport(first.path);
    return { ...report, title: options.title ?? report.title };
  }

  const storedBaseline = isAlone && kindOf(first.path) === 'folder' ? join(first.path, 'baseline.json') : '';
  const baselinePath = options.baseline ?? (existsSync(storedBaseline) ? storedBaseline : undefined);
  const baseline = baselinePath ? await readReport(baselinePath) : null;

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
    else if (!files.includes(input)) parts.push({ input, batch: await batchOfStored(input.path, budgets) });
  }
  const batch = combine(parts, options.command);
  return analyzeBatch({
    ...batch,
    title: options.title ?? batch.title,
    metric: options.metric ?? batch.metric,
    baseline,
  });
}

function checkInputs(inputs: Input[], { merge, servers, times }: BuildOptions): void {
  const identities = inputs.map(({ path }) => identityOf(path));
  const twice = inputs.find((_, index) => identities.indexOf(identities[index] ?? '') !== index);
  // Two names for one file are harmless. As repeats or merged parts, its requests would count twice.
  if (
    twice &&
    (merge ||
      twice.path === '-' ||
      inputs.some(
        (other, index) => other !== twice && other.name === twice.name && identities[index] === identityOf(twice.path),
      ))
  ) {
    throw new InputError(`${twice.path} is given twice. Name each file once.`);
  }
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

async function batchOfStored(path: string, budgets: Budget[] | undefined): Promise<Batch> {
  if (kindOf(path) === 'folder') return (await import('./folder.js')).readFolder(path, budgets);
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
    variants: report.variants.map((variant) => ({ ...variant, capacitySearch: false })),
    warnings: report.warnings.filter(({ code }) => code === 'batch-incomplete'),
  };
}

/** Puts batches side by side. A batch's name goes before its variants', and the same name again adds repeats. */
function combine(parts: { input: Input; batch: Batch }[], command: string): Batch {
  const [{ input: firstInput, batch: first }] = parts as [(typeof parts)[number]];
  if (parts.length === 1 && firstInput.name === undefined) return first;

  const names = parts.flatMap(({ batch }) => batch.variants.map(({ name }) => name));
  const clash = new Set(names).size < names.length;
  const variants: Batch['variants'] = [];
  for (const { input, batch } of parts) {
    const prefix =
      input.name ??
      (clash
        ? labelOf(
            input.path,
            parts.map((part) => part.input.path),
          )
        : undefined);
    const rename = (name: string): string =>
      !prefix ? name : input.name && batch.variants.length === 1 ? prefix : `${prefix}: ${name}`;
    for (const variant of batch.variants) {
      const same = variants.find(({ name }) => name === rename(variant.name));
      const earlierRepeats = Math.max(0, ...(same?.runs.map(({ repeat }) => repeat) ?? []));
      if (same) same.runs.push(...variant.runs.map((run) => ({ ...run, repeat: run.repeat + earlierRepeats })));
      else
        variants.push({
          ...variant,
          name: rename(variant.name),
          group: rename(variant.group),
          runs: [...variant.runs],
        });
    }
  }
  if (new Set(variants.map(({ capacitySearch }) => capacitySearch)).size > 1) {
    throw new InputError('A capacity search cannot be compared with a plain run. Report them separately.');
  }
  const sweptSetting = parts.every(({ batch }) => batch.sweptSetting === first.sweptSetting)
    ? first.sweptSetting
    : null;
  return {
    ...first,
    command,
    loadlabVersion: version,
    sweptSetting,
    variants,
    warnings: parts.flatMap(({ batch }) => batch.warnings ?? []),
  };
}

function labelOf(path: string, all: string[]): string {
  const short = (each: string): string => basename(resolve(each));
  return all.filter((other) => short(other) === short(path)).length > 1 ? path : short(path);
}
