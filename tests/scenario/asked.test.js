import assert from 'node:assert/strict';
import { test } from 'node:test';
import { load, planOf, testRefusals } from './support.js';

const asking = `${load}variants: [{ name: a }, { name: b, remedy: A cache }, { name: c, costOf: Tracing }]\n`;

test('what the question asks of a variant holds only beside the first', async (t) => {
  const askedWith = async (overrides) => (await planOf(t, asking, overrides)).variants.map(({ asked }) => asked);
  const [remedy, cost] = [
    { kind: 'remedy', subject: 'A cache' },
    { kind: 'cost', subject: 'Tracing' },
  ];
  assert.deepEqual(await askedWith({}), [undefined, remedy, cost]);
  assert.deepEqual(await askedWith({ variant: ['a', 'c'] }), [undefined, cost]);
  assert.deepEqual(await askedWith({ variant: ['b', 'c'] }), [undefined, undefined]);
});

test('`versus` names the variant that a question compares with', async (t) => {
  const text = asking.replace('costOf: Tracing', 'costOf: Tracing, versus: b');
  const askedWith = async (variant) => (await planOf(t, text, { variant })).variants.at(-1).asked;
  assert.deepEqual(await askedWith(['b', 'c']), { kind: 'cost', subject: 'Tracing', versus: 'b' });
  assert.equal(await askedWith(['a', 'c']), undefined);
});

testRefusals({
  '`versus` alone': [`${load}variants: [{ name: a }, { name: b, versus: a }]`, /The `versus` of "b" .* no `remedy`/],
  '`versus` a later variant': [asking.replace('A cache', 'A cache, versus: c'), /no variant before it is named "c"/],
  'a remedy in the first variant': [`${load}variants: [{ name: a, remedy: x }]`, /:3: The `remedy` of "a" cannot/],
  'a remedy and a cost': [`${load}variants: [{ name: a }, { name: b, remedy: x, costOf: y }]`, /has `costOf` too/],
  'a remedy in a sweep': [`${asking}sweep: { waitMs: [1, 2] }`, /a sweep or a capacity search/],
});
