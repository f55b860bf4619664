import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertRefused, filesNamed, loadlab, workFolder } from '../run/support.js';
import { runService } from './run-service.js';

const files = {
  'server.js': `require('http').createServer((_, reply) => reply.end()).listen(process.env.PORT, '127.0.0.1');
    const probeVariables = Object.keys(process.env).filter((name) => /^LOADLAB_.*_FILE$/.test(name));
    console.log(Object.keys(require.cache).length, probeVariables);`,
};

for (const [name, scenario, args] of [
  ['--no-probe', {}, ['--no-probe']],
  ['probe: false', { probe: false }, []],
]) {
  test(`${name} loads none, and CPU and memory are recorded from outside without a warning`, async (t) => {
    const settings = { command: 'node server.js', duration: '2s', ...scenario };
    const { run, warning, log, folder } = await runService(t, settings, files, { args });
    assert.deepEqual([log, warning, filesNamed(folder, /stacks/)], ['1 []\n', '', []]);
    assert.deepEqual(run.server.series.map(({ role }) => role).sort(), ['cpu', 'memory']);
  });
}

test('a setting that needs the probe is refused without it', async (t) => {
  const base = { command: 'node server.js', route: '/', rate: 1, probe: false };
  const settings = {
    processors: { processors: 1 },
    minThreads: { sweep: { minThreads: [4] } },
    stacks: { stacks: true },
  };
  for (const [key, setting] of Object.entries(settings)) {
    const folder = workFolder(t, { 's.yaml': { ...base, ...setting } });
    assertRefused(await loadlab(folder, ['run', 's.yaml']), new RegExp(`\`${key}\` needs the probe`));
  }
});
