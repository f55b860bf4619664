import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { execa } from 'execa';
import { buildProject } from '../../dist/setup/dotnet-build.js';
import { ensureTool } from '../../dist/setup/tools.js';
import { launchBrowser, needsBrowser } from '../browser/browser.js';
import { setLoops } from '../scenario/import-support.js';
import { matrix } from '../wide.js';
import { firstRuns, loadlab, recordingServer, reportOf, workFolder } from './support.js';

const PASSWORD = 'lovelace-1815';

async function startShop(t, log) {
  const env = { PORT: '0', SHOP_LOG: log };
  const shop = execa(process.execPath, [join(import.meta.dirname, 'shop', 'server.js')], { env, reject: false });
  t.after(() => shop.kill());
  const [line] = await once(shop.stdout, 'data');
  return { url: /http:\S+/.exec(line)[0], seen: () => readFileSync(log, 'utf8').trim().split('\n').map(JSON.parse) };
}

async function record(path, browse) {
  const browser = await launchBrowser();
  try {
    const context = await browser.newContext({ recordHar: { path } });
    await browse(await context.newPage());
    await context.close();
  } finally {
    await browser.close();
  }
}

async function startRazorSite(t) {
  const dotnet = await ensureTool('dotnet');
  const built = await buildProject(join(import.meta.dirname, 'razor-site'));
  const args = [join(built, 'Site.dll'), '--urls', 'http://127.0.0.1:0'];
  const site = execa(dotnet.command, args, { cwd: built, env: dotnet.env, reject: false });
  t.after(() => site.kill());
  const [line] = await once(site.stdout, 'data');
  return String(line).trim();
}

test('a HAR that Chromium recorded from the shop replays', needsBrowser, async (t) => {
  const folder = workFolder(t);
  const recorded = await startShop(t, join(folder, 'recorded.jsonl'));
  await record(join(folder, 'shop.har'), async (page) => {
    await page.goto(recorded.url);
    await page.fill('[name=user]', 'ada');
    await page.fill('[name=password]', PASSWORD);
    await page.click('button');
    await page.getByText('paid').waitFor();
  });
  const { exitCode, all } = await loadlab(folder, ['init', '--from', 'shop.har']);
  assert.equal(exitCode, 0, all);
  assert.match(all, /static file[^]*Set PASSWORD in the environment/);
  const scenario = readFileSync(join(folder, 'loadlab.yaml'), 'utf8');
  for (const secret of [PASSWORD, recorded.seen().at(-1).token]) assert.ok(!(scenario + all).includes(secret));

  for (const engine of matrix(['k6', 'jmeter'])) {
    // A new shop, which knows neither the recorded token nor the cookie.
    const shop = await startShop(t, join(folder, `${engine}.jsonl`));
    const args = ['run', 'loadlab.yaml', '--url', shop.url, '--engine', engine, '--duration', '2s'];
    const [run] = firstRuns(await reportOf(folder, args, { env: { PASSWORD } }));
    const checkouts = shop.seen().filter(({ path }) => path.endsWith('/checkout'));
    assert.deepEqual(run.errors, []);
    assert.ok(shop.seen().every(({ status }) => status < 300));
    assert.ok(checkouts.length >= 8, `${checkouts.length} checkouts`);
    assert.equal(new Set(checkouts.map(({ path }) => path)).size, checkouts.length, 'each pays for its own cart');
    assert.deepEqual(run.labels.flatMap(({ name, kind }) => (kind === 'request' ? name : [])).sort(), [
      'GET /products',
      'GET /products/{{productId}}',
      'POST /cart',
      'POST /cart/{{cartId}}/checkout',
    ]);
  }
});

