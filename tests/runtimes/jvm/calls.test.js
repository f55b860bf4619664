import assert from 'node:assert/strict';
import { test } from 'node:test';
import { jvm } from '../../../dist/runtimes/jvm/attach.js';
import { startMysql, startPostgres, startRates, startRedis } from '../calls/servers.js';
import { until } from '../probed.js';
import { java8Command } from '../versions.js';
import { wide } from '../../wide.js';
import { prepareDrivers, prepareShop, prepareSpring } from './programs.js';
import { describeCalls, placeOf, startRecording, toJdbc, tookMs } from './recording.js';

async function keep(t, start) {
  const server = await start();
  t.after(server.stop);
  return server;
}
const [postgres, rates] = [await keep(test, startPostgres), await keep(test, startRates)];
const [shop, drivers] = [await prepareShop(), await prepareDrivers()];
const env = {
  DATABASE_URL: postgres.url,
  POSTGRES_URL: `jdbc:postgresql:${toJdbc(postgres.url)}`,
  RATES_URL: rates.url,
};
const RATE = `GET ${rates.url}/rates/EUR`;
const inDrivers = (name) => `com/example/drivers/${name}.java`;

test('JVM: each driver, pool, client and executor gives its calls once, with their line', async (t) => {
  const [mysql, redis] = [await keep(t, startMysql), await keep(t, startRedis)];
  const MYSQL_URL = `${toJdbc(mysql.url)}&sslMode=DISABLED`;
  const { call, at, events, readings } = await startRecording(t, drivers, { ...env, MYSQL_URL, REDIS_URL: redis.url });
  const inDatabases = (mark) => at(inDrivers('Databases'), mark);

  for (const driver of ['postgresql', 'mysql', 'mariadb', 'sqlite', 'h2']) {
    await t.test(driver, async () => {
      const { reply, calls } = await call(`/${driver}`);
      assert.equal(reply, '2 rows');
      assert.deepEqual(describeCalls(calls), [
        ['CREATE TEMPORARY TABLE item (name varchar(20))', inDatabases('create')],
        ['INSERT INTO item VALUES (?)', inDatabases('batch')],
        ['SELECT count(*) FROM item', inDatabases('count')],
        ['SELECT missing FROM item', inDatabases('missing')],
      ]);
      assert.deepEqual(
        calls.map(({ end }) => end.failed ?? false),
        [false, false, false, true],
      );
      assert.equal(calls[0].system, driver.replace('mariadb', 'mysql'));
    });
  }

  const POOLS = {
    hikari: 'orders',
    dbcp: 'BasicDataSource',
    tomcat: 'org.apache.tomcat.jdbc.pool.DataSource',
    c3p0: 'ComboPooledDataSource',
  };
  for (const [route, name] of Object.entries(POOLS)) {
    await t.test(route, async () => {
      const { reply, calls } = await call(`/${route}`);
      assert.equal(reply, 'false');
      const turn = [
        [name, inDatabases('take')],
        ['SELECT 2', inDatabases('pooled')],
      ];
      assert.deepEqual(describeCalls(calls), [...turn, ...turn, [name, inDatabases('keep')]]);
      const waits = calls.filter(({ type }) => type === 'pool');
      const expected = [true, true, false].map((isReleased) => [3, waits[0].poolId, isReleased]);
      assert.deepEqual(
        waits.map(({ size, poolId, release }) => [size, poolId, release !== undefined]),
        expected,
      );
    });
  }

  await t.test('a wait that the pool gives up', async () => {
    const { reply, calls } = await call('/exhausted');
    assert.match(reply, /SQLTransientConnectionException: orders - Connection is not available/);
    assert.ok(calls[1].end.failed && tookMs(calls[1]) > 1000);
  });

  await t.test('Jedis and Lettuce', async () => {
    const [jedis, lettuce] = [await call('/jedis'), await call('/lettuce')];
    assert.deepEqual([jedis.reply, lettuce.reply], ['6', '2']);
    const marks = [
      'jedis-take',
      'jedis-set',
      'jedis-pipeline',
      'jedis-get',
      'lettuce-set',
      'lettuce-incr',
      'lettuce-get',
    ];
    const names = ['JedisPool', 'SET', 'INCR', 'GET', 'SET', 'INCR', 'GET'];
    const expected = names.map((name, index) => [name, at(inDrivers('Caches'), marks[index])]);
    assert.deepEqual(describeCalls([...jedis.calls, ...lettuce.calls]), expected);
    assert.ok(jedis.calls[0].size === 8 && jedis.calls[0].release);
  });

  for (const client of ['url-connection', 'apache4', 'apache5', 'okhttp', 'okhttp-enqueue']) {
    await t.test(client, async () => {
      const { reply, calls } = await call(`/${client}`);
      assert.deepEqual([reply, describeCalls(calls)], ['200', [[RATE, at(inDrivers('Clients'), client)]]]);
      assert.ok(tookMs(calls[0]) > 90);
    });
  }

  for (const way of ['submit', 'schedule', 'fork-join', 'supply', 'stage', 'execute', 'thread']) {
    await t.test(`work handed over by ${way}`, async () => {
      // The second finds the threads that the first started.
      for (const { reply, calls } of [await call(`/${way}`), await call(`/${way}`)]) {
        assert.deepEqual([reply, describeCalls(calls)], ['true', [['SELECT 1', inDatabases('one')]]]);
        assert.ok(calls[0].frames.map(placeOf).includes(at(inDrivers('Tasks'), way)));
      }
    });
  }
  assert.equal((await call('/parallel')).calls.length, 8);
  assert.deepEqual((await call('/periodic')).calls, []);

  assert.equal((await call('/mongodb')).reply, 'loaded');
  assert.deepEqual([events('unhooked').map(({ driver }) => driver), events('problem')], [['MongoDB'], []]);
  assert.doesNotMatch(JSON.stringify(events()), /secret|SELECT 0/);
  await until(() => readings().at(-1)?.hasClients);
});

