// Each label's reply size is known on every engine, for a server that loadlab did not start.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import http from 'node:http';
import { test } from 'node:test';
import { matrix } from '../wide.js';
import { outcomeOf } from './trouble-server.js';

/** Answers /N with N bytes of two-byte characters; with ?chunked, it does not say how many. */
async function sizeServer(t) {
  const server = http.createServer(({ url }, response) => {
    const body = Buffer.from('é'.repeat(parseInt(url.slice(1)) / 2));
    if (url.includes('chunked')) response.write(body.subarray(0, 1));
    response.end(body.subarray(Number(url.includes('chunked'))));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.after(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

const listSizes = ({ labels }) => Object.fromEntries(labels.map(({ name, replyBytes }) => [name, replyBytes?.mean]));

for (const engine of matrix(['k6', 'jmeter', 'locust'])) {
  test(`${engine} records the size of each step's replies`, async (t) => {
    const steps = [
      { name: 'Small', route: '/1000' },
      { name: 'Large', route: '/50000?chunked' },
    ];
    const scenario = { engine, url: await sizeServer(t), users: 1, loops: 3, flows: [{ name: 'Look', steps }] };
    const { run } = await outcomeOf(t, scenario);
    const { Small, Large } = listSizes(run);
    const headers = engine === 'jmeter' ? 300 : 0;
    assert.ok(Small >= 1000 && Small <= 1000 + headers, `${Small}`);
    assert.ok(Large >= 50_000 && Large <= 50_000 + headers, `${Large}`);
  });
}

test('k6 records it for a single request', async (t) => {
  const scenario = { engine: 'k6', url: await sizeServer(t), route: '/3000?chunked', users: 2, loops: 2 };
  const { run } = await outcomeOf(t, scenario);
  assert.deepEqual([Object.values(listSizes(run)), run.timeline.custom], [[3000], []]);
});

test("k6 records it around one's own script, under the name that each request has", async (t) => {
  const script = `import http from 'k6/http';
    export const options = { vus: 1, iterations: 2 };
    const base = __ENV.BASE_URL;
    export default async function () {
      http.get(base + '/100');
      http.post(base + '/200?chunked', 'x', { tags: { name: 'Named' } });
      http.get(http.url\`\${base}/300?id=\${__ITER}\`);
      await http.asyncRequest('GET', base + '/400', null, { tags: { name: 'Discarded' }, responseType: 'none' });
      http.get(base + '/500?chunked', { tags: { name: 'Unknown' }, responseType: 'none' });
      http.batch([['GET', base + '/600', null, { tags: { name: 'Batch' } }], base + '/700']);
      http.get(base + '/800?chunked', { tags: { name: 'Binary' }, responseType: 'binary' });
    }`;
  const url = await sizeServer(t);
  const { run } = await outcomeOf(t, { url, k6: 'own.js' }, { files: { 'own.js': script } });
  assert.deepEqual(listSizes(run), {
    ...{ [`${url}/100`]: 100, Named: 200, '${}/300?id=${}': 300, Discarded: 400 },
    ...{ Unknown: undefined, Batch: 600, [`${url}/700`]: 700, Binary: 800 },
  });
});
