import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { plan } from '../../dist/index.js';
import { committed } from '../run/repository.js';

const steady = { engine: 'jmeter', command: 'node a.js', route: '/', rate: 10, duration: '10s' };
const unsteady = { ...steady, rate: undefined, duration: undefined };

async function described(t, scenario, options) {
  const { folder } = await committed(t, { 's.yaml': scenario });
  return (await plan(join(folder, 's.yaml'), options)).description;
}

test('the plan of --against says whether the sides are loaded at once, and why not', async (t) => {
  const cases = [
    [steady, /loaded at once[^]*up to 5 min[^]*warmupSeconds: 2/],
    [{ ...steady, rampUp: '2s', url: 'http://127.0.0.1:${PORT}/api' }, /loaded at once/],
    [{ ...steady, warmup: '0s' }, /^(?![^]*warmup)/],
    [{ ...steady, inTurn: true }, /take turns, since the scenario/],
    [{ ...steady, before: 'make reset' }, /take turns, since a hook/],
    [{ ...steady, url: 'http://127.0.0.1:5000' }, /take turns, since `url`/],
    [{ ...unsteady, stages: '5s:100,5s:0' }, /take turns, since the load is not steady/],
    [{ ...unsteady, stages: '5s:100' }, /take turns, since the load is not steady/],
    [{ ...unsteady, burst: 10 }, /take turns, since the load is not steady/],
    [{ ...unsteady, capacity: {}, budget: ['p95<1s'] }, /take turns, since a capacity search(?![^]*warmup)/],
  ];
  for (const [scenario, pattern] of cases) assert.match(await described(t, scenario, { against: 'main' }), pattern);
});

test('rounds are added only to settle a comparison, and --max-time is refused elsewhere', async (t) => {
  const two = { ...steady, variants: [{ name: 'A' }, { name: 'B' }], budget: ['p95<+10%'] };
  assert.match(await described(t, two, { gate: true, maxTime: '40s' }), /rounds are added, up to 40 s/);
  for (const [scenario, options, reason] of [
    [two, {}, /only under --against/],
    [two, { gate: true, budget: 'p95<1s' }, /only under --against/],
    [two, { gate: true, repeat: 2 }, /`repeat` fixes/],
    [{ ...steady, repeat: 2 }, { against: 'main' }, /`repeat` fixes/],
  ]) {
    assert.doesNotMatch(await described(t, scenario, options), /rounds are added/);
    await assert.rejects(described(t, scenario, { ...options, maxTime: '1m' }), reason);
  }
});
