import { dirname } from 'node:path';
import { condaCommand, fromCondaForge } from '../../dist/setup/conda.js';
import { provide } from '../../dist/setup/provide.js';
import { ask } from '../../dist/setup/recipe.js';

function recipeOf(name, program, packageName, pinnedVersion, flag = '--version') {
  const major = pinnedVersion.split('.')[0];
  const manual = condaCommand(`${packageName}=${major}`);
  return {
    name,
    title: `${packageName} ${major}`,
    // Not the machine's own, which may be any version.
    program: name,
    places: [`bin/${program}`, `Library/lib/jvm/bin/${program}`, program],
    async inspect(command) {
      const [version = ''] = /\d+(\.\d+)*/.exec((await ask(command, [flag])).replace('"1.8', '8')) ?? [];
      if (version.split('.')[0] !== major) throw new Error(`It is version ${version}.`);
      return { version, command, args: [], env: {}, home: dirname(command) };
    },
    ...fromCondaForge(packageName, pinnedVersion),
    manual: { linux: manual, darwin: manual, win32: manual },
  };
}

/** The folder of each runtime's programs. Only tests need these, for what differs between versions. */
export const node20Folder = async () => (await provide(recipeOf('node20', 'node', 'nodejs', '20.20.2'))).home;
export const node24Folder = async () => (await provide(recipeOf('node24', 'node', 'nodejs', '24.16.0'))).home;
export const java25Folder = async () => (await provide(recipeOf('java25', 'java', 'openjdk', '25.0.2'))).home;
export const java8Command = async () =>
  (await provide(recipeOf('java8', 'java', 'openjdk', '8.0.412', '-version'))).command;
