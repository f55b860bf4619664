// Installs the drivers and frameworks of clients/package-lock.json in the cache, where only these tests find them.
import { createHash } from 'node:crypto';
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { cacheFolder, fillOnce } from '../../../dist/setup/cache.js';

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