test(
  'a Razor Pages form with its anti-forgery token replays from a HAR under every engine',
  needsBrowser,
  async (t) => {
    const folder = workFolder(t);
    const recorded = await startRazorSite(t);
    await record(join(folder, 'notes.har'), async (page) => {
      const submit = async () => {
        await Promise.all([page.waitForEvent('load'), page.click('button')]);
        await page.getByText('Ready').waitFor();
      };
      await page.goto(`${recorded}/Login`);
      await page.fill('[name=name]', 'ada');
      await page.fill('[name=password]', PASSWORD);
      await submit();
      await page.fill('[name=text]', 'Tea & cake, 2+2 é');
      await submit();
    });
    const { exitCode, all } = await loadlab(folder, ['init', '--from', 'notes.har']);
    assert.equal(exitCode, 0, all);
    assert.match(all, /1 cached request[^]*Set PASSWORD in the environment/);
    // Every token and cookie of ASP.NET Core starts so.
    assert.doesNotMatch(readFileSync(join(folder, 'loadlab.yaml'), 'utf8'), /CfDJ8|lovelace/);

    setLoops(join(folder, 'loadlab.yaml'), 2, 2);
    const url = await startRazorSite(t);
    const listSaved = async () => (await fetch(`${url}/saved`)).json();
    for (const engine of ['k6', 'jmeter', 'locust']) {
      const before = await listSaved();
      const args = ['run', 'loadlab.yaml', '--url', url, '--engine', engine];
      const [run] = firstRuns(await reportOf(folder, args, { env: { PASSWORD } }));
      assert.deepEqual(run.errors, []);
      // One more is the trial's.
      assert.deepEqual((await listSaved()).slice(before.length), Array(5).fill('ada: Tea & cake, 2+2 é'), engine);
    }
  },
);

/** Runs in the page. */
async function sendRequests() {
  const send = (method, path, body, headers) => fetch(path, { method, body, headers }).then((reply) => reply.text());
  const parts = new FormData();
  for (const value of ['tea "&" é', 'two\r\nlines']) parts.append('note', value);
  const proof = decodeURIComponent(globalThis.document.cookie.split('=')[1]);
  await send('GET', '/cached');
  await send('GET', '/cached');
  await send('GET', '/find?q=a%20b&q=%C3%A9&flag', undefined, { 'X-Note': '{{a}} ${B}' });
  await send('PUT', '/json', '{ "n": 12345678901234567891, "é": 1.0 }', { 'Content-Type': 'application/json' });
  await send('POST', '/form', new URLSearchParams('a=1&a=b+c&d=%26'), { 'X-Proof': proof });
  await send('POST', '/parts', parts);
  await send('PATCH', '/text', ' two\nlines ');
  await send('DELETE', '/empty');
  await send('POST', '/bytes', new Uint8Array([0, 255, 1]));
}

test(
  'a replay sends what Chromium sent, with the new cookie, but for a body that is not text',
  needsBrowser,
  async (t) => {
    let visits = 0;
    const server = await recordingServer(t, ({ url }, response) => {
      if (url === '/') response.setHeader('Set-Cookie', `proof=visit-${++visits}-2030%2B%2F%3D`);
      if (url === '/cached') response.setHeader('Cache-Control', 'max-age=600');
      response.setHeader('Content-Type', 'text/html').end('<link rel="icon" href="data:,">');
    });
    const folder = workFolder(t);
    await record(join(folder, 'page.har'), async (page) => {
      await page.goto(server.url);
      await page.evaluate(sendRequests);
    });
    const describe = ({ method, url, headers, body }) =>
      JSON.stringify([
        method,
        url,
        body,
        ...['content-type', 'cookie', 'x-proof', 'x-note'].map((name) => headers[name]),
      ])
        .replaceAll(/boundary=(.+)/.exec(headers['content-type'])?.[1] ?? '\0', 'BOUNDARY')
        .replaceAll(`visit-${visits}-`, 'visit-latest-');
    const byChromium = server.received
      .splice(0)
      .filter(({ url }) => url !== '/bytes')
      .map(describe);

    assert.match((await loadlab(folder, ['init', '--from', 'page.har'])).all, /Switched off: 1 of 9/);
    setLoops(join(folder, 'loadlab.yaml'), 1, 1);
    await reportOf(folder, ['run', 'loadlab.yaml']);
    assert.deepEqual(server.received.slice(-byChromium.length).map(describe), byChromium);
  },
);
