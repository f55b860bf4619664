import { existsSync, realpathSync } from 'node:fs';
import { dirname, extname, join } from 'node:path';
import { condaCommand, fromCondaForge } from '../conda.js';
import { ask, type Recipe, suitableVersion, without } from '../recipe.js';

const LIBPQ_NAMES = ['libpq.so.5', 'libpq.5.dylib', 'libpq.dll'];

/** Linux distributions keep the client library apart from the server, and pg_config knows where. */
async function findLibpq(programs: string): Promise<string> {
  const configured = await ask(join(programs, 'pg_config'), ['--libdir']).catch(() => programs);
  const libpq = [join(programs, '..', 'lib'), join(programs, '..', 'lib64'), configured, programs]
    .flatMap((folder) => LIBPQ_NAMES.map((name) => join(folder, name)))
    .find((file) => existsSync(file));
  if (!libpq) throw new Error('Its client library, libpq, is missing.');
  return libpq;
}

export const postgresql: Recipe = {
  name: 'postgresql',
  title: 'PostgreSQL',
  program: 'postgres',
  places: ['bin/postgres', 'Library/bin/postgres'],
  async inspect(program) {
    const command = realpathSync(program);
    const programs = dirname(command);
    const rule = { title: 'PostgreSQL', pattern: /^postgres \(PostgreSQL\) (\d+(\.\d+)?)/m, oldest: '14' };
    const version = suitableVersion(await ask(command, ['--version']), rule);
    if (!existsSync(join(programs, `initdb${extname(command)}`))) throw new Error('It has no initdb beside it.');
    // An inherited PGHOST or PGSERVICE would lead to the user's own database.
    const env = { ...without(/^PG[A-Z]/), LOADLAB_LIBPQ: await findLibpq(programs) };
    return { version, command, args: [], env, home: dirname(programs) };
  },
  ...fromCondaForge('postgresql', '18.6'),
  manual: {
    linux: condaCommand('postgresql'),
    linuxPackages: {
      'apt-get': 'postgresql && export LOADLAB_POSTGRESQL="$(pg_config --bindir)"',
      dnf: 'postgresql-server',
      pacman: 'postgresql',
      apk: 'postgresql',
    },
    darwin: 'brew install postgresql@18 && export LOADLAB_POSTGRESQL="$(brew --prefix postgresql@18)"',
    win32: 'winget install --exact --id PostgreSQL.PostgreSQL.18',
  },
};
