// A heap that grows through the extra run is loaded once more before it is called a leak.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { reportOf, workFolder } from './support.js';

const service = `import { createServer } from 'node:http';
const kept = [];
createServer(function answer(request, response) {
  if (kept.length < Number(process.env.MOST)) kept.push(Buffer.alloc(100_000, 1));
  response.end();
}).listen(process.env.PORT, '127.0.0.1');
`;

async function runKeeping(t, most) {
  const load = { route: '/', rate: 40, duration: '4s', warmup: '0s', repeat: 1, calls: true };
  const scenario = { command: 'node service.mjs', env: { MOST: `${most}` }, ...load };
  return reportOf(workFolder(t, { 'service.mjs': service, 's.yaml': scenario }), ['run', 's.yaml']);
}

test('a cache that fills during the extra run is no leak', async (t) => {
  const { findings = [], variants } = await runKeeping(t, 340);
  assert.ok(variants[0].extraRun.heapAfterRepeat, JSON.stringify(variants[0].extraRun));
  assert.deepEqual(findings, []);
});

test('a leak goes on when the load is repeated, and its line is named', async (t) => {
  const { findings } = await runKeeping(t, 10_000);
  assert.deepEqual(
    findings.map(({ kind, site }) => [kind, site?.line]),
    [['memory-growth', 4]],
  );
});
