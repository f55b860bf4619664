import { copyFile, mkdir } from 'node:fs/promises';
import { clearProgress, say, showProgress } from '../caller.js';
import { ExplainedError } from '../errors.js';
import type { VariantPlan } from '../scenario/plan/variant-plan.js';
import { runFiles } from '../store/layout.js';
import { runHook } from './hooks.js';
import { inScope } from './scope.js';
import { maskFolder } from './secrets.js';
import { warmUp } from './send.js';
import { withDependencies } from './services/dependencies.js';
import { keepStacks } from './stacks.js';
import { targets } from './targets/list.js';

const SECONDS = 5;

/** Runs a variant briefly with inlining off, and leaves its stacks beside those of each of these runs. It is not measured. */
export async function reveal(plan: VariantPlan, runFolders: string[]): Promise<void> {
  const [folder, ...others] = runFolders.map((each) => runFiles(each).revealing) as [string, ...string[]];
  const files = runFiles(folder);
  say(`${plan.name}: no stack shows your own code. A short run without inlining follows, and counts in no figure.`);
  for (const each of [folder, ...others]) await mkdir(each, { recursive: true });
  try {
    await withDependencies(plan, folder, async (dependencies) => {
      await runHook('before', plan, folder, dependencies.env);
      await inScope(async (scope) => {
        const context = { settings: plan.settings, project: plan.folder, folder, serverFile: files.server };
        const target = await targets[plan.target].start({
          ...scope,
          ...context,
          dependencies,
          stacksFile: keepStacks(scope, folder),
          isRevealing: true,
        });
        const onProgress = () => showProgress('    looking for the line');
        await warmUp({ plan, target, scratchFolder: scope.scratchFolder, onProgress }, SECONDS, folder);
      }).finally(() => runHook('after', plan, folder, dependencies.env));
    });
    for (const other of others) await copyFile(files.stacks, runFiles(other).stacks);
  } catch (error) {
    if (!(error instanceof ExplainedError)) throw error;
    say(`    That run did not finish, so the line stays unknown. Its logs are in ${folder}`);
  } finally {
    clearProgress();
    await maskFolder(folder);
  }
}
