import { dirname } from 'node:path';
import { condaCommand, fromCondaForge } from '../conda.js';
import { findTool } from '../find.js';
import { ask, type Recipe, suitableVersion } from '../recipe.js';
import { java } from './java.js';

export const maven: Recipe = {
  name: 'maven',
  title: 'Maven',
  homeVariable: 'MAVEN_HOME',
  program: 'mvn',
  places: ['bin/mvn', 'Library/bin/mvn'],
  async inspect(command) {
    const env = (await findTool(java)).found?.tool.env ?? {};
    const rule = { title: 'Maven', pattern: /Apache Maven (\d+\.\d+\.\d+)/, oldest: '3.6.3' };
    const version = suitableVersion(await ask(command, ['--version'], env), rule);
    return { version, command, args: [], env, home: dirname(dirname(command)) };
  },
  // Its one dependency would be a second Java.
  ...fromCondaForge('maven', '3.9.16', ['--no-deps']),
  manual: {
    linux: condaCommand('maven'),
    linuxPackages: { 'apt-get': 'maven', dnf: 'maven', pacman: 'maven', apk: 'maven' },
    darwin: 'brew install maven',
    win32: 'choco install maven',
  },
};
