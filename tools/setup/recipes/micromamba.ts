import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { RunError } from '../../errors.js';
import { downloadChecked } from '../download.js';
import { ask, type Recipe, suitableVersion } from '../recipe.js';

const VERSION = '2.9.0';
const RELEASES = 'https://github.com/mamba-org/micromamba-releases/releases/download';

const CONDA_PLATFORMS: Record<string, string> = {
  'linux x64': 'linux-64',
  'linux arm64': 'linux-aarch64',
  'linux ppc64': 'linux-ppc64le',
  'darwin x64': 'osx-64',
  'darwin arm64': 'osx-arm64',
  'win32 x64': 'win-64',
  // Windows on Arm runs x64 programs, and conda-forge has few of its own for it.
  'win32 arm64': 'win-64',
};

export const micromamba: Recipe = {
  name: 'micromamba',
  title: 'micromamba',
  homeVariable: 'MAMBA_EXE',
  program: 'micromamba',
  places: ['bin/micromamba'],
  async inspect(command) {
    const rule = { title: 'micromamba', pattern: /^(\d+\.\d+\.\d+)/m, oldest: '2' };
    const version = suitableVersion(await ask(command, ['--version']), rule);
    return { version, command, args: [], env: {}, home: dirname(command) };
  },
  pinnedVersion: VERSION,
  origin: "its makers' releases",
  async install(folder) {
    const system = `${process.platform} ${process.arch}`;
    const platform = CONDA_PLATFORMS[system];
    if (!platform) throw new RunError(`It is not made for ${system}.`);
    const releases = (process.env.LOADLAB_MICROMAMBA_RELEASES || RELEASES).replace(/\/$/, '');
    const program = await downloadChecked(`${releases}/${VERSION}-0/micromamba-${platform}`);
    const file = process.platform === 'win32' ? 'micromamba.exe' : 'micromamba';
    await mkdir(folder);
    await writeFile(join(folder, file), program, { mode: 0o755 });
  },
  manual: {
    linux: 'bash <(curl -fsSL https://micro.mamba.pm/install.sh)',
    darwin: 'brew install micromamba',
    win32: 'winget install --exact --id Mamba.Micromamba',
  },
};
