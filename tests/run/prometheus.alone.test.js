import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { byBucket } from '../../dist/analyze/measure/readings.js';
import { withPrometheus } from '../../dist/read/prometheus.js';
import { clockOf } from '../../dist/run/prometheus/api.js';
import { checkPrometheus } from '../../dist/run/prometheus/check.js';
import { keepPrometheus } from '../../dist/run/prometheus/keep.js';
import { planPrometheus } from '../../dist/scenario/plan/prometheus.js';
import { readPrometheusRecord } from '../../dist/store/prometheus.js';
import { history, startPrometheus } from './prometheus-server.js';
import { assertRefused, filesNamed, loadlab, recordingServer, reportOf, workFolder } from './support.js';

const TOKEN = 'c2VjcmV0LXRva2Vu';
const START_MS = Math.floor(Date.now() / 1000 - 4 * 3600) * 1000;
const MINUTE = { fromMs: START_MS - 30_000, seconds: 120, every: 5 };
/** A series scraped every 5 s around a run of a minute; `valueAt` is given the second of the run. */
const around = (series, valueAt, period = MINUTE) => history(series, period, (second) => valueAt(second - 30));

const past = [
  around('dotnet_thread_pool_queue_length_total{job="shop"}', (second) => (second >= 30 ? 40 : 0)),
  around('dotnet_thread_pool_thread_count_total{job="shop"}', (second) => (second >= 30 ? 8 : 12)),
  around('dotnet_process_cpu_count{job="shop"}', () => 4),
  around('dotnet_process_cpu_time_seconds_total{job="shop",cpu_mode="user"}', (second) => 100 + second),
  around('dotnet_process_cpu_time_seconds_total{job="shop",cpu_mode="system"}', (second) => 100 + second / 2),
  around('process_cpu_seconds_total{job="node",instance="a"}', (second) => (second < 30 ? 500 + second : second - 25)),
  around('process_cpu_seconds_total{job="node",instance="b"}', (second) => 100 + second / 4, {
    ...MINUTE,
    fromMs: MINUTE.fromMs + 2000,
  }),
  around('nodejs_version_info{job="node",instance="a"}', () => 1),
  around('nodejs_eventloop_lag_p99_seconds{job="node",instance="a"}', (second) => (second === 10 ? NaN : 0.25)),
  around('tomcat_threads_busy_threads{job="spring"}', () => 200),
  around('executor_queued_tasks{job="spring",name="mail"}', () => 900),
  around('executor_queued_tasks{job="boot",name="taskScheduler"}', () => 3),
  around('executor_pool_size_threads{job="boot",name="taskScheduler"}', () => 1),
  around('executor_active_threads{job="boot",name="taskScheduler"}', () => 1),
  around('process_cpu_usage{job="boot"}', () => 0.25),
  around('process_cpu_usage{job="spring"}', () => 0.25),
  around('jvm_memory_used_bytes{job="spring",area="heap",id="eden"}', () => 2 ** 20),
  around('jvm_memory_used_bytes{job="spring",area="heap",id="old"}', () => 2 ** 21),
  around('jvm_memory_used_bytes{job="spring",area="nonheap",id="code"}', () => 2 ** 30),
  around('carts{job="gaps"}', (second) => (second > 15 && second < 45 ? undefined : 7)),
  around('process_cpu_seconds_total{job="gaps"}', (second) => (second > 15 && second < 45 ? undefined : 100 + second)),
  around('orders_total{shop="east"}', (second) => (second < 30 ? 1000 + 2 * second : 2 * (second - 25))),
  around('orders_total{shop="west"}', (second) => 1000 + 3 * second),
  history('soak', { fromMs: START_MS, seconds: 11_500, every: 1 }, (second) => second),
];

