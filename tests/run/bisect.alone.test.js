import assert from 'node:assert/strict';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { listCommitsSince } from '../../dist/run/git/repository.js';
import { committed } from './repository.js';
import { assertRefused, filesNamed, loadlab, reportOf, workFolder } from './support.js';

const service = (ms) => `require('http').createServer((request, reply) =>
  setTimeout(() => reply.end(), request.url === '/checkout' ? ${ms} : 5)).listen(process.env.PORT, '127.0.0.1');\n`;

test('--bisect finds the one slow commit among ten, past one that does not build', async (t) => {
  const scenario = {
    ...{ build: 'node --check shop.js', command: 'node shop.js', calls: false, stacks: false, inTurn: true },
    ...{ k6: 'load.js', rate: 15, duration: '1s', warmup: '0s', repeat: 1, vus: 30 },
  };
  const { folder, git, write } = await committed(t, {
    'shop.js': service(5),
    'loadlab.yaml': scenario,
    'load.js': `import http from 'k6/http';
      export default () => ['list', 'checkout'].forEach((name) => http.get(__ENV.BASE_URL + '/' + name, { tags: { name } }));`,
    '.gitignore': 'results\n',
  });
  await git('tag', 'v1');
  for (let number = 1; number <= 10; number++) {
    write('shop.js', `${service(number < 8 ? 5 : 600)}// ${number}\n${number === 6 ? '(' : ''}`);
    await git('commit', '--all', `--message=Change ${number}`);
  }
  // Looking for another fault, the user is in the middle of git's own search.
  await git('bisect', 'start');
  const state = () => Promise.all([git('status'), git('bisect', 'log'), git('reflog'), git('worktree', 'list')]);
  const before = await state();

  const args = ['run', 'loadlab.yaml', '--against', 'v1', '--bisect', '--gate', '--json', '-'];
  const { stdout, stderr, exitCode } = await loadlab(folder, args);
  const { verdict } = JSON.parse(stdout);
  const culprit = (await git('rev-parse', 'HEAD~2')).slice(0, 7);
  assert.match(verdict.text, new RegExp(`^Commit ${culprit} "Change 8" made it worse\\. .*checkout.* slower`), stderr);
  assert.match(stderr, /"Change 6"\s+Building for \w+\s[^]*?Skipped: The `build` command/);
  assert.deepEqual([exitCode, await state()], [1, before]);

  const [batch] = filesNamed(join(folder, 'results'), /^report\.json$/);
  assert.deepEqual((await reportOf(folder, ['report', dirname(batch)])).verdict, verdict);
});

test('the commits are first parents, from where the branch left the ref', async (t) => {
  const { folder, git } = await committed(t, { a: '' });
  const commit = (subject) => git('commit', '--allow-empty', '--allow-empty-message', `--message=${subject}`);
  await git('switch', '--create', 'side');
  await commit('On the side');
  await git('switch', '--create', 'branch', 'main');
  await commit('');
  await git('merge', '--no-ff', '--message=Merge', 'side');
  const since = async (ref) =>
    (await listCommitsSince(folder, await git('rev-parse', ref))).map(({ subject }) => subject);
  assert.deepEqual(await since('main'), ['', 'Merge']);
  assert.deepEqual(await since('side'), ['First', '', 'Merge']);
  assert.deepEqual(await since('HEAD'), []);
});

test('--bisect needs --against', async (t) => {
  const folder = workFolder(t, { 's.yaml': { command: 'x', route: '/', rate: 1, duration: '1s' } });
  assertRefused(await loadlab(folder, ['run', 's.yaml', '--bisect']), /--bisect needs a commit that was still good/);
});
