import { existsSync, readFileSync, readdirSync, statSync } from 'node:fs';
import { basename, dirname, extname, resolve } from 'node:path';
import { InputError } from '../errors.js';
import { engineNames, engines, type Engine } from '../model/engines.js';
import { bundledPath } from '../paths.js';
import { redact } from '../text/redact.js';
import { adviceOn, explain } from './mistakes.js';
import { didYouMean } from './nearest.js';
import { nameProject } from './project-name.js';
import { scenarioSchema, type Scenario } from './schema.js';
import { readYaml, type KeyPath } from './yaml.js';

export interface ScenarioFile {
  name: string;
  path: string;
  folder: string;
  /** What the user typed to name it. */
  argument: string;
  scenario: Scenario;
  /** There is no YAML: the command line says it all. */
  isUnwritten?: boolean;
  /** "file:line" of the first of these keys that the file has. */
  locate(...paths: KeyPath[]): string;
}

export function bundledScenarioNames(): string[] {
  return readdirSync(bundledPath('scenarios'))
    .filter((file) => file.endsWith('.yaml'))
    .map((file) => basename(file, '.yaml'))
    .sort();
}

/** The engine whose scripts have this file's ending. */
export function engineOfScript(path: string): Engine | undefined {
  return engineNames.find((name) => engines[name].scriptEndings.includes(extname(path).toLowerCase()));
}

/** Reads a scenario by its bundled name or its path. Every mistake is reported with its line. */
export function readScenario(argument: string): ScenarioFile {
  const isBundled = bundledScenarioNames().includes(argument);
  const path = isBundled ? bundledPath('scenarios', `${argument}.yaml`) : resolve(argument);
  const shownPath = isBundled ? `scenarios/${argument}.yaml` : argument;
  if (!existsSync(path) || !statSync(path).isFile()) {
    const names = bundledScenarioNames();
    throw new InputError(
      `There is no scenario "${redact(argument)}".${didYouMean(argument, names)} ` +
        `Name a YAML file, a script or plan, a URL with its https://, or one of: ${names.join(', ')}.`,
    );
  }
  const engine = engineOfScript(path);
  if (engine) {
    throw new InputError(
      `${argument} is not a scenario. Name a YAML file with the line "${engine}: ${basename(path)}".`,
    );
  }

  const source = textOf(path, shownPath);
  if (source.includes('\0') || source.includes('\uFFFD')) {
    throw new InputError(`${shownPath} is not UTF-8 text. Save it as UTF-8.`);
  }
  const { value, locate } = readYaml(source, shownPath);
  const parsed = scenarioSchema.safeParse(value, { error: adviceOn });
  if (!parsed.success) {
    const mistakes = parsed.error.issues.flatMap(explain);
    const lines = mistakes.map(({ keys, text }) => `${locate(keys, keys.slice(0, -1))}: ${text}`);
    throw new InputError([...new Set(lines)].join('\n'));
  }
  const stem = basename(path, extname(path));
  // Every project's has the name that `init` gives it.
  const name = (stem === 'loadlab' && nameProject(dirname(path))) || stem;
  return { name, path, folder: dirname(path), argument, scenario: parsed.data, locate };
}

function textOf(path: string, shownPath: string): string {
  try {
    return readFileSync(path, 'utf8');
  } catch (error) {
    throw new InputError(`${shownPath} cannot be read (${(error as NodeJS.ErrnoException).code}).`);
  }
}
