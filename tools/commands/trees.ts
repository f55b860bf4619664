import { mkdir } from 'node:fs/promises';
import { InputError } from '../errors.js';
import type { Origin } from '../model/source.js';
import { withBothSides, type Code } from '../run/against/sides.js';
import { runBuild } from '../run/build.js';
import { findRevision, sourceOf } from '../run/git/repository.js';
import { inWorktree, newWorktreePath } from '../run/git/worktree.js';
import { withSeeds } from '../run/services/database.js';
import { planAgainst } from '../scenario/plan/against.js';
import type { BatchPlan } from '../scenario/plan/plan.js';
import type { RunOptions } from './options.js';

export interface Trees {
  batch: BatchPlan;
  origin: Origin;
  /** Every tree that the batch runs exists for as long as `work` takes. */
  checkedOut: <Value>(work: () => Promise<Value>) => Promise<Value>;
  /** Builds the trees that are checked out, loads their seeds, and does `work` with their code. */
  built: <Value>(batchFolder: string, work: (code: Code) => Promise<Value>) => Promise<Value>;
}

async function workingTreeAlone(batch: BatchPlan): Promise<Trees> {
  return {
    batch,
    origin: { source: await sourceOf(batch.file.folder) },
    checkedOut: (work) => work(),
    async built(batchFolder, work) {
      await runBuild(batch, batchFolder);
      const run: Code['run'] = async (_, start) => ({ value: await start() });
      return withSeeds(batch, batchFolder, () => work({ run, runBeside: run }));
    },
  };
}

/** Settles which code a batch runs: the working tree alone, or a commit and the working tree. */
export async function planTrees(
  batch: BatchPlan,
  { against, baseline, bisect }: Pick<RunOptions, 'against' | 'baseline' | 'bisect'>,
): Promise<Trees> {
  if (bisect && against === undefined)
    throw new InputError('--bisect needs a commit that was still good, as in --against main --bisect.');
  if (against === undefined) return workingTreeAlone(batch);
  if (baseline)
    throw new InputError('--against makes its own baseline, so --baseline cannot take effect. Drop one of them.');
  const revision = await findRevision(batch.file.folder, against);
  const tree = newWorktreePath();
  const both = planAgainst(batch, revision, tree);
  return {
    batch: both,
    origin: { source: await sourceOf(batch.file.folder), against: { ref: revision.ref, commit: revision.commit } },
    checkedOut: (work) =>
      inWorktree(revision, tree, async () => {
        // A scenario's folder may be newer than the commit that it is run against.
        for (const { folder } of both.variants) await mkdir(folder, { recursive: true });
        return work();
      }),
    built: (batchFolder, work) =>
      withBothSides(both, { ref: tree, working: revision.root, commit: revision.commit }, batchFolder, (code) =>
        withSeeds(both, batchFolder, () => work(code)),
      ),
  };
}
