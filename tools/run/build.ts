import { say } from '../caller.js';
import { runChild, type Environment } from '../process/child.js';
import type { BatchPlan } from '../scenario/plan/plan.js';
import { batchFiles } from '../store/layout.js';

/** Runs the scenario's `build` command, in its own folder or else in that of one side of `--against`. */
export async function runBuild(
  { settings, file }: BatchPlan,
  batchFolder: string,
  side?: { name: string; folder: string; env: Environment },
): Promise<void> {
  if (!settings.build) return;
  const where = side ? ` for ${side.name}` : '';
  say(`Building${where}`);
  await runChild({
    name: `The \`build\` command${where}`,
    command: settings.build,
    shell: true,
    cwd: side?.folder ?? file.folder,
    env: side?.env,
    logFile: batchFiles(batchFolder).buildLog,
  });
}
