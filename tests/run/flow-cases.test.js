// The scenarios of tests/fixtures/flows and the imports of tests/fixtures/imports, held to what their servers got.
// Those of one server are joined into one run, since starting an engine takes longer than their load.
import assert from 'node:assert/strict';
import { cpSync, readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { parse, stringify } from 'yaml';
import { importFrom } from '../../dist/scenario/import/source.js';
import { scenarioText } from '../../dist/scenario/import/write.js';
import { fixturePath } from '../scenario/import-support.js';
import { matrix } from '../wide.js';
import { firstRuns, recordingServer, reportOf, workFolder } from './support.js';

const CASES = join(import.meta.dirname, '..', 'fixtures', 'flows');
const readCase = (name) => readFileSync(join(CASES, name), 'utf8');
const distinct = (values) => [...new Set(values)];

/** Each flow takes the name and the headers of its scenario, and says in a header which that is. */
function joinCases(scenarios) {
  const flows = Object.entries(scenarios).flatMap(([name, { headers, flows }]) =>
    flows.map((flow) => ({
      ...flow,
      name: `${name} ${flow.name}`,
      headers: { ...headers, ...flow.headers, 'X-Case': name },
    })),
  );
  const login = Object.values(scenarios).flatMap((scenario) => scenario.login ?? []);
  return { flows, ...(login.length > 0 && { login }) };
}

/** Gives the run, and what the server wrote to log.jsonl. */
async function runIn(folder, scenario, env = {}) {
  cpSync(CASES, folder, { recursive: true });
  writeFileSync(join(folder, 'all.yaml'), stringify({ probe: false, ...scenario }));
  const [run] = firstRuns(await reportOf(folder, ['run', 'all.yaml'], { env }));
  return { run, log: readFileSync(join(folder, 'log.jsonl'), 'utf8').trim().split('\n').map(JSON.parse) };
}

for (const engine of matrix(['k6', 'jmeter', 'locust'])) {
  test(`${engine}: the flows of an ordinary site, under an arrival rate`, async (t) => {
    const auth = await recordingServer(t, (_, response) => response.end('{"token":"from-elsewhere"}'));
    const mend = {
      'flow-login-elsewhere.yaml.in': (text) =>
        text.replace('OTHER_URL', auth.url).replace(/(?<=\{ ?)token\b/g, 'otherToken'),
      'flow-xsrf-by-hand.yaml': (text) => text.replace('XSRF-TOKEN }', 'XSRF-TOKEN, decode: url }'),
      'flow-html-by-hand.yaml': (text) => text.replace(`"' }`, `"', decode: html }`),
    };
    const names = readdirSync(CASES).filter((name) => name.startsWith('flow-'));
    const cases = Object.fromEntries(names.map((name) => [name, parse((mend[name] ?? String)(readCase(name)))]));
    // A token lasts for three seconds.
    const load = { engine, rate: 14, duration: '5s', loginEvery: '1s' };
    const { run, log } = await runIn(workFolder(t), {
      command: 'node mock.mjs log.jsonl',
      ...load,
      ...joinCases(cases),
    });
    const sentBy = (name) => log.filter(({ headers }) => headers['x-case']?.startsWith(`flow-${name}`));
    const succeeded = (name) => run.labels.find((label) => label.name === name).succeeded;

    // The server refuses a token that is old, or was not decoded.
    assert.deepEqual([run.status, run.errors], ['complete', []]);
    for (const name of ['Me', 'POST /notes', 'POST /form']) assert.ok(succeeded(name) > 1, name);
    assert.ok(distinct(sentBy('token-expires').map(({ headers }) => headers.authorization)).length > 2);
    assert.ok(log.filter(({ url }) => url === '/short/login').every(({ headers }) => !headers.cookie));

    assert.deepEqual(distinct(auth.received.map(({ url, body }) => `${url} ${body}`)), [
      '/oauth/token grant_type=client_credentials',
    ]);
    assert.deepEqual(distinct(sentBy('login-elsewhere').map(({ url, headers }) => `${url} ${headers.authorization}`)), [
      '/items Bearer from-elsewhere',
    ]);
    assert.equal(run.labels.find(({ name }) => name === 'Token').kind, 'setup');

    assert.equal(succeeded('Wait'), 3 * succeeded('Start'));
    assert.ok(succeeded('Item') > 1);
    for (const { url } of sentBy('random-item')) assert.match(url, /^\/items(\/1[1-4])?$/);
    assert.ok(succeeded('POST /events') > 1);
    for (const { body } of sentBy('timestamp')) assert.ok(Math.abs(JSON.parse(body).at - Date.now()) < 300_000, body);
  });
}

for (const engine of matrix(['locust', 'k6', 'jmeter'])) {
  test(`${engine}: odd cookies, addresses and bodies, and a Cookie header beside the jar`, async (t) => {
    const cases = { odd: parse(readCase('odd-cookies.yaml')), header: parse(readCase('cookie-header.yaml')) };
    const service = { command: 'node server.js', env: { ECHO_LOG: 'log.jsonl' } };
    const { run, log } = await runIn(workFolder(t), { ...service, engine, users: 1, loops: 1, ...joinCases(cases) });
    const sentTo = (path) => log.find(({ u }) => u.startsWith(path));
    const kept = 'json={"a":1}; comma=a,b; quoted="q"; empty=; a[b]=1; late=1; nopath=1';
    assert.deepEqual(run.errors, []);
    assert.equal(sentTo('/show').h.cookie, kept);
    assert.equal(sentTo('/need').h.cookie, `consent=yes; ${kept}; session=abc`);
    assert.equal(sentTo('/q/').u, '/q/a%7Cb/%C3%A9?x=%5B1%5D&y=%7Ba%7D&z=a%20b&w=100%25');
    assert.deepEqual([sentTo('/del-body').b, sentTo('/host').h.host], ['hello', 'shop.test']);
    const { h: headers } = sentTo('/emptypost');
    assert.deepEqual([headers['content-type'], headers['content-length']], [undefined, '0']);
  });
}

const [JSON_TYPE, FORM] = ['application/json', 'application/x-www-form-urlencoded'];
const part = (name, about, text) => `name="${name}"${about}\r\n\r\n${text}`;

/** Each request's line, and then its Content-Type and body, or the parts of its form. */
const IMPORTS = {
  'curl-chrome-brackets.txt': [['GET /orders?filter%5Bstate%5D=open&ids%5B%5D=7&q=%7Ba%7D']],
  'curl-multipart-raw.txt': [['POST /session', part('user', '', 'ann'), part('password', '', 'open sesame')]],
  'curl-cmd-one-line-carets.txt': [['POST /search?q=red%20hat&page=2', JSON_TYPE, '{"size":3}']],
  'curl-cmd-doubled-quotes.txt': [['POST /orders', JSON_TYPE, '{"item":"hat","count":2}']],
  'curl-powershell-env.txt': [['GET /orders']],
  'curl-options.txt': [
    ['POST /part', part('meta', `\r\nContent-Type: ${JSON_TYPE}`, '{"a":1}')],
    ['POST /named', part('f', '; filename="report.pdf"\r\nContent-Type: application/pdf', 'abc\n')],
    ['PUT /dir/a.txt', 'text/plain', 'abc\n'],
    ['GET /plus?q=a%20b'],
    ['GET /items/1'],
    ['GET /items/2'],
    ['POST /lines', FORM, 'abc\n'],
    ['POST /ansi', JSON_TYPE, '{"a":"it\'s!\\n"}'],
    ['POST /noct', JSON_TYPE, '{"a":1}'],
    ['GET /search', JSON_TYPE, '{"a":1}'],
    ['GET /up'],
  ],
  'har-base64-body.har': [['POST /orders', JSON_TYPE, '{"item":"hat","count":2}']],
  'har-encoded-params.har': [['POST /profile', FORM, 'user%5Bmail%5D=ann%40shop.example&city=New%20York']],
  'har-from-cache.har': [['GET /catalog'], ['GET /cart']],
  'har-lost-body.har': [['GET /orders']],
  'har-header-braces.har': [['GET /items']],
  // The server refuses any but the token that it has just given, decoded.
  'har-xsrf-cookie.har': [['GET /csrf-cookie'], ['POST /notes', JSON_TYPE, '{"text":"hi"}']],
  'har-html-escaped.har': [['GET /form'], ['POST /form', FORM, 'state=TOKEN%2Bx9%2FQ%3D%3D']],
  'styles.yaml': [
    ...['/cars/;id=5', '/label/.5', '/sibling/7', '/allof/3', '/ignored'].map((path) => [`GET ${path}`]),
    ['POST /orders', JSON_TYPE, '{"id":9007199254740993,"price":1.0}'],
    ['POST /form', FORM, 'address%5Bcity%5D=Oslo'],
    ['POST /upload', part('file', '; filename="upload.bin"\r\nContent-Type: application/octet-stream', 'bytes')],
  ],
  'swagger2.yaml': [['GET /api/customers']],
  'postman-collection.json': [['GET /orders?page=2']],
  'allof.json': [['GET /b']],
  'minitems6.json': [['GET /b']],
};

function describe({ method, url, headers: { 'content-type': type }, body }) {
  const [, boundary] = /boundary=(.+)/.exec(type) ?? [];
  const parts = body.split(`--${boundary}`).slice(1, -1);
  const content = boundary
    ? parts.map((text) => text.slice(text.indexOf('name='), -2))
    : [type, body.replace(/a1[\da-f]{24}/, 'TOKEN')].filter(Boolean);
  return [`${method} ${url}`, ...content];
}

test('each import sends what its source says, with a `command` in the place of its `url`', async (t) => {
  const folder = workFolder(t, { 'upload.bin': 'bytes', 'a.txt': 'abc\n' });
  const cases = {};
  // curl reads a file from the current folder.
  process.chdir(folder);
  try {
    for (const name of Object.keys(IMPORTS)) {
      const { draft, source } = await importFrom(fixturePath(name), { folder: '.', writes: name === 'styles.yaml' });
      cases[name] = parse(scenarioText(draft, source, []));
    }
  } finally {
    process.chdir(import.meta.dirname);
  }
  // This server's /form wants a token, which that of styles.yaml does not.
  cases['styles.yaml'].flows.find(({ name }) => name === 'POST /form').steps[0].okStatuses = [400];
  const scenario = { command: 'node mock.mjs log.jsonl', users: 1, loops: 1, ...joinCases(cases) };
  const { log } = await runIn(folder, scenario, { PASSWORD: 'open sesame', API_TOKEN: 'made-up' });
  // The trial has taken each flow once. The load is one more journey through the first, which has one step.
  const sentBy = (name) => log.slice(0, -1).filter(({ headers }) => headers['x-case'] === name);
  assert.deepEqual(Object.fromEntries(Object.keys(IMPORTS).map((name) => [name, sentBy(name).map(describe)])), IMPORTS);
  assert.equal(sentBy('curl-powershell-env.txt')[0].headers.authorization, 'Bearer made-up');
  assert.equal(sentBy('har-header-braces.har')[0].headers['x-template'], 'Hi {{first}}');
  assert.ok(sentBy('styles.yaml').every(({ headers }) => headers.accept !== 'string'));
});
