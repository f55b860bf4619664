import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { readScenario } from '../../dist/scenario/file.js';
import { planFlows } from '../../dist/scenario/flows/plan.js';
import { importFrom } from '../../dist/scenario/import/source.js';
import { scenarioText } from '../../dist/scenario/import/write.js';
import { workFolder } from '../run/support.js';

export const fixturePath = (name) => join(import.meta.dirname, '..', 'fixtures', 'imports', name);
export const fixture = (name) => readFileSync(fixturePath(name), 'utf8');

/** The text of the scenario that a file becomes. An object is saved as JSON. */
export async function importText(t, content, options = {}) {
  const folder = workFolder(t, {});
  const isRaw = typeof content === 'string' || Buffer.isBuffer(content);
  writeFileSync(join(folder, 'given'), isRaw ? content : JSON.stringify(content));
  const { draft, source } = await importFrom(join(folder, 'given'), { folder, ...options });
  return { folder, text: scenarioText(draft, source, []) };
}

/** That scenario, once it is known to be one that loadlab can plan. */
export async function imported(t, content, options = {}) {
  const { folder, text } = await importText(t, content, options);
  writeFileSync(join(folder, 'loadlab.yaml'), text);
  const { scenario } = readScenario(join(folder, 'loadlab.yaml'));
  const comments = text.match(/(?<=^\s*# ).*/gm).join(' ');
  const { journeys } = planFlows(scenario, folder, () => 'https://example.com');
  const written = parse(text);
  return { ...written, text, comments, journeys, steps: written.flows.flatMap(({ steps }) => steps) };
}

/** Gives an imported scenario a load of so many journeys, in the place of one that lasts for a time. */
export function setLoops(path, users, loops) {
  writeFileSync(
    path,
    readFileSync(path, 'utf8').replace(/^rate: .*\nduration: .*/m, `users: ${users}\nloops: ${loops}`),
  );
}
