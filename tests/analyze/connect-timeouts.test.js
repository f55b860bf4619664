import assert from 'node:assert/strict';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { report } from '../../dist/index.js';
import { runOf, steady } from './builders.js';

const plan = { load: { ratePoints: [0, 60].map((atSeconds) => ({ atSeconds, perSecond: 10 })) } };
const lastSentIn = ({ timeline }) => timeline.sentPerSecond.findLastIndex((rate) => rate > 0);

/** A minute of load, as k6 records it when from second 40 on the requests for which `hangs` holds get no connection. */
const hanging = (error, waitMs, hangs = () => true) =>
  steady(10, 60, (second, index) =>
    second >= 40 && hangs(index) ? { at: index * 100 + waitMs, ms: 0, error } : { ms: 20 },
  );

test('connect time-outs count when they were sent, and their latency stays 0 ms', () => {
  for (const [samples, facts] of [
    [hanging('dial: i/o timeout', 30_000)],
    [hanging('request timeout', 5000)],
    [hanging('request timeout', 5000), plan],
    [hanging('request timeout', 12_000, (index) => index % 2 === 0)],
    [[...hanging('request timeout', 25_000), { at: 10_000, ms: 25_000, error: 'request timeout' }]],
  ]) {
    const run = runOf(samples, { facts });
    assert.equal(lastSentIn(run), 59);
    const [{ fromSeconds, toSeconds }] = run.episodes;
    assert.ok(Math.abs(fromSeconds - 40) <= 1 && toSeconds === 60, `${fromSeconds} to ${toSeconds}`);
    assert.equal(run.summary.latencyMs.failed.p95, 0);
    assert.equal(run.summary.durationSeconds, Math.max(...samples.map(({ at, ms }) => at + ms)) / 1000);
  }
});

test('a refused connection takes no time, and stays where it is', () => {
  const run = runOf(hanging('dial: connection refused', 0));
  assert.deepEqual([run.episodes[0].fromSeconds, run.episodes[0].toSeconds], [40, 60]);
});

// k6 1.2 sent 5 requests a second for 8 s to a server that stopped accepting after 4 s, with time-outs of 5 s and 60 s.
test('the same holds for what k6 really wrote', async () => {
  for (const kind of ['request', 'dial']) {
    const file = fileURLToPath(new URL(`../fixtures/cases/k6-${kind}-timeouts.json.gz`, import.meta.url));
    const { variants, findings } = await report([file]);
    assert.ok([7, 8].includes(lastSentIn(variants[0].runs[0])));
    assert.match(findings[0].headline, /^Requests failed from 4 s to [89] s/);
  }
});
