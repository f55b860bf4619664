import assert from 'node:assert/strict';
import { test } from 'node:test';
import { hasReadOwnCode } from '../../dist/run/against/unseen.js';

for (const [name, [scripts, read, changed, expected]] of Object.entries({
  'a changed script': [['app.rb'], [], ['app.rb'], true],
  'a changed module': [[], ['lib/a.rb'], ['lib/a.rb'], true],
  'a module beside one that loads lazily': [[], ['lib/a.rb'], ['lib/b.rb'], true],
  'code, where only tests, pages and another language changed': [['a.rb'], [], ['spec/a.rb', 'a.md', 'ui/a.ts'], true],
  'only a launcher': [['run.py'], ['run.py'], ['shop.py'], false],
  'a launcher and its settings': [['run.py'], ['settings.py'], ['src/shop/a.py'], false],
  'only data': [[], ['config.json'], ['README.md'], false],
})) {
  test(`without a probe, reading ${name} is ${expected ? '' : 'no '}proof`, () =>
    assert.equal(hasReadOwnCode({ scripts, read, changed }), expected));
}
