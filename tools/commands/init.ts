import { existsSync } from 'node:fs';
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { InputError } from '../errors.js';
import { bundledPath } from '../paths.js';
import { asTemplate, type ImportOptions } from '../scenario/import/draft.js';
import { asOneLine, listNotes } from '../scenario/import/notes.js';
import { importFrom } from '../scenario/import/source.js';
import { scenarioText } from '../scenario/import/write.js';
import { projectFor, type Project } from '../scenario/project.js';
import { checkDestinations } from './reporting/destinations.js';

interface Start {
  /** By name, the scenario first. */
  texts: Record<string, string>;
  notes: string[];
}

async function fromTemplate(project: Project | undefined): Promise<Start> {
  const scenario = await readFile(bundledPath('templates', 'loadlab.yaml'), 'utf8');
  const proposal = project?.lines.map((line) => `# ${line}`).join('\n');
  return {
    texts: {
      'loadlab.yaml': scenario.replace(/^# command: .*/m, (example) => proposal ?? example),
      'load.js': await readFile(bundledPath('templates', 'load.js'), 'utf8'),
    },
    notes: [],
  };
}

async function imported(from: string, options: ImportOptions, project?: Project): Promise<Start> {
  const { draft, source } = await importFrom(from, options);
  return {
    texts: { 'loadlab.yaml': scenarioText(draft, source, project?.lines ?? []) },
    notes: [asOneLine(`The load will go to ${asTemplate(draft.url)}.`), ...listNotes(draft)],
  };
}

/** `loadlab init`: writes a scenario to edit, and overwrites nothing. The first path is the scenario's. */
export async function init(
  folder: string,
  { from, origin, writes }: { from?: string; origin?: string; writes?: boolean } = {},
): Promise<{ paths: string[]; notes: string[] }> {
  if (origin !== undefined && from === undefined) throw new InputError('--origin needs --from, with a HAR file.');
  if (writes && from === undefined) throw new InputError('--writes needs --from, with a description of an API.');
  const project = projectFor(folder);
  const { texts, notes } = await (from === undefined
    ? fromTemplate(project)
    : imported(from, { folder, origin, writes }, project));
  const files = Object.entries({
    ...texts,
    'scenario.schema.json': await readFile(bundledPath('schemas', 'scenario.schema.json'), 'utf8'),
  }).map(([name, text]) => ({ path: join(folder, name), text }));

  const existing = files.find(({ path }) => existsSync(path));
  if (existing)
    throw new InputError(`${existing.path} exists, so nothing was written. Name another folder: loadlab init DIR`);
  await checkDestinations(
    files.map(({ path }) => ({ flag: 'init', path })),
    [],
  );
  await mkdir(folder, { recursive: true });
  for (const { path, text } of files) await writeFile(path, text, { flag: 'wx' });
  if (project) {
    const found = `Found ${project.found}. To have loadlab start it, put this in place of the scenario's \`url\`:`;
    notes.push(asOneLine(found), ...project.lines.map((line) => `  ${line}`));
  }
  return { paths: files.map(({ path }) => path), notes };
}
