import { statSync } from 'node:fs';
import { InputError } from '../../errors.js';
import type { Choice } from '../../model/choice.js';
import type { Recording } from '../../model/recording.js';
import type { Budget } from '../../model/report.js';
import type { BatchVariant } from './batch.js';
import { withNames, type Input } from './inputs.js';
import { measureRun, readWithProgress, withChoice } from './measure.js';
import type { TimeOptions } from './measurement.js';

export interface FileOptions {
  servers: Input[];
  merge: boolean;
  times: TimeOptions;
  budgets: Budget[];
  choice: Choice;
}

interface FileRun {
  name: string;
  paths: string[];
}

/** Measures engines' result files: each is a variant, a repeat of one, or with `merge` a part of one run. */
export async function readFiles(
  inputs: Input[],
  { servers, merge, times, budgets, choice }: FileOptions,
): Promise<BatchVariant[]> {
  const runs = merge ? mergedRuns(inputs) : withNames(inputs).map(({ name, path }) => ({ name, paths: [path] }));
  const names = [...new Set(runs.map(({ name }) => name))];
  const stray = servers.find(({ name }) => name !== undefined && !names.includes(name));
  if (stray)
    throw new InputError(`--server names "${stray.name}", which is no input. The inputs are: ${names.join(', ')}.`);

  const stacks = await stacksAmong(servers);
  const figures = servers.filter((server) => !stacks.includes(server));
  const variants: BatchVariant[] = [];
  for (const name of names) {
    const own = runs.filter((run) => run.name === name);
    const variant: BatchVariant = { name, group: name, settings: {}, skipped: null, runs: [], capacitySearch: false };
    for (const [index, run] of own.entries()) {
      const files = { serverFile: serverFileOf(run, runs, figures), stacksFile: serverFileOf(run, runs, stacks) };
      const counted = withChoice(await readRun(run.paths, times, choice), null, choice);
      if (counted.problem) throw new InputError(`${run.paths.join(', ')}: ${counted.problem}`);
      variant.runs.push(await measureRun({ ...counted, ...files, times, repeat: index + 1, budgets }));
    }
    variants.push(variant);
  }
  return variants;
}

/** Looking into a pipe would use up what it holds, so only files can be stacks. */
async function stacksAmong(servers: Input[]): Promise<Input[]> {
  const files = servers.filter(({ path }) => statSync(path, { throwIfNoEntry: false })?.isFile());
  if (files.length === 0) return [];
  const { holdsOnlyStacks } = await import('../../read/stacks.js');
  const areStacks = await Promise.all(files.map(({ path }) => holdsOnlyStacks(path)));
  return files.filter((_, index) => areStacks[index]);
}

/** Files of one name make one run; so do all that have none. */
function mergedRuns(inputs: Input[]): FileRun[] {
  return [...new Set(inputs.map(({ name }) => name))].map((name) => ({
    name: name ?? 'merged',
    paths: inputs.filter((input) => input.name === name).map(({ path }) => path),
  }));
}

/** One file serves all the runs that it is given for, as a server's log can; several go to them in order. */
function serverFileOf(run: FileRun, runs: FileRun[], servers: Input[]): string | undefined {
  const hasOwn = ({ name }: FileRun): boolean => servers.some((server) => server.name === name);
  const files = servers.filter(({ name }) => name === (hasOwn(run) ? run.name : undefined));
  const served = runs.filter((other) => (hasOwn(run) ? other.name === run.name : !hasOwn(other)));
  if (files.length > 1 && files.length !== served.length) {
    throw new InputError(
      `${files.length} server files were given for ${served.length} run(s). Give one for all, or one for each.`,
    );
  }
  return files[files.length > 1 ? served.indexOf(run) : 0]?.path;
}

async function readRun(paths: string[], times: TimeOptions, choice: Choice): Promise<Recording> {
  const recordings: Recording[] = [];
  for (const path of paths) recordings.push(await readWithProgress(path, times, choice));
  const [only] = recordings;
  return only && recordings.length === 1 ? only : (await import('../../read/merge.js')).mergeRecordings(recordings);
}
