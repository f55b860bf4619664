// Installs the drivers and frameworks of clients/package-lock.json in the cache, where only these tests find them.
import { createHash } from 'node:crypto';
import { cpSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { cacheFolder, fillOnce } from '../../../dist/setup/cache.js';
import { node24Folder } from '../versions.js';

const source = join(import.meta.dirname, 'clients');

/** Gives their node_modules. */
export async function installPackages() {
  const hash = createHash('sha256').update(readFileSync(join(source, 'package-lock.json')));
  const folder = join(cacheFolder(), 'builds', `node-clients-${hash.digest('hex').slice(0, 16)}`);
  await fillOnce(folder, "the Node probe's test packages", async () => {
    for (const file of ['package.json', 'package-lock.json']) cpSync(join(source, file), join(folder, file));
    await execa('npm', ['ci', '--ignore-scripts', '--no-audit', '--no-fund'], { cwd: folder });
  });
  return join(folder, 'node_modules');
}

/** Its install script would download a binary. One build serves every Node, and is quick without optimisation. */
export async function buildSqlite3(packages) {
  const [cwd, prefix] = [join(packages, 'sqlite3'), dirname(await node24Folder())];
  const flags = `-O0 -w -I"${join(prefix, 'include')}"`;
  const args = ['configure', 'build', '--jobs=2', `--nodedir=${prefix}`, '--silent'];
  const env = { CFLAGS: flags, CXXFLAGS: flags };
  await fillOnce(join(cwd, 'build'), 'sqlite3', () => execa(join(packages, '.bin', 'node-gyp'), args, { cwd, env }));
}
