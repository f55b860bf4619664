// What a user's own locustfile takes, as far as its text tells. To ask Locust would run it.
import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import type { Script } from '../../scenario/plan/engine.js';
import { SettingError } from '../../scenario/plan/load.js';
import type { Settings } from '../../scenario/schema.js';

const STRING_OR_COMMENT = /("""|''')[^]*?\1|(["'])(?:\\.|(?!\2)[^\\\n])*\2|(#.*)/g;
const IMPORT = /^\s*(?:from|import)\s+(\w[\w.]*)/gm;
const VARIABLE = /(?<=\b(?:environ\s*\[|environ\.get\s*\(|getenv\s*\()\s*['"])\w+/g;
const SHAPE = /^class \w+\(.*\bLoadTestShape\b/m;
/** Locust's own options carry these to any file. */
const OPTIONS = ['users', 'rampUpSeconds', 'durationSeconds'];

export const variableFor = (parameter: string): string => parameter.replace(/[A-Z]/g, '_$&').toUpperCase();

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

/** Locust reads these in the folder that it runs in. */
async function configurationBeside(path: string): Promise<string> {
  const files = ['locust.conf', 'pyproject.toml'].map((name) => join(dirname(path), name)).filter(existsSync);
  return (await Promise.all(files.map((file) => readFile(file, 'utf8')))).join('\n');
}

export async function readLocustfile(path: string, settings: Settings): Promise<Script> {
  const name = basename(path);
  if (!/^[^,]*\.py$/.test(name))
    throw new SettingError('locust', `Locust runs only a file whose name ends in .py and holds no comma, not ${name}.`);
  const text = await textOf(path);
  const hasShape = SHAPE.test(text);
  const variables: string[] = text.match(VARIABLE) ?? [];

  const { engine = 'locust', users, duration, stages, capacity } = settings;
  const endsItself = hasShape || /\.quit\(/.test(text) || /^\s*run-time\b/m.test(await configurationBeside(path));
  if (engine === 'locust' && !endsItself && !duration && !stages && !capacity && !users) {
    throw new SettingError(
      'locust',
      `Nothing would end ${name}. Give \`users\` and \`duration\`, or put a LoadTestShape in the file.`,
    );
  }
  if (settings.locustWorkers && settings.parameters) {
    throw new SettingError('parameters', "`parameters` cannot reach `locustWorkers`. Set them in each worker's shell.");
  }

  function reads(parameter: string): boolean {
    // A worker on another machine has an environment of its own.
    if (!settings.locustWorkers && variables.includes(variableFor(parameter))) return true;
    // A shape replaces those options, unless it asks for them.
    if (OPTIONS.includes(parameter)) return !hasShape || /\buse_common_options\s*=\s*True/.test(text);
    return parameter === 'baseUrl' || parameter === 'insecure';
  }
  return { path, text, variables, reads };
}