/** A service with four threads, each of which a request holds for 200 ms. */
function pooled() {
  const waiting = [];
  let busy = 0;
  function work() {
    if (busy === 4 || waiting.length === 0) return;
    const response = waiting.shift();
    busy++;
    setTimeout(() => (response.end('ok'), busy--, work()), 200);
  }
  const metrics = () =>
    `dotnet_thread_pool_queue_length_total ${waiting.length}\ndotnet_thread_pool_thread_count_total 4\n` +
    `dotnet_process_cpu_count 64\ndotnet_process_cpu_time_seconds_total ${process.cpuUsage().user / 1e6}\n`;
  return (request, response) =>
    request.url === '/metrics' ? response.end(metrics()) : (waiting.push(response), work());
}

test('Prometheus', async (t) => {
  const service = await recordingServer(t, pooled());
  const url = await startPrometheus(t, past, service.url);
  // Prometheus leaves tokens to a proxy in front of it.
  const guard = await recordingServer(t, async (request, response) => {
    if (request.headers.authorization !== `Bearer ${TOKEN}`) return response.writeHead(401).end();
    const answer = await fetch(url + request.url);
    response.writeHead(answer.status).end(await answer.text());
  });
  const planOf = (settings) => planPrometheus({ url, ...settings }, () => undefined);

  /** The figures of the past run, by name, as one value for every five seconds. */
  async function read(settings, seconds = 60, file = null) {
    const folder = workFolder(t);
    const run = { startMs: START_MS, endMs: START_MS + seconds * 1000 };
    await keepPrometheus(planOf(settings), { fromMs: run.startMs, toMs: run.endMs }, folder, []);
    const server = withPrometheus(file, await readPrometheusRecord(folder), run);
    const clock = { originMs: run.startMs, lastEndMs: run.endMs - 1, bucketSeconds: 5, bucketCount: 12 };
    const valuesOf = (series) => byBucket(series, clock).map((value) => value && Number(value.toFixed(3)));
    const values = Object.fromEntries(server.series.map((series) => [series.name, valuesOf(series)]));
    const roles = Object.fromEntries(server.series.map(({ name, role }) => [name, role]));
    return { ...server, values, roles, messages: server.warnings.map(({ message }) => message).join('\n') };
  }
  const steady = (value, count = 12) => Array(count).fill(value);

  await t.test("OpenTelemetry's names are found by themselves, and a level is no counter for its name", async () => {
    const { values, processors, runtime, warnings } = await read({ labels: { job: 'shop' } });
    assert.deepEqual(values, {
      'Pool threads': [...steady(12, 6), ...steady(8, 6)],
      'Pool queue': [...steady(0, 6), ...steady(40, 6)],
      'Server CPU': steady(1.5),
    });
    assert.deepEqual([processors, runtime, warnings], [4, 'dotnet', []]);
  });

  await t.test("prom-client's instances are added up through a counter's reset, and NaN is no reading", async () => {
    const { values, processors, runtime } = await read({ labels: { job: 'node' }, processors: 2 });
    assert.deepEqual(values, {
      'Server CPU': steady(1.25),
      'Busiest process': steady(100),
      'Event-loop delay': steady(250),
    });
    assert.deepEqual([processors, runtime], [4, 'node']);
  });

  await t.test("of Micrometer's names, only the heap and the server's own pool count", async () => {
    const { values } = await read({ labels: { job: 'spring' } });
    assert.deepEqual(values, { 'Busy threads': steady(200), 'Server CPU': steady(25), Heap: steady(3) });
  });

  await t.test("a scheduler is not the request pool, also where the server's pool is not exported", async () => {
    const { roles } = await read({ labels: { job: 'boot' }, series: { Jobs: 'sum(executor_queued_tasks)' } });
    assert.deepEqual(roles, { Jobs: null, 'Server CPU': 'cpu' });
  });

  await t.test('a query keeps its meaning', async () => {
    const series = {
      Age: 'time() - timestamp(carts)',
      None: 'absent(carts{job="x"})',
      Last: 'max_over_time(carts[5m])',
    };
    const { values } = await read({ series });
    assert.deepEqual(values.Age.slice(2, 10), [0.5, 0.5, 5.5, 10.5, 15.5, 20.5, 25.5, 0.5]);
    assert.deepEqual([values.None, values.Last], [steady(1), steady(7)]);
  });

  /** A gateway before Prometheus, which may change the reply to a query. */
  const gateway = (change) =>
    recordingServer(t, async (request, response) => {
      const reply = await (await fetch(url + request.url)).json();
      const changed = change(new URL(request.url, url).searchParams.get('query'), reply, response);
      if (changed !== response) response.end(JSON.stringify(changed ?? reply));
    });

  await t.test("a reply's warnings are shown once, and its figures kept", async () => {
    const partial = await gateway((query, reply) => ({
      ...reply,
      ...(query.includes('carts') && { warnings: ['store eu-1 is down'] }),
      isPartial: query.includes('orders'),
    }));
    const { roles, warnings } = await read({
      url: partial.url,
      series: { Carts: 'carts', Orders: 'sum(orders_total)' },
    });
    assert.deepEqual(roles, { Carts: null, Orders: null });
    assert.deepEqual(
      warnings.slice(0, 2).map(({ message }) => message),
      [
        'For "Carts", Prometheus warned: store eu-1 is down',
        'For "Orders", Prometheus warned that its answer is partial.',
      ],
    );
  });

  await t.test("VictoriaMetrics's time is a vector, stamped in whole seconds, that shows how far it lags", async () => {
    const victoria = await gateway((query, { data }) => {
      if (query !== 'time()') return undefined;
      const value = [Math.floor(data.result[0]), String(data.result[0] - 30)];
      return { status: 'success', data: { resultType: 'vector', result: [{ metric: {}, value }] } };
    });
    assert.deepEqual(await clockOf(planOf({ url: victoria.url })), { offsetMs: 0, delayMs: 30_000 });
    const { values, messages } = await read({ url: victoria.url, labels: { job: 'shop' } });
    assert.deepEqual([values['Server CPU'], messages], [steady(1.5), '']);
  });

  await t.test('a query that a gateway gives up on, or cuts off, spares the others', async () => {
    const impatient = await gateway((query, _, response) => {
      if (query.includes('carts')) return response.writeHead(504).end('<html>Gateway Time-out</html>');
      if (query.includes('soak')) return response.destroy();
    });
    const settings = {
      url: impatient.url,
      labels: { job: 'shop' },
      series: { Carts: 'carts', Orders: 'sum(orders_total)' },
    };
    await checkPrometheus([{ prometheus: planOf(settings), secrets: [] }]);
    const { values, messages } = await read({ ...settings, series: { Soak: 'soak', ...settings.series } });
    assert.deepEqual(Object.keys(values), ['Orders', 'Pool threads', 'Pool queue', 'Server CPU']);
    assert.match(messages, /^For "Soak", Prometheus did not answer.*\nFor "Carts", .* answered 504\.$/);
  });

  await t.test('a query takes the role of its metric only if it leaves the figure as it is', async () => {
    const series = {
      Queue: 'sum(dotnet_thread_pool_queue_length_total)',
      Doubled: '2 * dotnet_thread_pool_thread_count_total',
      CPU: 'sum(rate(dotnet_process_cpu_time_seconds_total{job="shop"}[1m]))',
      Everyone: 'sum(process_cpu_seconds_total)',
      Busy: { query: 'orders_total * 0 + 2', role: 'busy-workers' },
    };
    const { roles, values, processors } = await read({ series });
    const expected = { Queue: 'queue', Doubled: null, 'Pool threads': 'workers', CPU: 'cpu', Everyone: null };
    assert.deepEqual(roles, { ...expected, Busy: 'busy-workers' });
    assert.deepEqual([values.Doubled[0], values.CPU, values.Busy, processors], [24, steady(1.5), steady(4), 4]);
  });

  await t.test("the server's own file keeps the roles that it fills", async () => {
    const own = {
      name: 'Pool queue',
      role: 'queue',
      unit: '',
      kind: 'gauge',
      points: [{ timeMs: START_MS, value: 1 }],
    };
    const file = { series: [own], processors: 2, warnings: [] };
    const { roles } = await read({ series: { Queue: 'dotnet_thread_pool_queue_length_total' } }, 60, file);
    assert.deepEqual(roles, { 'Pool queue': 'queue', Queue: null });
  });

  await t.test('several series of one query are told apart', async () => {
    const { values } = await read({ series: { Orders: 'irate(orders_total[20s])' } });
    assert.deepEqual(values, { 'Orders (shop=east)': steady(2), 'Orders (shop=west)': steady(3) });
  });

  await t.test('a gap stays a gap, although Prometheus looks back five minutes', async () => {
    const { values, messages } = await read({
      labels: { job: 'gaps' },
      processors: 1,
      series: { Carts: 'sum(carts)' },
    });
    assert.deepEqual(values['Server CPU'], [...steady(1, 3), ...steady(null, 6), ...steady(1, 3)]);
    assert.deepEqual([values.Carts[3], values.Carts[7], values.Carts[8], values.Carts[9]], [7, null, null, 7]);
    assert.match(messages, /figures for only 58(\.\d)?% of the run/);
  });

  await t.test('a run of more steps than one query may have is read whole', async () => {
    const { series } = await read({ series: { Soak: 'soak' } }, 11_400);
    const wrong = series[0].points.filter(({ timeMs, value }) => timeMs !== START_MS + value * 1000);
    assert.deepEqual([series[0].points.length > 11_400, wrong], [true, []]);
  });

  await t.test('what goes wrong after a run is a warning, and spares the other series', async () => {
    const series = { Clash: 'orders_total + on() orders_total', Typo: 'cart', Carts: 'carts' };
    const { roles, messages } = await read({ series }, 10);
    assert.deepEqual(roles, { Carts: null });
    assert.match(messages, /"Clash", Prometheus answered 422.*\n.*no value of "Typo".*\n.*fewer than 4 times/);
    assert.match((await read({})).messages, /several jobs/);
    assert.match((await read({ url: guard.url })).messages, /After the run, Prometheus answered 401/);
  });

  await t.test('a wrong address, token or query is refused, and no redirect is followed', async () => {
    const elsewhere = await recordingServer(t);
    const moved = await recordingServer(t, (_, response) => response.writeHead(302, { location: elsewhere.url }).end());
    const check = (settings) => checkPrometheus([{ prometheus: planOf(settings), secrets: [] }]);
    await assert.rejects(check({ url: `${url}/graphs` }), /answered 404.*Check `url`/);
    await assert.rejects(check({ url: elsewhere.url }), /answered 200, with no reply of its query API/);
    await assert.rejects(check({ url: guard.url, token: 'wrong' }), /answered 401. Check `token`/);
    await assert.rejects(check({ series: { Range: 'up[5m]' } }), /"Range" cannot be used.*range vector/);
    await assert.rejects(check({ url: moved.url, token: TOKEN }), /redirects to http.*not followed/);
    assert.equal(elsewhere.received.filter(({ headers }) => headers.authorization).length, 0);
  });

  const scenarioWith = (prometheus) =>
    workFolder(t, { 's.yaml': { url: service.url, route: '/', users: 12, duration: '7s', prometheus } });

  await t.test('a scenario with a wrong token sends no load', async () => {
    const folder = scenarioWith({ url: guard.url, token: 'wrong' });
    assertRefused(await loadlab(folder, ['run', 's.yaml']), /answered 401/);
    assert.ok(service.received.every((request) => request.url === '/metrics'));
  });

  await t.test('a run is diagnosed from what was scraped meanwhile, and its token is stored nowhere', async () => {
    const series = { Up: 'up{job="live"}' };
    const folder = scenarioWith({ url: guard.url, token: TOKEN, labels: { job: 'live' }, series });
    const [run] = (await reportOf(folder, ['run', 's.yaml'])).variants[0].runs;
    assert.equal(run.diagnoses[0].cause, 'thread-pool-starvation', JSON.stringify(run.diagnoses));
    assert.match(JSON.stringify(run), /"name":"Up"/);
    for (const file of filesNamed(`${folder}/results`, /./)) assert.ok(!readFileSync(file).includes(TOKEN), file);
  });
});
