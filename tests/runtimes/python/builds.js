// The Pythons and servers that only tests need. They come from conda-forge, as a run's tools do.
import { dirname } from 'node:path';
import { condaCommand, fromCondaForge } from '../../../dist/setup/conda.js';
import { install } from '../../../dist/setup/provide.js';

/** Gives the folder of its programs. */
async function build(name, specification, others = []) {
  const manual = condaCommand([specification, ...others].join(' '));
  const { home } = await install({
    name,
    title: name,
    program: 'python',
    places: ['bin/python'],
    inspect: async (command) => ({ version: '', command, args: [], env: {}, home: dirname(command) }),
    ...fromCondaForge(...specification.split('='), others),
    manual: { linux: manual, darwin: manual },
  });
  return home;
}

export const withServers = () => build('python-servers', 'python=3.12', ['uwsgi=2.0.31', 'gevent=25.9', 'gunicorn=25']);
export const newest = () => build('python-newest', 'python=3.14');
export const freeThreaded = () => build('python-free-threaded', 'python-freethreading=3.14');
