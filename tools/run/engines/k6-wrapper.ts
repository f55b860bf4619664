import { appendFileSync } from 'node:fs';
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import jsTokens from 'js-tokens';
import { createTar, parseTar } from 'nanotar';
import { bundledPath } from '../../paths.js';
import { SHORTCUTS } from './k6-options.js';

const NOTE_LINE = /^.*loadlab-failure:.*\n?/gm;

const quoted = (path: string): string => JSON.stringify(pathToFileURL(path).href);

const isModule = (source: string): boolean => [...jsTokens(source)].some(({ value }) => value === 'export');

const loading = (listeners: string[], source: string): string =>
  listeners.map((each) => (isModule(source) ? `import ${each};` : `require(${each});`)).join(' ');

/** The options that replace a script's load. */
const overriding = (scenarios: object) => ({ ...Object.fromEntries(SHORTCUTS.map((name) => [name, null])), scenarios });

/** It comes on stdin, so paths stay relative to the script's folder. */
async function around(script: string, listeners: string[], scenarios?: object) {
  const [own, source] = [quoted(script), await readFile(script, 'utf8')];
  const options = scenarios && `{ ...own.options, ...${JSON.stringify(overriding(scenarios))} }`;
  const rest = isModule(source)
    ? `import * as own from ${own}; export * from ${own}; export default own.default; ${options ? `export const options = ${options};` : ''}`
    : `const own = require(${own}); module.exports = ${options ? `{ ...own, options: ${options} }` : 'own'};`;
  return { path: '-', input: `${loading(listeners.map(quoted), source)}\n${rest}` };
}

const TAR_END_BYTES = 1024;

/** An archive holds its script as `data`, and all that it may import under `file`. Of two entries with one name, the later counts. */
async function inside(archive: string, listeners: string[], scratchFolder: string, scenarios?: object) {
  const bytes = await readFile(archive);
  const [source, metadata] = ['data', 'metadata.json'].map(
    (wanted) => parseTar(bytes).find(({ name }) => name === wanted)?.text ?? '',
  ) as [string, string];
  // An archive's options are those that were saved with it.
  const saved = JSON.parse(metadata) as { options: object };
  const options = { ...saved.options, ...(scenarios && overriding(scenarios)) };
  const names = listeners.map((_, index) => `/loadlab-${index}.js`);
  const added = createTar([
    { name: 'metadata.json', data: JSON.stringify({ ...saved, options }) },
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

/** How to run a user's own script after loadlab's listeners. `notesFile` is null for one that notes its replies itself, and `scenarios` replace its own. */
export async function wrapperOf(script: string, notesFile: string | null, scratchFolder: string, scenarios?: object) {
  const listeners = ['labels.js', 'destinations.js', ...(notesFile ? ['replies.js'] : [])].map((name) =>
    bundledPath('k6', name),
  );
  return {
    ...(await (script.endsWith('.tar')
      ? inside(script, listeners, scratchFolder, scenarios)
      : around(script, listeners, scenarios))),
    unlogged: NOTE_LINE,
    takeNote: (line: string) => notesFile && line.match(NOTE_LINE) && appendFileSync(notesFile, `${line}\n`),
  };
}
