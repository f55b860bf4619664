// Where everything lies in a results folder. docs/results.md draws it.
import { join } from 'node:path';

/** A name that is safe as a folder on every system. */
export function folderNameOf(text: string): string {
  const name = text.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, '-');
  return name.replace(/^-|-$/g, '').slice(0, 48) || 'unnamed';
}

export const resultsFiles = (root: string) => ({ index: join(root, 'index.html'), lock: join(root, '.lock') });

export const batchFiles = (folder: string) => ({
  record: join(folder, 'batch.json'),
  /** The copy of the report that the batch was judged against. */
  baseline: join(folder, 'baseline.json'),
  buildLog: join(folder, 'build.log'),
  seedLog: join(folder, 'seed.log'),
  runs: join(folder, 'runs'),
  /** Holds a batch for each commit that --bisect tried. */
  bisect: join(folder, 'bisect'),
  /** A batch of its own: the rounds at one rate that follow a capacity search. */
  cpuRounds: join(folder, 'cpu-rounds'),
  html: join(folder, 'report.html'),
  json: join(folder, 'report.json'),
});

/** Of a run, or of one step of a search. Each engine names its own result file. */
export const runFiles = (folder: string) => ({
  record: join(folder, 'run.json'),
  server: join(folder, 'server.jsonl'),
  prometheus: join(folder, 'prometheus.json'),
  stacks: join(folder, 'stacks.jsonl'),
  calls: join(folder, 'calls.json'),
  /** The logs and stacks of the extra run, which reveals calls and inlined lines. It has no record. */
  extraRun: join(folder, 'revealing'),
  log: (program: string) => join(folder, `${program}.log`),
});

export const isGzip = (path: string): boolean => path.endsWith('.gz');
export const isLog = (path: string): boolean => path.endsWith('.log');

/** Positions and steps are counted from 1. */
export function runFolderOf(batchFolder: string, position: number, variant: string): string {
  return join(batchFiles(batchFolder).runs, `${String(position).padStart(3, '0')}-${folderNameOf(variant)}`);
}

export function stepFolderOf(runFolder: string, step: number): string {
  return join(runFolder, `step-${String(step).padStart(2, '0')}`);
}
