import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { cp } from 'node:fs/promises';
import { delimiter, join } from 'node:path';
import { bundledPath } from '../../paths.js';
import { cacheFolder, fillOnce } from '../../setup/cache.js';
import type { Runtime } from '../runtime.js';

/** Python writes compiled files beside what it imports, so it gets a copy in the cache and not the package's own. */
async function copyProbe(): Promise<string> {
  const source = bundledPath('tools', 'runtimes', 'python', 'probe');
  const files = readdirSync(source, { recursive: true, encoding: 'utf8' }).filter((file) => file.endsWith('.py'));
  const hash = createHash('sha256');
  for (const file of files.sort()) hash.update(`\0${file}\0`).update(readFileSync(join(source, file)));

  const folder = join(cacheFolder(), 'builds', `python-probe-${hash.digest('hex').slice(0, 16)}`);
  const copy = join(folder, 'output');
  await fillOnce(folder, 'the Python probe', () => cp(source, copy, { recursive: true }));
  return copy;
}

export const python: Runtime = {
  title: 'Python',
  mayRun: () => true,
  probe: copyProbe,
  probeFolder: 'python-probe',
  attach: (path, { env }) => ({ PYTHONPATH: [path, env.PYTHONPATH].filter(Boolean).join(delimiter) }),
  // Under tracemalloc a request takes about ten times the CPU.
  tracedShare: 0.15,
};
