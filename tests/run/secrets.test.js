// No secret that loadlab knows is in anything that it stores or prints.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { gunzipSync } from 'node:zlib';
import { filesNamed, firstRuns, loadlab, until, workFolder } from './support.js';

/** It prints all that it gets and gives, and tells each user the secrets of the others. */
const service = `const sessions = [];
  require('http').createServer(async (request, response) => {
    const body = await require('stream/consumers').text(request);
    const { authorization = '', 'x-pin': pin = '' } = request.headers;
    console.log(request.url, authorization, pin, body);
    if (request.url === '/login') {
      const token = 'Quokka-' + sessions.length + 'x';
      sessions.push(JSON.parse(body).password + '/' + token);
      console.log('issued', token);
      return setTimeout(() => response.end(JSON.stringify({ token })), 100);
    }
    if (request.url.startsWith('/files')) for (const end = Date.now() + 60; Date.now() < end; );
    if (request.url === '/others' && sessions.length > 1) response.statusCode = 500;
    if (request.url === '/echo') response.statusCode = 400;
    response.end(['met', ...sessions, pin, Buffer.from(authorization.slice(6), 'base64')].join(' ').slice(0, 400));
  }).listen(process.env.PORT, '127.0.0.1');`;

const usersFile = (count) =>
  `name,password\n${Array.from({ length: count }, (_, index) => `user${index},Wombat-${index}-pw\n`).join('')}`;
const login = [
  { route: '/login', body: { user: '{{name}}', password: '{{password}}' }, capture: { token: '$.token' } },
];
const steps = [
  { name: 'Download', route: '/files/{{token}}/${HOOK}' },
  { name: 'Others', route: '/others' },
];
const journeys = { command: 'node service.cjs', data: 'users.csv', login, flows: [{ name: 'A', steps }] };
const env = { HOOK: 'Numbat-hook' };

function folderWith(t, scenario, users = 3) {
  return workFolder(t, { 'service.cjs': service, 'users.csv': usersFile(users), 's.yaml': scenario });
}

function stored(folder, name = /./) {
  const textOf = (file) => (file.endsWith('.gz') ? gunzipSync(readFileSync(file)) : readFileSync(file));
  return filesNamed(join(folder, 'results'), name)
    .map((file) => `${file}\n${textOf(file)}`)
    .join('\n');
}

const assertClean = (text, pattern = /Wombat|Quokka|Numbat/) =>
  assert.equal(text.match(new RegExp(`.{0,80}(${pattern.source})`))?.[0], undefined);

describe('secrets', { concurrency: 2, skip: process.platform === 'win32' && 'These need sh and signals.' }, () => {
  for (const engine of ['k6', 'jmeter', 'locust']) {
    test(`${engine}: no user's password or token is in a reply, a log or a stack`, async (t) => {
      const folder = folderWith(t, { ...journeys, engine, rate: 5, duration: '3s' });
      const { stdout, all } = await loadlab(folder, ['run', 's.yaml', '--json', '-'], { env });
      assertClean(all + stored(folder));
      const [{ errors }] = firstRuns(JSON.parse(stdout));
      assert.match(JSON.stringify(errors), /met( \{\{password\}\}\/\{\{token\}\}){2}/);
      assert.match(stored(folder, /^server\.log$/), /issued \{\{token\}\}/);
    });
  }

  test('100,000 users get a report', async (t) => {
    const folder = folderWith(t, { ...journeys, users: 2, loops: 2 }, 100_000);
    const { exitCode, all } = await loadlab(folder, ['run', 's.yaml'], { env });
    assert.equal(exitCode, 0, all);
    assertClean(all + stored(folder));
  });

  test('SIGKILL leaves none', async (t) => {
    const folder = folderWith(t, { ...journeys, rate: 8, duration: '60s' });
    const batch = loadlab(folder, ['run', 's.yaml'], { env });
    t.after(() => batch.kill('SIGKILL'));
    await until(() => stored(folder, /^server\.log$/).split('/files/{{token}}').length > 30, 'the load');
    batch.kill('SIGKILL');
    assertClean((await batch).all + stored(folder));
  });

  for (const [engine, name, script] of [
    [
      'k6',
      'own.js',
      "import http from 'k6/http'; export const options = { duration: '60s' }; export default () => void http.get(`${__ENV.BASE_URL}/files/${__ENV.HOOK}`);",
    ],
    [
      'locust',
      'own.py',
      'import os, locust\nclass A(locust.HttpUser):\n  @locust.task\n  def a(self): self.client.get("/files/" + os.environ["HOOK"])\n',
    ],
  ]) {
    test(`SIGKILL leaves none in the labels of ${engine}'s file`, async (t) => {
      const load = engine === 'locust' && { users: 1, duration: '60s' };
      const folder = workFolder(t, {
        'service.cjs': service,
        [name]: script,
        's.yaml': { command: 'node service.cjs', [engine]: name, ...load },
      });
      const batch = loadlab(folder, ['run', 's.yaml'], { env });
      t.after(() => batch.kill('SIGKILL'));
      const kept = () => {
        try {
          return stored(folder, /\.gz$/);
        } catch {
          return '';
        }
      };
      await until(() => kept().includes('/files/${HOOK}'), 'the load');
      batch.kill('SIGKILL');
      assertClean((await batch).all + stored(folder));
    });
  }

  test("a PIN, Basic's password and what a build prints are masked", async (t) => {
    const headers = { 'X-Pin': '${PIN}', Authorization: 'Basic ${BASIC_AUTH}' };
    const build = 'echo "fetching with $NPM_TOKEN"; test -z "$FAIL"';
    const folder = folderWith(t, { command: 'node service.cjs', build, route: '/echo', headers, users: 1, loops: 2 });
    const given = { PIN: '48213', BASIC_AUTH: btoa('ann:Wombat-basic'), NPM_TOKEN: 'Numbat-npm' };
    const { stdout } = await loadlab(folder, ['run', 's.yaml', '--json', '-'], { env: given });
    assert.match(JSON.stringify(firstRuns(JSON.parse(stdout))[0].errors), /met \$\{PIN\} ann:/);
    const { all } = await loadlab(folder, ['run', 's.yaml'], { env: { ...given, FAIL: '1' } });
    assert.match(all, /fetching with \$\{NPM_TOKEN\}/);
    assertClean(all + stored(folder), /Wombat|Numbat| 48213\b/);
  });
});
