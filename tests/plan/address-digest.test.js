import assert from 'node:assert/strict';
import { test } from 'node:test';
import { shownSettings } from '../../dist/scenario/plan/describe.js';

test('servers that a variable names are told apart, and are not shown', (t) => {
  t.after(() => delete process.env.SHOP_API);
  const show = (address, target, settings) => {
    process.env.SHOP_API = address;
    return shownSettings({ target, settings, secrets: [] });
  };
  for (const plan of [
    ['running', { url: '${SHOP_API}/v1' }],
    ['script', { parameters: { HOST: '${SHOP_API}' } }],
  ]) {
    const [staging, again, live] = ['staging', 'staging', 'live'].map((name) =>
      show(`https://${name}.example.com`, ...plan),
    );
    assert.deepEqual(staging, again);
    assert.notEqual(staging.addressDigest, live.addressDigest);
    assert.doesNotMatch(JSON.stringify(staging), /example/);
  }
});
