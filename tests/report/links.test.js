import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';
import { linkFiles, locateFiles } from '../../dist/run/git/links.js';

test('a remote gives the address of its files, and none of its credentials', () => {
  const [github, gitlab] = ['https://github.com/shop/api/blob', 'https://gitlab.com/shop/team/api/-/blob'];
  for (const [remote, address, env = {}] of [
    ['https://github.com/shop/api', github],
    ['https://x-access-token:s3cret@github.com/shop/api.git/?token=s3cret', github],
    ['git@github.com:shop/api.git', github],
    ['git@github.com-work:shop/api.git', github],
    ['ssh://git@ssh.github.com:443/shop/api.git', github],
    ['https://gitlab-ci-token:s3cret@gitlab.com/shop/team/api.git', gitlab],
    ['git@gitlab.com:shop/team/api.git', gitlab],
    ['ssh://git@gitlab.example.com:2222/shop/api.git', 'https://gitlab.example.com/shop/api/-/blob'],
    [
      'https://code.example.com:8443/shop/api.git',
      'https://code.example.com:8443/shop/api/-/blob',
      { CI_SERVER_URL: 'https://code.example.com:8443' },
    ],
    ['https://code.example.com/shop/api.git', undefined],
    ['https://user:s3/cret@github.com/shop/api.git', undefined],
    ['/srv/git/api.git', undefined],
    ['C:\\git\\api', undefined],
  ])
    assert.equal(locateFiles(remote, env), address, remote);
});

test('a file is linked from the top of the repository, and only if the commit has it as it ran', async (context) => {
  const root = mkdtempSync(join(tmpdir(), 'loadlab-links-'));
  context.after(() => rmSync(root, { recursive: true, force: true }));
  const identity = ['-c', 'user.name=Test', '-c', 'user.email=test@example.com', '-c', 'commit.gpgsign=false'];
  const git = (...args) => execFileSync('git', [...identity, ...args], { cwd: root, encoding: 'utf8' }).trim();
  for (const folder of ['load', 'my shop']) mkdirSync(join(root, folder));
  const files = ['my shop/[id] (1).js', 'changed.js', 'new.js'];
  for (const file of files.slice(0, 2)) writeFileSync(join(root, file), 'a\n');
  git('init', '--quiet');
  git('add', '.');
  git('commit', '--quiet', '--message', 'Start');
  for (const file of files.slice(1)) writeFileSync(join(root, file), 'b\n');
  const commit = git('rev-parse', 'HEAD');
  const link = () => linkFiles(join(root, 'load'), commit, [...files, '../outside.js', 'my shop']);

  assert.equal(await link(), undefined);
  git('remote', 'add', 'origin', 'https://user:s3cret@github.example.com/shop/api.git');
  const address = `https://github.example.com/shop/api/blob/${commit}/my%20shop/%5Bid%5D%20%281%29.js`;
  assert.deepEqual(await link(), [{ file: files[0], address }]);
});
