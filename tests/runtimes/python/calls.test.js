import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { after, test } from 'node:test';
import { startMysql, startPostgres, startRates, startRedis } from '../calls/servers.js';
import { faultLine, scratchFolder, until } from '../probed.js';
import { newest, withDrivers } from './builds.js';
import { placeOf, startRecorded } from './recording.js';
import { prepareService } from './service.js';
import { prepareShop } from './shop.js';

const programs = await withDrivers();
const servers = await Promise.all([startPostgres(), startMysql(), startRedis(), startRates()]);
after(() => Promise.all(servers.map(({ stop }) => stop())));
const [DATABASE_URL, MYSQL_URL, REDIS_URL, RATES_URL] = servers.map(({ url }) => url);
const folder = join(import.meta.dirname, 'calls');
const variables = { DATABASE_URL, MYSQL_URL, REDIS_URL, RATES_URL, PATH: programs + delimiter + process.env.PATH };
// The root lies above the service's folder, as a repository's does.
const start = (t, command) =>
  startRecorded(
    t,
    { command: 'sh', args: ['-c', `exec ${command}`], folder },
    { ...variables, LOADLAB_PROJECT: import.meta.dirname },
  );
const linesOf = (file) => readFileSync(join(folder, file), 'utf8').split('\n');
const placeIn = (file, text) => `calls/${file}:${linesOf(file).findIndex((line) => line.includes(text)) + 1}`;
const queriesIn = ({ calls }) => calls.filter(({ type }) => type === 'query');
const eventsOf = (service, type) => service.events().filter((event) => event.type === type);

/** By function, the calls that the file's comments announce. */
function readCases(file) {
  const cases = {};
  let calls;
  for (const [index, line] of linesOf(file).entries()) {
    const [, name] = /^(?:async )?def (\w+)/.exec(line) ?? [];
    if (name) calls = cases[name] = [];
    for (const call of line.split('  # => ')[1]?.split('; ') ?? [])
      calls.push(...(call.startsWith('as ') ? cases[call.slice(3)] : [`calls/${file}:${index + 1} ${call}`]));
  }
  return Object.entries(cases).filter(([name]) => name.startsWith('with_'));
}

function describe(call) {
  const { type, end, release } = call;
  const what = {
    query: `${call.system} ${call.statement}`,
    http: `${call.method} ${call.url?.replace(RATES_URL, '')}`,
    pool: `pool ${call.pool} of ${call.size}`,
  }[type];
  const fate = end.failed ? 'failed' : release?.byCollector ? 'collected' : type === 'pool' && !release && 'kept';
  return `${placeOf(call)} ${what}${fate ? ` (${fate})` : ''}`;
}

test('Python: calls through real drivers', async (t) => {
  const service = await start(t, 'python drivers.py');

  for (const [name, expected] of ['sync_cases.py', 'async_cases.py'].flatMap(readCases)) {
    await t.test(name, async () => {
      const { text, calls } = await service.ask(`/${name}`);
      const statements = calls.filter(({ statement = '' }) => !/^(BEGIN|COMMIT|ROLLBACK)/.test(statement));
      assert.deepEqual([text, statements.map(describe)], ['7', expected]);
    });
  }

  for (const [path, handler] of [
    ['/lazy', 'list_lazily'],
    ['/lazy-async', 'list_lazily_on_the_loop'],
  ]) {
    await t.test(`rows that load as the reply of ${path} is made are the handler's`, async () => {
      const lazy = queriesIn(await service.ask(path)).slice(1);
      assert.deepEqual(
        lazy.map((query) => [query.frames[0].function, placeOf(query), /FROM customer/.test(query.statement)]),
        Array(3).fill([handler, placeIn('drivers.py', `"${path}"`), true]),
      );
    });
  }

  await t.test("a query of SQLite's lasts until its rows are fetched", async () => {
    const [{ timeMs, end }] = (await service.ask('/slow-rows')).calls;
    assert.ok(end.timeMs - timeMs >= 190);
  });

  await t.test('a request ends with its reply, before its background task', async () => {
    const { request } = await service.ask('/background');
    const findLater = () => service.events().find(({ statement }) => statement === "SELECT 'later'");
    await until(findLater);
    assert.ok(request.end.timeMs < findLater().timeMs);
  });

  await t.test('no parameter is written, and no hook failed or is missing', () => {
    assert.doesNotMatch(JSON.stringify(service.events()), /hunter/);
    assert.deepEqual([...eventsOf(service, 'problem'), ...eventsOf(service, 'unhooked')], []);
    assert.equal(service.readings().at(-1).hasClients, true);
  });

  await t.test('the live heap is steady, and counts large and small objects', async () => {
    async function megabytesAfter(path, times) {
      for (let turn = 0; turn < times; turn++) assert.equal(await service.request(path), 200);
      const sentMs = Date.now();
      const findNext = () => eventsOf(service, 'heap').find(({ timeMs, ms }) => timeMs - ms > sentMs + 50);
      await until(findNext);
      return findNext().bytes / 1e6;
    }
    const sizes = [];
    for (const step of [
      ['/lazy', 20],
      ['/lazy', 150],
      ['/keep/bytes', 1],
      ['/keep/strings', 1],
    ])
      sizes.push(await megabytesAfter(...step));
    const growth = sizes.slice(1).map((size, at) => Math.abs(Math.round((size - sizes[at]) / 2) * 2));
    assert.deepEqual(growth, [0, 4, 4], String(sizes));
  });
});

