import assert from 'node:assert/strict';
import { once } from 'node:events';
import { copyFileSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { test } from 'node:test';
import { gunzipSync } from 'node:zlib';
import { execa } from 'execa';
import { run } from '../../dist/index.js';
import { bundledPath } from '../../dist/paths.js';
import { matrix } from '../wide.js';
import { assertRefused, filesNamed, firstRuns, loadlab, recordingServer, reportOf, workFolder } from './support.js';

const TEXT = Buffer.from(`\uFEFF \r\n${'é€ ${HOME} ${__time()} {{uuid}} \\n\r\n'.repeat(5000)}\t \n`);
const BYTES = Buffer.from(Array.from({ length: 256 }, (_, byte) => byte));
const ONCE = ['--rate', '2', '--duration', '1s'];

/** Its certificate is its own, and for another name. */
async function selfSignedServer(t) {
  const args = 'req -x509 -newkey rsa:2048 -nodes -subj /CN=example.com -keyout key -out cert'.split(' ');
  const cwd = workFolder(t);
  await execa('openssl', args, { cwd });
  const [key, cert] = ['key', 'cert'].map((name) => readFileSync(join(cwd, name)));
  const received = [];
  const server = createServer({ key, cert }, async (request, response) => {
    const { method, url, headers } = request;
    received.push({ method, url, headers, bytes: await buffer(request) });
    response.end('ok');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.after(() => server.close().closeAllConnections());
  return { url: `https://127.0.0.1:${server.address().port}`, received };
}

for (const engine of matrix(['k6', 'jmeter'])) {
  test(`${engine}: one line sends its request at its rate, over self-signed HTTPS, and stores no secret`, async (t) => {
    const { url, received } = await selfSignedServer(t);
    const folder = workFolder(t);
    writeFileSync(join(folder, 'body.txt'), TEXT);
    const request = [`${url}/orders?a=1`, '-X', 'put', '-H', 'X-Tenant: tenant-4711', '-d', '@body.txt', '-k'];
    const report = await reportOf(folder, ['run', ...request, '--rate', '5', '--duration', '2s', '--engine', engine]);

    assert.ok(received.length >= 8 && received.length <= 11, `${received.length} requests`);
    for (const { method, url, headers, bytes } of received) {
      assert.deepEqual([method, url, headers['x-tenant']], ['PUT', '/orders?a=1', 'tenant-4711']);
      assert.ok(bytes.equals(TEXT));
    }
    const [{ labels, errors }] = firstRuns(report);
    assert.deepEqual([labels.map(({ name }) => name), errors], [['PUT /orders'], []]);
    for (const path of filesNamed(join(folder, 'results'), /./)) {
      const stored = path.endsWith('.gz') ? gunzipSync(readFileSync(path)) : readFileSync(path);
      assert.ok(!stored.includes('tenant-4711'), path);
    }
  });
}

test('the library sends a file that is not text, byte for byte', async (t) => {
  const { url, received } = await selfSignedServer(t);
  const folder = workFolder(t);
  writeFileSync(join(folder, 'a.png'), BYTES);
  const request = { data: `@${join(folder, 'a.png')}`, header: 'X-Text: {{a}} ${B}', insecure: true };
  await run(url, { ...request, rate: 2, duration: '1s', out: join(folder, 'results') });
  assert.ok(received.length > 1);
  for (const { method, headers, bytes } of received)
    assert.deepEqual([method, headers['x-text'], bytes], ['POST', '{{a}} ${B}', BYTES]);
});

test('a self-signed certificate is explained, and `insecure` lets `ready` and any script through', async (t) => {
  const { url, received } = await selfSignedServer(t);
  const scenario = { url, ready: '/health', k6: 'own.js' };
  const folder = workFolder(t, {
    'own.js': `import http from 'k6/http'; export default () => http.get(__ENV.BASE_URL + '/own');`,
    'strict.yaml': scenario,
    'lax.yaml': { ...scenario, insecure: true },
  });
  assertRefused(await loadlab(folder, ['run', 'strict.yaml']), /certificate of .* is not trusted .*--insecure/, 3);
  assert.match((await loadlab(folder, ['run', url, ...ONCE])).stderr, /k6 does not trust .*--insecure/);
  assert.deepEqual(received, []);
  await reportOf(folder, ['run', 'lax.yaml']);
  assert.deepEqual(
    received.map(({ url }) => url),
    ['/health', '/own'],
  );
});

test("init's script runs without YAML: one login, then two named requests with its token", async (t) => {
  const { url, received } = await recordingServer(t, (_, response) => response.end('{"token":"t0k3n"}'));
  const folder = workFolder(t);
  await loadlab(folder, ['init']);
  const env = { LOGIN_USER: 'ann', LOGIN_PASSWORD: 'open sesame' };
  const [{ labels }] = firstRuns(await reportOf(folder, ['run', 'load.js', '--url', url, ...ONCE], { env }));
  assert.deepEqual(labels.map(({ name, kind }) => `${name}: ${kind}`).sort(), [
    'Home: request',
    'Login: setup',
    'Register: request',
  ]);
  const [login, ...rest] = received;
  assert.deepEqual([login.url, JSON.parse(login.body)], ['/login', { user: 'ann', password: 'open sesame' }]);
  assert.deepEqual([...new Set(rest.map(({ headers }) => headers.authorization))], ['Bearer t0k3n']);
});

test('a plan runs without YAML', async (t) => {
  const { url, received } = await recordingServer(t, (_, response) => setTimeout(() => response.end(), 50));
  const folder = workFolder(t);
  copyFileSync(bundledPath('jmeter', 'think-time.jmx'), join(folder, 'plan.jmx'));
  const [{ engine, labels }] = firstRuns(
    await reportOf(folder, ['run', 'plan.jmx', '--url', url, '--users', '2', '--duration', '2s']),
  );
  assert.deepEqual([engine, labels.length], ['jmeter', 1]);
  assert.ok(received.length >= 2);
});
