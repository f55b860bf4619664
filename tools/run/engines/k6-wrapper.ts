import { appendFileSync } from 'node:fs';
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import jsTokens from 'js-tokens';
import { createTar, parseTar } from 'nanotar';
import { bundledPath } from '../../paths.js';

const NOTE_LINE = /^.*loadlab-failure:.*\n?/gm;

const quoted = (path: string): string => JSON.stringify(pathToFileURL(path).href);

const isModule = (source: string): boolean => [...jsTokens(source)].some(({ value }) => value === 'export');

const loading = (listeners: string[], source: string): string =>
  listeners.map((each) => (isModule(source) ? `import ${each};` : `require(${each});`)).join(' ');

/** It comes on stdin, so paths stay relative to the script's folder. */
async function around(script: string, listeners: string[]) {
  const [own, source] = [quoted(script), await readFile(script, 'utf8')];
  const rest = isModule(source)
    ? `import * as own from ${own}; export * from ${own}; export default own.default;`
    : `module.exports = require(${own});`;
  return { path: '-', input: `${loading(listeners.map(quoted), source)}\n${rest}` };
}

const TAR_END_BYTES = 1024;

/** An archive holds its script as `data`, and all that it may import under `file`. Of two entries with one name, the later counts. */
async function inside(archive: string, listeners: string[], scratchFolder: string) {
  const bytes = await readFile(archive);
  const source = parseTar(bytes).find(({ name }) => name === 'data')?.text ?? '';
  const names = listeners.map((_, index) => `/loadlab-${index}.js`);
  const added = createTar([
    {
      name: 'data',
      data:
        loading(
          names.map((name) => `'file://${name}'`),
          source,
        ) + source,
    },
    ...(await Promise.all(
      listeners.map(async (path, index) => ({ name: `file${names[index]}`, data: await readFile(path) })),
    )),
  ]);
  const path = join(scratchFolder, 'script.tar');
  await writeFile(path, [bytes.subarray(0, -TAR_END_BYTES), added]);
  return { path, input: undefined };
}

/** How to run a user's own script after loadlab's listeners. `notesFile` is null for one that notes its replies itself. */
export async function wrapperOf(script: string, notesFile: string | null, scratchFolder: string) {
  const listeners = ['labels.js', 'destinations.js', ...(notesFile ? ['replies.js'] : [])].map((name) => bundledPath('k6', name));
  return {
    ...(await (script.endsWith('.tar') ? inside(script, listeners, scratchFolder) : around(script, listeners))),
    unlogged: NOTE_LINE,
    takeNote: (line: string) => notesFile && line.match(NOTE_LINE) && appendFileSync(notesFile, `${line}\n`),
  };
}