for (const SERVER of ['jetty', 'undertow']) {
  test(`JVM: a request to a javax servlet on ${SERVER} lasts until it is answered`, async (t) => {
    const { call, at, events } = await startRecording(t, drivers, { ...env, SERVER });
    for (const path of ['/one?key=1', '/one?later']) {
      const { reply, requests, request, calls } = await call(path);
      assert.deepEqual([reply, requests.map(({ route }) => route)], ['true', ['GET /one']]);
      assert.deepEqual(describeCalls(calls), [['SELECT 1', at(inDrivers('Databases'), 'one')]]);
      assert.ok(request.end.timeMs >= calls[0].end.timeMs);
      assert.ok(calls[0].frames.every((frame) => !frame.function.includes('Passing')));
    }
    assert.deepEqual(events('problem'), []);
  });
}

test('JVM: a server with no hook is named', async (t) => {
  const { get, events } = await startRecording(t, drivers, { ...env, SERVER: 'undertow without servlets' });
  await until(async () => (await get('/')) && events('problem').length > 0);
  assert.match(events('problem')[0].problem, /no hook for the requests of Undertow without servlets/);
});

test('JVM: an agent without hooks says so, and the service runs', async (t) => {
  const { get, events } = await startRecording(t, shop, env, jvm);
  assert.match(await get('/orders'), /Customer 2/);
  await until(() => events('problem').length > 0);
  assert.match(events('problem')[0].problem, /has no hooks/);
});

test("JVM: on Java 8, the shop's calls have their lines", wide, async (t) => {
  const { call, at, events } = await startRecording(
    t,
    { ...shop, command: await java8Command() },
    { ...env, FAULT: 'n-plus-one' },
  );
  const repeated = ['SELECT name FROM customer WHERE id = ?', at(shop.source, 'n-plus-one')];
  assert.deepEqual(describeCalls((await call('/orders')).calls).slice(2), Array(30).fill(repeated));
  assert.deepEqual(describeCalls((await call('/price/7')).calls).at(-1), [RATE, at(shop.source, 'slow-call')]);
  const [wait, query] = (await call('/report')).calls;
  assert.deepEqual([wait.pool, wait.size, query.frames[0].function], ['HikariPool-1', 10, 'Shop.pause']);
  assert.ok(wait.end.timeMs <= query.timeMs && tookMs(query) > 25 && wait.release.timeMs >= query.end.timeMs);
  assert.deepEqual(events('problem'), []);
});

