// What a user's own locustfile takes, as far as its text tells. To ask Locust would run it.
import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import type { Script } from '../../scenario/plan/engine.js';
import { SettingError } from '../../scenario/plan/load.js';
import type { Settings } from '../../scenario/schema.js';
import { variableFor } from './parameters.js';

const STRING_OR_COMMENT = /("""|''')[^]*?\1|(["'])(?:\\.|(?!\2)[^\\\n])*\2|(#.*)/g;
const IMPORT = /^\s*(?:from|import)\s+(\w[\w.]*)/gm;
const VARIABLE = /(?<=\b(?:environ\s*\[|environ\.get\s*\(|getenv\s*\()\s*['"])\w+/g;
/** These reach any file, and the run tells whether it kept to them. */
const OPTIONS = ['baseUrl', 'users', 'rampUpSeconds', 'durationSeconds', 'timeoutSeconds', 'insecure'];

/** Without comments, and with the modules beside it that it imports. */
async function textOf(path: string): Promise<string> {
  const files = new Set([path]);
  let all = '';
  for (const file of files) {
    const text = (await readFile(file, 'utf8')).replace(STRING_OR_COMMENT, (found) => (found[0] === '#' ? '' : found));
    for (const [, name = ''] of text.matchAll(IMPORT)) {
      const module = join(dirname(path), ...name.split('.'));
      for (const each of [`${module}.py`, join(module, '__init__.py')].filter(existsSync)) files.add(each);
    }
    all += `${text}\n`;
  }
  return all;
}

export const mayQuitItself = async (path: string): Promise<boolean> => /\.quit\b/.test(await textOf(path));

export async function readLocustfile(path: string, settings: Settings): Promise<Script> {
  const name = basename(path);
  if (!/^[^,]*\.py$/.test(name))
    throw new SettingError('locust', `Locust runs only a file whose name ends in .py and holds no comma, not ${name}.`);
  const text = await textOf(path);
  const variables: string[] = text.match(VARIABLE) ?? [];

  if (settings.locustWorkers && settings.parameters) {
    throw new SettingError('parameters', "`parameters` cannot reach `locustWorkers`. Set them in each worker's shell.");
  }

  function reads(parameter: string): boolean {
    // A worker on another machine has an environment of its own.
    if (!settings.locustWorkers && variables.includes(variableFor(parameter))) return true;
    return OPTIONS.includes(parameter);
  }
  return { path, text, variables, reads };
}
