// A warm-up that leaves a server unable to log anybody in.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { summarize } from '../../dist/render/common/summary.js';
import { SEED } from '../runtimes/calls/servers.js';
import { prepareShop } from '../runtimes/node/shop.js';
import { filesNamed, loadlab, workFolder } from './support.js';

async function run(t, scenario, files) {
  const folder = workFolder(t, { 'case.yaml': { ready: '/health', repeat: 1, ...scenario }, ...files });
  const { exitCode, stdout, stderr } = await loadlab(folder, ['run', 'case.yaml', '--gate', '--json', '-']);
  assert.equal(exitCode, 3, stderr);
  return { folder, report: JSON.parse(stdout) };
}

test('a leak that uses up the pool in the warm-up still gets its line', async (t) => {
  const shop = await prepareShop();
  const { report } = await run(t, {
    command: `cd "${shop.folder}" && "${shop.command}" server.cjs`,
    env: { ...shop.env, FAULT: 'connection-leak', LOADLAB_PROJECT: shop.folder },
    ...{ postgres: { seed: SEED }, calls: true, rate: 20, duration: '4s', warmup: '5s', timeout: '2s' },
    budget: ['error-rate<1%'],
    login: [{ route: '/orders' }],
    flows: [{ name: 'Report', steps: [{ name: 'Report', route: '/report' }] }],
  });
  const [{ status, diagnoses, culprits }] = report.variants[0].runs;
  assert.deepEqual(
    [status, diagnoses[0].cause, culprits[0].file],
    ['partial', 'connection-leak', 'routes/report.cjs'],
    JSON.stringify(summarize(report)),
  );
});

test('a server that only the warm-up breaks does not pass without it, and its log is kept', async (t) => {
  const server = `import { createServer } from 'node:http';
    let orders = 0;
    createServer(({ url }, response) => {
      if (url === '/orders' && ++orders === 21) console.error('out of tickets');
      response.writeHead(orders > 20 ? 503 : 200).end();
    }).listen(process.env.PORT, '127.0.0.1');`;
  const scenario = {
    ...{ command: `"${process.execPath}" server.mjs`, warmup: '2s', users: 1, loops: 2, budget: ['error-rate<1%'] },
    login: [{ route: '/login' }],
    flows: [{ name: 'Look', steps: [{ route: '/orders' }] }],
  };
  const { folder, report } = await run(t, scenario, { 'server.mjs': server });
  const [{ runs, budget }] = report.variants;
  assert.deepEqual([runs[0].summary.requests, runs[0].summary.failed, budget], [2, 0, 'unknown']);
  assert.match(runs[0].problem, /^After the warm-up nobody could log in/);
  assert.match(readFileSync(filesNamed(folder, /^server-with-warm-up\.log$/)[0], 'utf8'), /out of tickets/);
});
