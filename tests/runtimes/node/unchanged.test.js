// A service does under the probe what it does alone.
import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { execa } from 'execa';
import { node } from '../../../dist/runtimes/node/attach.js';
import { samplesIn, scratchFolder } from '../probed.js';
import { runService } from '../run-service.js';
import { node20Folder, node24Folder } from '../versions.js';
import { matrix } from '../../wide.js';

const folders = { 20: await node20Folder(), 24: await node24Folder() };

const SERVER = `require('http').createServer((_, reply) => reply.end()).listen(process.env.PORT, '127.0.0.1');
  console.log('preloaded', !!globalThis.preloaded, 'small heap', require('v8').getHeapStatistics().heap_size_limit < 4e8);`;
const ENV_FILES = {
  'server.js': SERVER,
  'preload.js': 'globalThis.preloaded = true;',
  'service.env': 'NODE_OPTIONS="--require ./preload.js --max-old-space-size=128"',
};
const lastLine = (log) => log.trim().split('\n').at(-1);

test('Node: every time-out of vm ends its script', async (t) => {
  const scenario = { command: 'node server.js', route: '/formula', users: 1, loops: 150, timeout: '3s' };
  const { run } = await runService(
    t,
    { ...scenario, stopUnless: ['error-rate<20%'], timeLimit: '40s' },
    {
      'server.js': `require('http').createServer((_, reply) => {
        try { require('vm').runInNewContext('for (;;);', {}, { timeout: 30 }); } catch {}
        reply.end();
      }).listen(process.env.PORT, '127.0.0.1');`,
    },
  );
  assert.deepEqual([run.summary.requests, run.summary.failed], [150, 0]);
  assert.ok(run.requestTime.onThreads > 0.2, 'The probe did not sample.');
});

const CONFINED = {
  'on the command line': [20, { command: 'node --experimental-permission --allow-fs-read="$PWD/" server.js' }],
  'in an npm script': [24, { command: 'npm start' }],
  'in NODE_OPTIONS': [24, { command: 'node server.js', env: { NODE_OPTIONS: '--permission --allow-fs-read=*' } }],
  'in a script that keeps trying': [20, { command: 'sh start.sh' }],
};
for (const [where, [version, scenario]] of matrix(Object.entries(CONFINED), 2)) {
  test(`Node ${version}: with the permission model ${where}, the service runs and has no probe`, async (t) => {
    const files = {
      'server.js': SERVER,
      'package.json': '{ "scripts": { "start": "node --permission --allow-fs-read=. server.js" } }',
      'start.sh': 'until node --experimental-permission --allow-fs-read="$PWD/" server.js; do sleep 1; done',
    };
    const { run, warning } = await runService(t, scenario, files, { first: folders[version] });
    assert.ok(run.summary.requests > 0 && run.summary.failed === 0);
    assert.match(warning, /permission model allows no probe.*recorded from outside/);
  });
}

test("Node 24: an --env-file's NODE_OPTIONS hold in an npm script, beside the probe", async (t) => {
  const start = 'node --env-file-if-exists=absent.env --env-file-if-exists service.env server.js';
  const files = { ...ENV_FILES, 'package.json': JSON.stringify({ scripts: { start } }) };
  const { run, warning, log } = await runService(t, { command: 'npm start' }, files, { first: folders[24] });
  assert.deepEqual([lastLine(log), warning, run.server.runtime], ['preloaded true small heap true', '', 'node']);
});

test("Node 20: an --env-file's NODE_OPTIONS hold, at the price of the probe", async (t) => {
  const scenario = { command: 'node --env-file=service.env server.js' };
  const { warning, log } = await runService(t, scenario, ENV_FILES, { first: folders[20] });
  assert.equal(lastLine(log), 'preloaded true small heap true');
  assert.match(warning, /runs with no probe.*--env-file/);
});

test("Node: a shell's default for NODE_OPTIONS holds, at the price of the probe", async (t) => {
  const start = 'NODE_OPTIONS="${NODE_OPTIONS:--r ./preload.js}" node server.js';
  const { warning, log } = await runService(t, { command: 'sh start.sh' }, { ...ENV_FILES, 'start.sh': start });
  assert.match(log, /^preloaded true/);
  assert.match(warning, /Node probe was left out.*default for NODE_OPTIONS/);
});