test('JVM: the live heap grows with a leak alone, though explicit collections are off', async (t) => {
  const JAVA_TOOL_OPTIONS = '-XX:+DisableExplicitGC';
  const { get, events } = await startRecording(t, shop, { ...env, FAULT: 'memory-leak', JAVA_TOOL_OPTIONS });
  async function weighAfter(path, times) {
    for (let turn = 0; turn < times / 10; turn++) await Promise.all(Array.from({ length: 10 }, () => get(path)));
    const sentMs = Date.now();
    const next = () => events('heap').find(({ timeMs, ms }) => timeMs - ms > sentMs);
    await until(next);
    return next().bytes;
  }
  const [warm, healthy, leaking] = [
    await weighAfter('/orders', 200),
    await weighAfter('/orders', 500),
    await weighAfter('/report', 100),
  ];
  assert.ok(healthy - warm < 3e6 && leaking - healthy > 7e6, `${warm}, ${healthy}, ${leaking}`);
});

test('JVM: in a Spring Boot jar on Java 25, with virtual threads, calls reach their line through JPA', async (t) => {
  const spring = await prepareSpring();
  const { call, at, events } = await startRecording(t, spring, {
    ...env,
    SPRING_APPLICATION_JSON: JSON.stringify({
      server: { address: '127.0.0.1', port: '${PORT}' },
      spring: { datasource: { url: env.POSTGRES_URL }, threads: { virtual: { enabled: true } } },
    }),
  });
  const line = (mark) => at(spring.source, mark);
  const placesOf = ({ calls }) => calls.map(({ type, frames }) => [type, placeOf(frames[0])]);

  const lazy = await call('/lazy');
  assert.equal(JSON.parse(lazy.reply)[2].purchases.length, 5);
  const loads = Array(3).fill(['query', line('lazy')]);
  assert.deepEqual(placesOf(lazy), [
    ['pool', line('lazy')],
    ['query', line('lazy')],
    ['query', line('count')],
    ...loads,
  ]);
  assert.match(lazy.calls.at(-1).statement, /from orders \w+ where \w+\.customer_id=\?/);
  assert.ok(lazy.calls[0].release);

  const [wait] = (await call('/transaction')).calls;
  assert.deepEqual(wait.frames, [{ function: 'Shop.countInTransaction', file: spring.source, line: null }]);

  for (const client of ['send', 'rest-template', 'rest-client']) {
    const { reply, calls } = await call(`/${client}`);
    assert.deepEqual([reply, describeCalls(calls)], ['{"rate":1.1}', [[RATE, line(client)]]]);
    assert.ok(tookMs(calls[0]) > 90);
  }
  const later = await call('/send-async');
  assert.deepEqual(placesOf(later), [
    ['http', line('send-async')],
    ['pool', line('after-reply')],
    ['query', line('after-reply')],
  ]);
  assert.ok(later.requests.length === 1 && tookMs(later.request) > 90 && tookMs(later.calls[0]) > 90);

  assert.deepEqual(
    (await call('/callable')).calls.map(({ type }) => type),
    ['pool', 'query'],
  );
  const { requests } = await call('/failure');
  assert.deepEqual(
    requests.map(({ end }) => end.failed),
    [true],
  );

  const byWebClient = [RATE, line('web-client')];
  const WEB_CALLS = {
    block: [byWebClient],
    shared: [byWebClient],
    chain: Array(3).fill(byWebClient),
    filter: Array(2).fill(byWebClient),
    jdk: [[RATE.replace('GET', 'POST'), line('web-jdk')]],
    cancel: [byWebClient],
    error: [byWebClient],
  };
  for (const [way, expected] of Object.entries(WEB_CALLS)) {
    await t.test(`WebClient: ${way}`, async () => {
      const givesUp = way === 'cancel' || way === 'error';
      const before = events('http').length;
      const { reply, calls } = await call(`/web-${way}`);
      assert.deepEqual([reply, describeCalls(calls)], [givesUp ? 'gave up' : '{"rate":1.1}', expected]);
      assert.equal(events('http').length - before, expected.length);
      for (const each of calls) {
        assert.equal(each.end.failed ?? false, givesUp);
        // A timeout's clock starts before the call does.
        assert.ok(way === 'cancel' || tookMs(each) > 90);
      }
    });
  }
  await t.test('WebClient: a call lasts until its body is read', async () => {
    const { reply, calls } = await call('/web-stream');
    assert.deepEqual([reply, calls.map((each) => tookMs(each) > 290)], ['3', [true]]);
  });
  assert.deepEqual([events('problem'), events('unhooked')], [[], []]);

  assert.deepEqual((await call('/bare-netty')).calls, []);
  assert.equal(events('unhooked')[0].driver, 'Reactor Netty HTTP client');
});
