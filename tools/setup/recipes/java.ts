import { dirname } from 'node:path';
import { condaCommand, fromCondaForge } from '../conda.js';
import { ask, type Recipe, suitableVersion } from '../recipe.js';

export const java: Recipe = {
  name: 'java',
  title: 'Java',
  homeVariable: 'JAVA_HOME',
  program: 'java',
  places: ['bin/java', 'Library/lib/jvm/bin/java', 'Library/bin/java', 'Contents/Home/bin/java'],
  async inspect(command) {
    const properties = await ask(command, ['-XshowSettings:properties', '-version']);
    // The Groovy in JMeter 5.6 cannot read the classes of a later Java.
    const rule = { title: 'Java', pattern: /^\s*java\.version = (\S+)/m, oldest: '11', newest: '21' };
    const version = suitableVersion(properties, rule);
    const home = /^\s*java\.home = (.+)/m.exec(properties)?.[1] ?? dirname(dirname(command));
    return { version, command, args: [], env: { JAVA_HOME: home }, home };
  },
  ...fromCondaForge('openjdk', '17.0.18'),
  manual: {
    linux: condaCommand('openjdk=17'),
    linuxPackages: { 'apt-get': 'default-jre', dnf: 'java-21-openjdk', pacman: 'jre17-openjdk', apk: 'openjdk17-jre' },
    darwin: 'brew install --cask temurin@17',
    win32: 'winget install --exact --id EclipseAdoptium.Temurin.17.JRE',
  },
};
