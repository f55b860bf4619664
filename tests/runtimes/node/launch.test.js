import assert from 'node:assert/strict';
import { cpSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { buildSync } from 'esbuild';
import { node } from '../../../dist/runtimes/node/attach.js';
import { firstBlamed, scratchFolder, startProbed, until } from '../probed.js';

const NAP = 'Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 50)';

const project = (t, files) => ({ command: process.execPath, args: ['main.js'], folder: scratchFolder(t, files) });

const ENDINGS = {
  'running out of work': ['process.exitCode = 4', { code: 4, signal: null }],
  'process.exit': ['process.exit(3)', { code: 3, signal: null }],
  'a numbered signal to its group': ['process.kill(0, 15)', { code: null, signal: 'SIGTERM' }],
  'a signal to itself': ['process.kill(process.pid, "SIGINT")', { code: null, signal: 'SIGINT' }],
};
for (const [name, [code, expected]] of Object.entries(ENDINGS)) {
  test(`Node: a service that ends by ${name} does so as without the probe`, async (t) => {
    const main = `process.stdin.on('end', () => { ${code} }).resume(); setInterval(() => ${NAP}, 1).unref();`;
    const service = await startProbed(t, node, project(t, { 'main.js': main }));
    await until(() => service.samples().length > 0);
    service.child.stdin.end();
    assert.deepEqual(await service.ended, { ...expected, printed: '' });
  });
}

test('Node: files that cannot be written do not fail the service', async (t) => {
  const prepared = project(t, { 'main.js': 'setTimeout(() => console.log("done"), 1500)' });
  const missing = join(prepared.folder, 'missing', 'file');
  const service = await startProbed(t, node, prepared, { LOADLAB_PROBE_FILE: missing, LOADLAB_STACKS_FILE: missing });
  assert.deepEqual(await service.ended, { code: 0, signal: null, printed: 'done\n' });
});

test("Node: npm records nothing, each cluster worker does, and the user's NODE_OPTIONS hold", async (t) => {
  const prepared = project(t, {
    'package.json': '{ "scripts": { "start": "node main.js" } }',
    'own.js': 'globalThis.workers = 2;',
    'main.js': `const cluster = require('node:cluster');
      if (cluster.isPrimary) for (let count = 0; count < workers; count++) cluster.fork();
      else setInterval(() => ${NAP}, 1);`,
  });
  const copy = join(scratchFolder(t), 'with spaces');
  cpSync(dirname(await node.probe()), copy, { recursive: true });
  const service = await startProbed(
    t,
    { ...node, probe: () => join(copy, 'hook.cjs') },
    { ...prepared, command: 'npm', args: ['start'] },
    { NODE_OPTIONS: '--require ./own.js', npm_config_update_notifier: 'false' },
  );
  const pids = (records) => new Set(records.map(({ pid }) => pid));
  await until(() => pids(service.samples().filter(({ activity }) => activity === 'sleep')).size === 2);
  assert.equal(await firstBlamed(service), 'main.js:3 sleep');
  assert.equal(pids(service.readings()).size, 3);
  assert.ok(!pids(service.readings()).has(service.child.pid));
});

test('Node: time in a package goes to the line that called it', async (t) => {
  const prepared = project(t, {
    'node_modules/slow/index.js': `module.exports = () => ${NAP};`,
    'main.js': `const renamed = require('slow');
      setInterval(function work() {
        const before = Date.now();
        renamed();
        return Date.now() - before;
      }, 1);`,
  });
  assert.equal(await firstBlamed(await startProbed(t, node, prepared)), 'main.js:4 sleep');
});

for (const sourcemap of ['linked', 'inline']) {
  test(`Node: compiled TypeScript is placed by its ${sourcemap} source map`, async (t) => {
    const prepared = project(t, {
      'src/main.ts': `interface Order {\n  id: number;\n}\n\nfunction load(order: Order) {\n  ${NAP};\n  return order;\n}
        setInterval(() => load({ id: 1 }), 1);`,
    });
    buildSync({ absWorkingDir: prepared.folder, entryPoints: ['src/main.ts'], outdir: 'built', sourcemap });
    const service = await startProbed(t, node, { ...prepared, args: ['built/main.js'] });
    assert.equal(await firstBlamed(service), 'src/main.ts:6 sleep');
  });
}

test('Node: TypeScript that tsx compiles in memory has the line of a call', async (t) => {
  const prepared = project(t, {
    'main.ts': `interface Order {\n  id: number;\n}\n\nfunction load(order: Order) {\n  order.id++;\n  execSync('sleep 0.05');\n  return order;\n}
      import { execSync } from 'node:child_process';
      setInterval(() => load({ id: 1 }), 1);`,
  });
  const service = await startProbed(t, node, {
    ...prepared,
    args: ['--import', import.meta.resolve('tsx'), 'main.ts'],
  });
  assert.equal(await firstBlamed(service), 'main.ts:7 wait');
});

test('Node: of two lines that make the same call, neither is blamed', async (t) => {
  const prepared = project(t, {
    'main.js': `const { pbkdf2Sync } = require('node:crypto');
      setInterval(function hash() {
        const salt = pbkdf2Sync('secret', 'salt', 1, 16, 'sha256');
        pbkdf2Sync('secret', salt, 100_000, 32, 'sha256');
      }, 1);`,
  });
  assert.equal(await firstBlamed(await startProbed(t, node, prepared)), 'main.js:null cpu');
});

test('Node: a server on a worker thread is reported as unwatched', async (t) => {
  const prepared = project(t, {
    'main.js': "new (require('node:worker_threads').Worker)('./thread.js');",
    'thread.js': "require('node:http').createServer((_, reply) => reply.end()).listen(process.env.PORT, '127.0.0.1');",
  });
  const service = await startProbed(t, node, prepared);
  await service.load({ ms: 100 });
  const problems = service.readings().flatMap(({ problem }) => problem ?? []);
  assert.deepEqual(problems, ['The Node probe watches only the main thread: a worker thread serves requests.']);
});
