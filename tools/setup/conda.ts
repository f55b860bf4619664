import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { cacheFolder } from './cache.js';
import { provide } from './provide.js';
import type { Recipe, Tool } from './recipe.js';
import { micromamba } from './recipes/micromamba.js';
import { runStep } from './step.js';

/** The part of a recipe that installs a conda-forge package. The channel goes by name, so the user's mirrors apply. */
export function fromCondaForge(
  packageName: string,
  pinnedVersion: string,
  options: string[] = [],
): Pick<Recipe, 'pinnedVersion' | 'origin' | 'install'> {
  async function install(folder: string): Promise<void> {
    const { command } = await provide(micromamba);
    const state = join(cacheFolder(), 'conda');
    await runStep(`Installing ${packageName}`, {
      name: 'micromamba',
      command,
      args: [
        ...['create', '--yes', '--prefix', folder, '--root-prefix', state, ...options],
        ...['--override-channels', '--channel', 'conda-forge', `${packageName}=${pinnedVersion}`],
      ],
      env: confinedTo(state),
      errorLine:
        /^(error|critical) |(Download|Transfer) (error|finalized)|not loaded|does not exist|nothing provides|requires/,
    });
  }
  return { pinnedVersion, origin: 'conda-forge', install };
}

/** micromamba always lists a new prefix in `~/.conda`. So it gets another home, and is told where the settings are. */
function confinedTo(state: string): Tool['env'] {
  const usersFile = (...names: string[]) => names.map((name) => join(homedir(), name)).find((file) => existsSync(file));
  const { CONDARC, MAMBARC, NETRC, XDG_CONFIG_HOME } = process.env;
  return {
    HOME: state,
    USERPROFILE: state,
    XDG_CACHE_HOME: state,
    CONDA_PKGS_DIRS: join(state, 'pkgs'),
    CONDARC: CONDARC ?? usersFile('.condarc', '.conda/.condarc', '.conda/condarc'),
    MAMBARC: MAMBARC ?? usersFile('.mambarc', '.mamba/.mambarc', '.mamba/mambarc'),
    NETRC: NETRC ?? usersFile('.netrc', '_netrc'),
    XDG_CONFIG_HOME: XDG_CONFIG_HOME ?? usersFile('.config'),
  };
}

/** For a Linux whose own packages loadlab does not know. */
export function condaCommand(specification: string): string {
  return `micromamba create --prefix ~/${specification.split('=')[0]} --channel conda-forge ${specification}`;
}
