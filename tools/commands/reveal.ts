import { dirname, join } from 'node:path';
import { interruption } from '../caller.js';
import { InputError } from '../errors.js';
import type { Run } from '../model/run.js';
import type { Code } from '../run/against/sides.js';
import { reveal } from '../run/reveal.js';
import { runtimes } from '../runtimes/list.js';
import type { BatchPlan } from '../scenario/plan/plan.js';
import { startsServer } from '../run/targets/list.js';
import { readRunRecords } from '../store/folder.js';
import type { Batch } from './reporting/batch.js';

function mayBeInlined({ culprits, server }: Run): boolean {
  const runtime = Object.entries(runtimes).find(([name]) => name === server?.runtime)?.[1];
  return culprits?.[0]?.function === null && runtime?.revealingEnvironment !== undefined;
}

/** After all measuring, looks for the lines that inlining hid. Returns whether the folder has gained anything. */
export async function revealCulprits(plan: BatchPlan, code: Code, measured: Batch, folder: string): Promise<boolean> {
  const hidden = plan.variants.filter(
    (each) =>
      startsServer(each) && measured.variants.some(({ name, runs }) => name === each.name && runs.some(mayBeInlined)),
  );
  for (const variant of hidden) {
    if (interruption().aborted) break;
    // The steps of a search share one server, and its files.
    const folders = (await readRunRecords(folder)).flatMap(({ runFolder, record }) =>
      record.variant === variant.name && record.server ? dirname(join(runFolder, record.server.file)) : [],
    );
    const { refusal } = await code.run(variant, () => reveal(variant, [...new Set(folders)]));
    if (refusal) throw new InputError(refusal);
  }
  return hidden.length > 0;
}
