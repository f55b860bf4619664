import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';

const tools = join(import.meta.dirname, '..', '..', 'tools');

/** The modules that each one imports, types included. */
function importsIn(folder) {
  const files = readdirSync(folder, { recursive: true }).filter((file) => /\.tsx?$/.test(file));
  return new Map(
    files.map((file) => {
      const imports = readFileSync(join(folder, file), 'utf8').matchAll(/\bfrom '(\.[^']*)\.js'/g);
      return [file.replace(/\.tsx?$/, ''), [...imports].map(([, path]) => join(dirname(file), path))];
    }),
  );
}

function circlesIn(graph) {
  const done = new Set();
  const visit = (module, path) => {
    if (path.includes(module)) return [path.slice(path.indexOf(module)).join(' > ')];
    if (done.has(module)) return [];
    done.add(module);
    return (graph.get(module) ?? []).flatMap((next) => visit(next, [...path, module]));
  };
  return [...graph.keys()].flatMap((module) => visit(module, []));
}

test('no module imports itself by way of others', () => {
  const graph = importsIn(tools);
  assert.deepEqual(circlesIn(graph), []);
  const [budget, limits] = ['budget', 'limits'].map((name) => join('model', name));
  assert.notDeepEqual(circlesIn(graph.set(limits, [budget])), []);
});
