// The Pythons, servers and drivers that only tests need. They come from conda-forge, as a run's tools do, and from PyPI.
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { condaCommand, fromCondaForge } from '../../../dist/setup/conda.js';
import { install } from '../../../dist/setup/provide.js';

const REQUIREMENTS = join(import.meta.dirname, 'requirements.txt');

/** Gives the folder of its programs. */
async function build(name, specification, others = [], addTo = async () => {}) {
  const manual = condaCommand([specification, ...others].join(' '));
  const recipe = fromCondaForge(...specification.split('='), others);
  const { home } = await install({
    name,
    title: name,
    program: 'python',
    places: ['bin/python'],
    inspect: async (command) => ({ version: '', command, args: [], env: {}, home: dirname(command) }),
    ...recipe,
    install: (folder) => recipe.install(folder).then(() => addTo(join(folder, 'bin', 'python'))),
    manual: { linux: manual, darwin: manual },
  });
  return home;
}

export const withServers = () => build('python-servers', 'python=3.12', ['uwsgi=2.0.31', 'gevent=25.9', 'gunicorn=25']);
export const newest = () => build('python-newest', 'python=3.14');
export const freeThreaded = () => build('python-free-threaded', 'python-freethreading=3.14');

/** PyPI has no build of uWSGI or mysqlclient. */
export function withDrivers() {
  const hash = createHash('sha256').update(readFileSync(REQUIREMENTS)).digest('hex').slice(0, 8);
  const pip = ['-m', 'pip', 'install', '--quiet', '--disable-pip-version-check', '--only-binary', ':all:'];
  return build(`python-drivers-${hash}`, 'python=3.12', ['pip', 'uwsgi=2.0.31', 'mysqlclient=2.2'], (python) =>
    execa(python, [...pip, '--requirement', REQUIREMENTS]),
  );
}
