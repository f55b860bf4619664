import { existsSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { InputError } from '../errors.js';
import { readStored, writeJson } from './json.js';
import { batchFiles, runFiles } from './layout.js';
import { batchRecordSchema, runRecordSchema, type BatchRecord, type RunRecord } from './records.js';
import { withServerFile } from './unfinished.js';

/** The folders at any depth that hold their own record, in the order in which they were made. */
async function foldersWithRecord(root: string, filesOf: (folder: string) => { record: string }): Promise<string[]> {
  return (await readdir(root, { recursive: true }))
    .map((file) => join(root, file))
    .filter((path) => path === filesOf(dirname(path)).record)
    .sort(new Intl.Collator('en', { numeric: true }).compare)
    .map((path) => dirname(path));
}

export async function readBatchRecord(folder: string): Promise<BatchRecord> {
  const { record } = batchFiles(folder);
  if (existsSync(record)) return readStored(record, batchRecordSchema, 'a batch record');
  const inside = (await foldersWithRecord(folder, batchFiles)).at(-1);
  const advice = inside ? `Name one batch, such as ${inside}.` : 'Name the result files in it instead.';
  throw new InputError(`${folder} is not a result folder: it has no batch.json. ${advice}`);
}

/** Adds what was learnt after the runs of `--against` to the batch's record, and gives the whole. */
export async function addToAgainst(folder: string, more: Partial<BatchRecord['against']>) {
  const record = await readBatchRecord(folder);
  const against = { ...record.against!, ...more };
  await writeJson(batchFiles(folder).record, { ...record, against });
  return against;
}

/** Adds the links to the blamed files, which are known only after the runs. */
export async function replaceSource(folder: string, source: BatchRecord['source']): Promise<void> {
  await writeJson(batchFiles(folder).record, { ...(await readBatchRecord(folder)), source });
}

export async function readRunRecords(folder: string): Promise<{ runFolder: string; record: RunRecord }[]> {
  const { runs } = batchFiles(folder);
  return Promise.all(
    (existsSync(runs) ? await foldersWithRecord(runs, runFiles) : []).map(async (runFolder) => ({
      runFolder,
      record: withServerFile(runFolder, await readStored(runFiles(runFolder).record, runRecordSchema, 'a run record')),
    })),
  );
}
