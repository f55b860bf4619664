import { clearProgress, despiteInterruption, interruption, say } from '../../caller.js';
import { ExplainedError } from '../../errors.js';
import { groupBy } from '../../model/numbers.js';
import { basename } from 'node:path';
import type { BatchPlan } from '../../scenario/plan/plan.js';
import type { VariantPlan } from '../../scenario/plan/variant-plan.js';
import { runBuild } from '../build.js';
import { changedSince, sourcesIn } from '../git/repository.js';
import { History } from './history.js';
import { Side, type Objection } from './side.js';
import { realPath, type Tree } from './tree.js';

/** The code that a batch runs, built and ready. */
export interface Code {
  /**
   * Does `work`, which starts the variant's service, until that service runs its own code or nothing more can be tried.
   * `refusal` then says what it ran, and what to do.
   */
  run<Value>(variant: VariantPlan, work: () => Promise<Value>): Promise<{ value: Value; refusal?: string }>;
  /**
   * The same, once, for a service that is up beside the other tree's. So nothing is built for it.
   * `isMended` says that the objection should not arise at its next start.
   */
  runBeside<Value>(
    variant: VariantPlan,
    work: () => Promise<Value>,
  ): Promise<{ value: Value; objection?: string; isMended?: boolean }>;
  /** After the runs: why it is not shown that each side ran its own code, though nothing speaks against it. */
  doubt?(): string | undefined;
}

async function treeOf({ name, folder }: VariantPlan, root: string): Promise<Tree> {
  const groups = groupBy(await sourcesIn(root), (path) => basename(path));
  return { name, folder, root: realPath(root), sources: new Map(groups.map((paths) => [basename(paths[0]!), paths])) };
}

function adviceFor({ settings }: BatchPlan): string {
  const build = settings.build
    ? 'Have `build` make or install all that `command` starts from the tree that it runs in'
    : 'Give the scenario a `build` that installs the tree that it runs in, such as `npm ci`, `pip install .` or `go build`';
  return `${build}, and name the project's files by relative paths.`;
}

/** Builds the ref's tree and the working tree, which are the batch's two variants, and does `work` with them. */
export async function withBothSides<Value>(
  batch: BatchPlan,
  roots: { ref: string; working: string; commit: string },
  batchFolder: string,
  work: (code: Code) => Promise<Value>,
): Promise<Value> {
  const history = new History();
  const ref = await treeOf(batch.variants[0]!, roots.ref);
  const working = await treeOf(batch.variants[1]!, roots.working);
  const pair = { ref, working, history, changed: await changedSince(working.root, roots.commit) };
  const [refSide, workingSide] = [new Side(ref, pair), new Side(working, pair)];
  /** The builds may write to one place, such as a venv, so each side's must be the last before it runs. */
  let mustRebuild = false;

  async function build(side: Side): Promise<void> {
    if (!batch.settings.build) return;
    clearProgress();
    await history.begin(side.tree, { isBuild: true });
    await runBuild(batch, batchFolder, { ...side.tree, env: side.environment() });
  }

  const sideOf = (variant: VariantPlan): Side => (variant === batch.variants[0] ? refSide : workingSide);
  const isOtherBuild = (side: Side): boolean => history.lastBuilt !== undefined && history.lastBuilt !== side.tree;

  function importOwn(side: Side, { what, strays }: Objection): boolean {
    const hasChanged = side.importOwn(strays);
    if (hasChanged) say(`    The service ${what}. It starts again with its own sources first in PYTHONPATH.`);
    return hasChanged;
  }

  const runBeside: Code['runBeside'] = async (variant, start) => {
    const side = sideOf(variant);
    const { value, objection } = await side.attempt(start);
    if (!objection) return { value };
    const isMended = !interruption().aborted && !isOtherBuild(side) && importOwn(side, objection);
    return { value, objection: `The service of ${variant.name} ${objection.what}.`, isMended };
  };

  const run: Code['run'] = async (variant, start) => {
    const side = sideOf(variant);
    for (;;) {
      if (mustRebuild && isOtherBuild(side)) await build(side);
      const { value, objection } = await side.attempt(start);
      if (!objection) return { value };
      const refusal = `The service of ${variant.name} ${objection.what}, so the two trees cannot be compared. ${adviceFor(batch)}`;
      if (interruption().aborted) return { value, refusal };
      if (isOtherBuild(side)) {
        mustRebuild = true;
        say(`    The service ${objection.what}. From here on, each tree is built again before its turn.`);
      } else if (!importOwn(side, objection)) return { value, refusal };
    }
  };

  const doubt = () =>
    refSide.isProven
      ? undefined
      : `No probe listed what the service of ${ref.name} loaded, and it was not seen to read the changed code in its own tree, so ` +
        'both sides may have run the same code. Let a probe load, or start the service from its sources; start a container with --build.';

  try {
    await build(refSide);
    await build(workingSide);
    return await work({ run, runBeside, doubt });
  } finally {
    // What the ref's build installed would stay in the user's environment, and may point at a tree that is about to go.
    if (history.lastBuilt === ref) {
      say(`So that nothing of ${ref.name} stays installed, the working tree is built last.`);
      await despiteInterruption(() => build(workingSide)).catch((error: unknown) => {
        if (!(error instanceof ExplainedError)) throw error;
        say(error.message);
      });
    }
  }
}
