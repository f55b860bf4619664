import { appendFileSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { pathToFileURL } from 'node:url';
import jsTokens from 'js-tokens';
import { bundledPath } from '../../paths.js';

const NOTE_LINE = /^.*loadlab-failure:.*\n?/gm;

const quoted = (path: string): string => JSON.stringify(pathToFileURL(path).href);

/**
 * A script that runs the user's own after loadlab's listeners. It comes on stdin, so paths stay relative to the script's
 * folder. `notesFile` is null for a script that notes its replies itself. An archive cannot be wrapped.
 */
export async function wrapperOf(script: string, notesFile: string | null) {
  if (!/\.[cm]?[jt]s$/.test(script)) return undefined;
  const listeners = ['destinations.js', ...(notesFile ? ['replies.js'] : [])].map((name) =>
    quoted(bundledPath('k6', name)),
  );
  const own = quoted(script);
  const isModule = [...jsTokens(await readFile(script, 'utf8'))].some(({ value }) => value === 'export');
  const lines = isModule
    ? [
        ...listeners.map((each) => `import ${each};`),
        `import * as own from ${own};`,
        `export * from ${own};`,
        'export default own.default;',
      ]
    : [...listeners.map((each) => `require(${each});`), `module.exports = require(${own});`];
  return {
    input: lines.join('\n'),
    unlogged: NOTE_LINE,
    takeNote: (line: string) => notesFile && line.match(NOTE_LINE) && appendFileSync(notesFile, `${line}\n`),
  };
}