/** Each program prints what it sees, and runs for long enough to be sampled. */
const BUSY = 'const busy = setInterval(() => { for (const end = Date.now() + 20; Date.now() < end; ); }, 1);';
const later = (code) => `${BUSY} setTimeout(async () => { clearInterval(busy); ${code} }, 2500);`;
const PROGRAMS = {
  'an uncaught exception': {
    main: later('process.on("uncaughtExceptionMonitor", () => console.log("seen")); throw 1;'),
  },
  'an exit listener that exits': { main: `process.on('exit', () => process.exit(5)); ${later('')}` },
  'hardened flags': {
    flags: ['--frozen-intrinsics', '--disallow-code-generation-from-strings', '--disable-proto=throw', '--no-warnings'],
    main: later('console.log(Object.isFrozen(Error), Error.stackTraceLimit)'),
  },
  'deprecations as errors': { flags: ['--pending-deprecation', '--throw-deprecation'], main: later('') },
  '--cpu-prof': { flags: ['--cpu-prof', '--cpu-prof-name=own.cpuprofile'], main: later(''), isSampled: false },
  'a profiler of its own': {
    main: later(`const session = new (require('inspector/promises').Session)(); session.connect();
      await session.post('Profiler.enable'); await session.post('Profiler.setSamplingInterval', { interval: 500 });
      await session.post('Profiler.start'); console.log((await session.post('Profiler.stop')).profile.nodes.length > 0);`),
  },
  'a wrapper that loads an env file for its child': {
    main: later(`process.loadEnvFile('service.env');
      console.log(process.env.NODE_OPTIONS, String(require('child_process').execSync('node -p globalThis.preloaded')));`),
  },
  'a child under the permission model': {
    main: later(`const flag = process.allowedNodeEnvironmentFlags.has('--permission') ? '--permission' : '--experimental-permission';
      console.log(require('child_process').spawnSync('node', [flag, '--no-warnings', '-p', '1 + 1'], { encoding: 'utf8' }).output);`),
  },
  'an --env-file, arguments and a worker thread': {
    flags: ['--env-file=service.env'],
    versions: [24],
    main: later(`console.log(preloaded, process.argv.slice(2), process.execArgv, process.env.NODE_OPTIONS);
      new (require('worker_threads').Worker)('console.log(globalThis.preloaded)', { eval: true });`),
  },
};
for (const [name, { flags = [], main, versions = [20, 24], isSampled = true }] of Object.entries(PROGRAMS)) {
  test(`Node: a program with ${name} prints, writes and ends as it does alone`, async (t) => {
    const hook = await node.probe();
    async function outcome(version, probing) {
      const cwd = scratchFolder(t, { ...ENV_FILES, 'main.js': main });
      const env = { PATH: `${folders[version]}:${process.env.PATH}`, NODE_OPTIONS: undefined, ...probing };
      const options = { cwd, env, reject: false, timeout: 30_000 };
      const { exitCode, stdout, stderr } = await execa('node', [...flags, 'main.js', '--port', '1'], options);
      // Node's own frames differ when a busy machine makes two timers due at once.
      const printed = stderr.replaceAll(cwd, '').replace(/\n +at .*node:internal\/.*\d\)?/g, '');
      return { exitCode, stdout, stderr: printed, files: readdirSync(cwd) };
    }
    const compare = async (version) => {
      const output = scratchFolder(t);
      const variables = ['LOADLAB_PROBE_FILE', 'LOADLAB_STACKS_FILE', 'LOADLAB_LOADED_FILE'];
      const files = Object.fromEntries(variables.map((variable) => [variable, join(output, variable)]));
      const [alone, probed] = await Promise.all([
        outcome(version),
        outcome(version, { ...files, ...node.attach(hook, { env: {} }) }),
      ]);
      assert.deepEqual(probed, alone);
      assert.equal(samplesIn(files.LOADLAB_STACKS_FILE).length > 0, isSampled);
    };
    await Promise.all(versions.map(compare));
  });
}
