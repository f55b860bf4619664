import { join } from 'node:path';
import { cacheFolder } from './cache.js';
import { provide } from './provide.js';
import type { Recipe } from './recipe.js';
import { micromamba } from './recipes/micromamba.js';
import { runStep } from './step.js';

/** The part of a recipe that installs a conda-forge package. The channel goes by name, so the user's mirrors apply. */
export function fromCondaForge(
  packageName: string,
  pinnedVersion: string,
): Pick<Recipe, 'pinnedVersion' | 'origin' | 'install'> {
  async function install(folder: string): Promise<void> {
    const { command } = await provide(micromamba);
    const state = join(cacheFolder(), 'conda');
    await runStep(`Installing ${packageName}`, {
      name: 'micromamba',
      command,
      args: [
        ...['create', '--yes', '--quiet', '--prefix', folder, '--root-prefix', state],
        ...['--override-channels', '--channel', 'conda-forge', `${packageName}=${pinnedVersion}`],
      ],
      env: { CONDA_PKGS_DIRS: join(state, 'pkgs'), XDG_CACHE_HOME: state, MAMBA_REGISTER_ENVS: 'false' },
    });
  }
  return { pinnedVersion, origin: 'conda-forge', install };
}

/** For a Linux whose own packages loadlab does not know. */
export function condaCommand(specification: string): string {
  return `micromamba create --prefix ~/${specification.split('=')[0]} --channel conda-forge ${specification}`;
}