const GUNICORN = 'gunicorn --no-control-socket --bind 127.0.0.1:$PORT';
const UWSGI = 'uwsgi --http-socket 127.0.0.1:$PORT --master --processes 2';
const SERVERS = [
  'uvicorn --port $PORT --http h11 --loop asyncio bare:asgi',
  'hypercorn --bind 127.0.0.1:$PORT bare:asgi',
  `${GUNICORN} --workers 2 --preload bare:wsgi`,
  `${GUNICORN} --threads 2 flask_app:app`,
  `${GUNICORN} --worker-class gevent bare:wsgi`,
  `${UWSGI} --module flask_app:app`,
  `${UWSGI} --threads 2 --lazy-apps --module django_app:wsgi`,
  'waitress-serve --listen 127.0.0.1:$PORT bare:wsgi',
  'flask --app flask_app run --port $PORT',
  'python django_app.py runserver --noreload --skip-checks 127.0.0.1:$PORT',
  'python bare.py aiohttp',
  'python bare.py gevent',
  'python bare.py wsgiref',
];

test('Python: each server gives a request its label and its calls', { concurrency: 2 }, async (t) => {
  const check = (command) =>
    t.test(command, async (t) => {
      const service = await start(t, command);
      for (const id of [17, 18]) {
        const { text, request, calls } = await service.ask(`/orders/${id}?key=hunter2`);
        assert.deepEqual(
          [text, request.route, calls.map(describe)],
          ['7', `GET /orders/${id}`, [`${placeIn('work.py', 'SELECT 7')} sqlite SELECT 7`]],
        );
      }
      assert.deepEqual(eventsOf(service, 'problem'), []);
    });
  await Promise.all(SERVERS.map(check));
});

for (const command of [`${GUNICORN} django_app:wsgi`, 'uvicorn --port $PORT --lifespan off django_app:asgi']) {
  test(`Python: Django's queries have their view under ${command}`, async (t) => {
    const service = await start(t, command);
    const isBack = ({ type, release }) => type !== 'pool' || release;
    const list = await service.ask('/list', isBack);
    assert.deepEqual(
      [list.text, ...list.calls.map(({ type, frames }) => `${type} ${frames[0].function}`)],
      ['234', 'pool OrderList', ...Array(4).fill('query OrderList')],
      list.calls.map(describe).join('\n'),
    );
    const count = await service.ask('/count', isBack);
    assert.deepEqual([count.text, ...queriesIn(count).map(placeOf)], ['1000', placeIn('django_app.py', 'acount')]);
  });
}

test("Python: the shop's N+1 has its statement and its line", async (t) => {
  const shop = await prepareShop();
  const service = await startRecorded(t, shop, { ...variables, FAULT: 'n-plus-one' });
  const places = queriesIn(await service.ask('/orders')).map(placeOf);
  assert.deepEqual(places.slice(1), Array(30).fill(`shop.py:${faultLine(join(shop.folder, 'shop.py'), 'n-plus-one')}`));
});

for (const [name, command] of [
  ["the machine's Python", (await prepareService()).command],
  ['Python 3.14', join(await newest(), 'python')],
]) {
  test(`Python: ${name} records calls, and names a driver that has no hook`, async (t) => {
    // Only its name matters.
    const PYTHONPATH = scratchFolder(t, { 'pymongo.py': '' });
    const args = ['-W', 'error', '-c', 'import bare, os, pymongo; bare.serve("wsgiref", int(os.environ["PORT"]))'];
    const service = await startRecorded(t, { command, args, folder }, { PYTHONPATH });
    const { calls } = await service.ask('/orders');
    assert.deepEqual(
      [calls.map(({ statement }) => statement), eventsOf(service, 'unhooked').map(({ driver }) => driver)],
      [['SELECT 7'], ['pymongo']],
    );
    assert.ok(eventsOf(service, 'heap')[0].bytes > 1e6);
  });
}
