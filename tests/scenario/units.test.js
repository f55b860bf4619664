import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import fc from 'fast-check';
import { bundledPath } from '../../dist/paths.js';
import { orderIn } from '../../dist/run/round.js';
import { nextRate } from '../../dist/run/capacity-search.js';
import { scheduleOf } from '../../dist/run/engines/jmeter-schedule.js';
import { stolenMsIn } from '../../dist/run/machine.js';
import { loadFactsOf, steadyLoad } from '../../dist/scenario/plan/load.js';
import { requestParameters } from '../../dist/scenario/plan/request.js';
import { publishedSchemas } from '../../dist/commands/schemas.js';
import { parseStages } from '../../dist/scenario/stages.js';
import { secretsOf } from '../../dist/scenario/plan/secrets.js';
import { masker } from '../../dist/text/masks.js';

test('stages give the planned load and the JMeter schedule', () => {
  const stages = parseStages('20s:600, 10s: 0');
  const { planned, ratePoints } = loadFactsOf({ kind: 'open', startRate: 0, stages }, '--stages');
  assert.equal(planned, 9000);
  assert.deepEqual(ratePoints.map(Object.values), [
    [0, 0],
    [20, 600],
    [30, 0],
  ]);
  assert.equal(
    scheduleOf(0, stages, 2),
    'rate(0/sec) even_arrivals(20 sec) rate(300/sec) rate(300/sec) even_arrivals(10 sec) rate(0/sec)',
  );
  assert.equal(
    scheduleOf(0, parseStages('2s:0,0s:5,1m:5'), 1),
    'pause(2 sec) rate(5/sec) even_arrivals(60 sec) rate(5/sec)',
  );
  for (const text of ['20s:600 10s:0', '20s: 600 ,10s:0,']) assert.deepEqual(parseStages(text), stages);
  assert.equal(loadFactsOf(steadyLoad(40, 5), '').description, '40/s for 5 s');
  for (const text of ['', '20:600', '20s', '20s:1.5', '20s:-1', '-5s:10', '5s:0', '0s:100']) {
    assert.throws(() => parseStages(text), /DURATION:RATE/, text);
  }
});

test('repeats interleave the variants and rotate their order', () => {
  const order = [1, 2, 3, 4].flatMap((repeat) => orderIn(repeat, ['a', 'b', 'c']).map((variant) => variant + repeat));
  assert.equal(order.join(' '), 'a1 b1 c1 b2 c2 a2 c3 a3 b3 a4 b4 c4');
});

test('a capacity search stays within its bounds and brackets the truth', () => {
  const searchFor = (capacity, search) => {
    const tried = [];
    for (let rate; (rate = nextRate(tried, search)) !== null;) {
      tried.push({ ratePerSecond: rate, outcome: rate <= capacity ? 'met' : 'missed' });
    }
    return tried.map((step) => step.ratePerSecond);
  };
  assert.deepEqual(searchFor(550, { start: 100, max: 20000, steps: 6 }), [100, 200, 400, 800, 600, 500]);
  assert.deepEqual(searchFor(1e6, { start: 100, max: 300, steps: 9 }), [100, 200, 300]);
  assert.deepEqual(searchFor(0, { start: 4, max: 300, steps: 9 }), [4, 2, 1]);

  const rate = fc.integer({ min: 1, max: 9999 });
  const property = fc.property(rate, rate, (capacity, start) => {
    const rates = searchFor(capacity, { start, max: 20000, steps: 30 });
    const low = Math.max(...rates.filter((each) => each <= capacity));
    const high = Math.min(...rates.filter((each) => each > capacity));
    assert.equal(new Set(rates).size, rates.length);
    assert.ok(high <= Math.max(low * 1.05, low + 1), `${low} to ${high}`);
  });
  fc.assert(property, { seed: 7 });
});

test('any value from the environment stays one value in the path, the query and the body', () => {
  const settings = { route: '/a b/${X}', query: { q: '${X}' }, body: { text: '${X}', literal: '$${X}' } };
  const property = fc.property(fc.string({ unit: 'grapheme', minLength: 3 }), (value) => {
    const sent = Object.fromEntries(requestParameters(settings, () => value).map((each) => [each.name, each.value]));
    const url = new URL(`http://example.com/${sent.apipath}`);
    assert.deepEqual(url.pathname.split('/').map(decodeURIComponent), ['', 'a b', value]);
    assert.deepEqual([...url.searchParams], [['q', value]]);
    assert.deepEqual(JSON.parse(sent.body), { text: value, literal: '${X}' });
    assert.equal(sent.label, 'POST /a b/${X}');
  });
  fc.assert(property, { seed: 7 });
  assert.throws(() => requestParameters({ route: '/', headers: { A: '${X}' } }, () => 'a\r\nB: c'), /line break/);
});

test('secret headers are masked whole and in their parts', () => {
  const headers = {
    'X-Api-Key': 'key-value',
    Authorization: 'Bearer bare-token',
    Cookie: 'a=cookie-one; b=cookie-two',
    Accept: 'text/plain',
  };
  assert.equal(
    masker(secretsOf({ headers }, []))('key-value bare-token cookie-two text/plain Bearer'),
    '${X_Api_Key} ${Authorization_2} ${Cookie_3} text/plain Bearer',
  );
});

test('the published schemas are current (`npm run schemas` writes them)', () => {
  for (const [name, text] of Object.entries(publishedSchemas())) {
    assert.equal(readFileSync(bundledPath('schemas', name), 'utf8'), text, name);
  }
});

test("stolen time is read from the kernel's totals", () => {
  assert.equal(stolenMsIn('cpu  4567 1 1416 12138 33 2 130 1113 7 0\ncpu0 2000 0 700 6000 10 0 60 500 0 0\n'), 11130);
});
