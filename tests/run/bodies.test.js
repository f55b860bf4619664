import assert from 'node:assert/strict';
import { once } from 'node:events';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { test } from 'node:test';
import { execa } from 'execa';
import { ensureTool } from '../../dist/setup/tools.js';
import { matrix } from '../wide.js';
import { filesNamed, firstRuns, loadlab, recordingServer, reportOf, workFolder } from './support.js';

const NASTY = 'a/b?c&d="é" <x> ${__time()} {{uuid}}\\\r\n€';
const BYTES = Buffer.from(Array.from({ length: 256 }, (_, byte) => byte));

/** Keeps each request's body as bytes. */
async function byteServer(t) {
  const received = [];
  const server = createServer(async (request, response) => {
    received.push({ url: request.url, headers: request.headers, bytes: await buffer(request) });
    response.writeHead(200, { Location: '/orders/77', 'Set-Cookie': 'xsrf=cookie-value; Path=/' });
    response.end('{"big":12345678901234567891,"flag":true,"html":"<input value=\'abc\'>"}');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.after(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}`, received };
}

const capture = {
  big: '$.big',
  flag: '$.flag',
  order: { header: 'location', pattern: '\\d+' },
  xsrf: { cookie: 'xsrf' },
  field: { pattern: "value='(.+?)'" },
};
const steps = [
  { route: '/p/{{v}}', query: { q: '{{v}}' }, headers: { 'X-V': '{{v}}' }, capture, expect: { contains: 'input' } },
  {
    route: '/json',
    body: { v: '{{v}}', big: '{{big}}', flag: '{{flag}}', all: '{{order}} {{xsrf}} {{field}} ${EXTRA}' },
  },
  { route: '/text', method: 'PUT', body: ' {"v": "{{v}}", "n": {{n}}}\n' },
  { route: '/form', form: { v: '{{v}}' } },
  { route: '/file', bodyFile: 'all.bin' },
  { route: '/upload', form: { v: '{{v}}', photo: { file: 'all.bin' } } },
  { route: '/off', enabled: false },
];

for (const engine of matrix(['k6', 'jmeter', 'locust'])) {
  test(`${engine}: a large body arrives byte for byte, and the reply of a failure is kept masked`, async (t) => {
    const body = ` \n\t${'é€ ${x} '.repeat(20_000).replaceAll('${x}', '$ {x}')}\r\n `;
    const { url, received } = await recordingServer(t, (request, response) =>
      response.writeHead(401).end(`{"error":"Your plan has expired","token":"s3cr3t-t0ken"}${'x'.repeat(9000)}`),
    );
    const folder = workFolder(t, { 's.yaml': JSON.stringify({ url, engine, route: '/', body, users: 1, loops: 2 }) });
    const [{ errors }] = firstRuns(await reportOf(folder, ['run', 's.yaml']));
    assert.deepEqual(
      received.map((request) => request.body === body),
      [true, true],
    );
    assert.match(errors[0].firstReply.body, /^\{"error":"Your plan has expired","token":"\*\*\*"\}x{100,500}…$/);
  });

  test(`${engine}: an export runs by itself, and escapes each value for where it lands`, async (t) => {
    const { url, received } = await byteServer(t);
    const folder = workFolder(t, {
      's.yaml': { url, data: 'd.csv', users: 1, loops: 1, flows: [{ name: 'All', steps }] },
      'd.csv': `v,n\n"${NASTY.replaceAll('"', '""')}",7\n`,
    });
    writeFileSync(join(folder, 'all.bin'), BYTES);
    const exported = await loadlab(folder, ['export', 'script', 's.yaml', '--engine', engine, '--out', 'out']);
    assert.equal(exported.exitCode, 0, exported.all);
    const tool = await ensureTool(engine);
    const [, ...args] = exported.stdout.trim().split('\n').at(-1).trim().split(' ');
    await execa(tool.command, [...tool.args, ...args], {
      cwd: join(folder, 'out'),
      env: { ...tool.env, EXTRA: 'x"y' },
    });

    assert.equal(received.length, 6);
    const [first, json, text, form, file, upload] = received;
    assert.equal(first.url, `/p/${encodeURIComponent(NASTY)}?q=${encodeURIComponent(NASTY)}`);
    assert.equal(decodeURIComponent(first.headers['x-v']), NASTY);
    assert.equal(json.headers.cookie, 'xsrf=cookie-value');
    const quoted = JSON.stringify(NASTY);
    assert.equal(
      String(json.bytes),
      `{"v":${quoted},"big":12345678901234567891,"flag":true,"all":"77 cookie-value abc x\\"y"}`,
    );
    assert.equal(json.headers['content-type'], 'application/json');
    assert.equal(String(text.bytes), ` {"v": ${quoted}, "n": 7}\n`);
    assert.equal(new URLSearchParams(String(form.bytes)).get('v'), NASTY);
    assert.deepEqual(file.bytes, BYTES);
    const parts = await new Response(upload.bytes, {
      headers: { 'Content-Type': upload.headers['content-type'] },
    }).formData();
    assert.equal(parts.get('v'), NASTY);
    assert.deepEqual(Buffer.from(await parts.get('photo').arrayBuffer()), BYTES);
  });
}

test("the reply of a failure is kept for a user's own script and plan too", async (t) => {
  const { url } = await recordingServer(t, (request, response) =>
    response.writeHead(request.url === '/wrong' ? 500 : 403).end('{"error":"No seat left","token":"s3cr3t-t0ken"}'),
  );
  const folder = workFolder(t, {
    's.yaml': { k6: 'my tests/own.js' },
    'p.yaml': { jmeter: join(import.meta.dirname, 'own-plan.jmx'), parameters: { port: new URL(url).port } },
  });
  mkdirSync(join(folder, 'my tests'));
  writeFileSync(join(folder, 'my tests', 'path.txt'), '/right');
  writeFileSync(
    join(folder, 'my tests', 'own.js'),
    `import http from 'k6/http';
    import { open as openFile } from 'k6/experimental/fs';
    await openFile('path.txt');
    const path = open('./path.txt');
    export const options = { scenarios: { own: { executor: 'shared-iterations', iterations: 3, exec: 'visit' } } };
    export const setup = () => ({ path });
    export function visit(data) { console.log('my own line'); http.get('${url}' + (data.path ?? '/wrong')); }`,
  );
  const runs = [];
  for (const file of ['s.yaml', 'p.yaml']) runs.push(...firstRuns(await reportOf(folder, ['run', file])));
  const reply = { status: 403, body: '{"error":"No seat left","token":"***"}' };
  assert.deepEqual(
    runs.map(({ errors }) => errors.map(({ count, firstReply }) => [count, firstReply])),
    [[[3, reply]], [[4, reply]]],
  );
  const log = readFileSync(filesNamed(join(folder, 'results'), /k6\.log$/)[0], 'utf8');
  assert.match(log, /my own line/);
  assert.doesNotMatch(log, /loadlab-failure/);
});
