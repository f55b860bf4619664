import { runChild, type Environment } from '../process/child.js';
import type { VariantPlan } from '../scenario/plan/variant-plan.js';
import { runFiles } from '../store/layout.js';
import { currentSide } from './against/side.js';

const HOOK_LIMIT_SECONDS = 600;

/** Runs the scenario's `before` or `after` command, if it has one, with the addresses of what its service needs. */
export async function runHook(
  hook: 'before' | 'after',
  plan: VariantPlan,
  folder: string,
  addresses: Environment,
): Promise<void> {
  const command = plan.settings[hook];
  if (!command) return;
  await runChild({
    name: `The \`${hook}\` command`,
    command,
    shell: true,
    cwd: plan.folder,
    logFile: runFiles(folder).log(hook),
    leavesDaemons: true,
    limitSeconds: HOOK_LIMIT_SECONDS,
    // Passed as variables and never pasted into the command, so that a name cannot be run.
    env: {
      ...(currentSide()?.environment(addresses) ?? addresses),
      LOADLAB_VARIANT: plan.name,
      LOADLAB_RUN_FOLDER: folder,
      LOADLAB_SERVER_FILE: runFiles(folder).server,
      LOADLAB_SERVER_STACKS_FILE: runFiles(folder).stacks,
    },
  });
}
