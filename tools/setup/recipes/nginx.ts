import { dirname } from 'node:path';
import { condaCommand, fromCondaForge } from '../conda.js';
import { ask, type Recipe, suitableVersion } from '../recipe.js';

export const nginx: Recipe = {
  name: 'nginx',
  title: 'nginx',
  program: 'nginx',
  places: ['sbin/nginx', 'bin/nginx'],
  async inspect(command) {
    // 1.19.5 added -e, without which nginx opens the system's error log.
    const rule = { title: 'nginx', pattern: /nginx\/(\d+\.\d+\.\d+)/, oldest: '1.19.5' };
    const version = suitableVersion(await ask(command, ['-v']), rule);
    return { version, command, args: [], env: {}, home: dirname(dirname(command)) };
  },
  ...fromCondaForge('nginx', '1.31.1'),
  // Its makers call the Windows build a beta, from which no high performance should be expected.
  manual: {
    linux: condaCommand('nginx'),
    linuxPackages: { 'apt-get': 'nginx', dnf: 'nginx', pacman: 'nginx', apk: 'nginx' },
    darwin: 'brew install nginx',
  },
};
