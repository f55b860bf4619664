import assert from 'node:assert/strict';
import { test } from 'node:test';
import { render } from '../../dist/index.js';
import { reportSchema } from '../../dist/model/report.js';
import { everySecond, reportOf, runOf, steady } from './builders.js';

/** Four seconds at a rate, in which a request takes `serverMs` of the server's CPU and `proxyMs` of a proxy's. */
function runAt(perSecond, { ms = 10, serverMs = 10, proxyMs, error, repeat = 1 } = {}) {
  const ratePoints = [0, 4].map((atSeconds) => ({ atSeconds, perSecond }));
  const load = { ratePoints, description: `${perSecond}/s`, planned: perSecond * 4 };
  return runOf(
    steady(perSecond, 4, () => ({ ms, error })),
    {
      repeat,
      facts: { load, ...(proxyMs && { proxyCpuSeconds: (4 * perSecond * proxyMs) / 1000 }) },
      readings: everySecond(6, (second) => ({ cpuSeconds: (second * perSecond * serverMs) / 1000 })),
    },
  );
}

/** The machine's speed in each round, which moves all variants far more than they differ. */
const drift = [1, 1.5, 0.7, 1.2, 0.8, 1.4];

function hosted(low, { proxyMs = 0, error, ...rest } = {}) {
  const cpuRuns = drift.map((slowness, index) =>
    runAt(50, { serverMs: 10 * slowness, proxyMs: proxyMs * slowness, error, repeat: index + 1 }),
  );
  return { capacitySearch: true, runs: [runAt(low), runAt(low + 10, { ms: 900 })], cpuRuns, ...rest };
}

const judge = (variants) => reportSchema.parse(reportOf(variants, { budgets: ['p95<500ms'] }));

test("a request's CPU includes the proxy's", () => {
  const { cpuMsPerRequest, proxyCpuMsPerRequest } = runAt(50, { proxyMs: 2 }).server;
  assert.deepEqual([Math.round(cpuMsPerRequest), proxyCpuMsPerRequest], [12, 2]);
  assert.equal(runAt(50).server.proxyCpuMsPerRequest, undefined);
});

test('a backlog that is answered after the last reading has its share of the CPU', () => {
  const backlog = steady(100, 5, (_, index) => ({ ms: index < 100 ? 10 : 5050 - 10 * index }));
  const { server } = runOf(backlog, { readings: everySecond(5, (second) => ({ cpuSeconds: second })) });
  assert.equal(Math.round(server.cpuMsPerRequest), 10);
});

test('pairs at one rate show a cost through the drift, and bound a saving that they cannot show', async () => {
  const report = judge({
    direct: hosted(80),
    tcp: hosted(60, { proxyMs: 3, asked: { kind: 'cost', subject: 'nginx' } }),
    socket: hosted(70, { proxyMs: 2.9, asked: { kind: 'remedy', subject: 'A socket', versus: 'tcp' } }),
  });
  assert.match(
    report.verdict.text,
    /^Each variant sustains at least 60\/s, and none is clearly ahead, on one search each\. nginx adds 30% to a request's CPU at 50\/s\. A socket does not clearly help, and saves at most \d+% of a request's CPU at 50\/s\.$/,
  );
  assert.equal(report.verdict.winner, null);
  const [direct, tcp, socket] = report.variants.map(({ capacity }) => capacity.atOneRate);
  assert.deepEqual([direct.runs, direct.change, tcp.versus, socket.versus], [6, undefined, 'direct', 'tcp']);
  assert.match(await render(report, 'markdown'), /CPU at 50\/s[^]*\+30% \(\+\d+% to \+\d+%\)/);
});

test('a capacity that is clearly higher is still named, and a variant needs no question', () => {
  const { text, winner } = judge({ a: hosted(60), b: hosted(200), c: hosted(70, { proxyMs: 3 }) }).verdict;
  assert.equal(winner, 'b');
  assert.match(text, /^a sustains 60 to 70\/s, b 200 to 210\/s and c 70 to 80\/s\. b is ahead.* c adds 30% to/);
});

test('rounds whose requests failed give no CPU figure', () => {
  const { variants, verdict } = judge({ a: hosted(60), b: hosted(60, { error: 'HTTP 502' }) });
  assert.equal(variants[1].capacity.atOneRate, undefined);
  assert.doesNotMatch(verdict.text, /CPU/);
});
