import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { readScenario } from '../../dist/scenario/file.js';
import { workFolder } from '../run/support.js';

for (const [files, name] of [
  [{ 'package.json': '{ "name": "@acme/orders" }', 'perf/package.json': '{ "name": "perf" }' }, 'orders'],
  [{ 'pyproject.toml': '[tool.ruff]\nname = "no"\n[project]\nname = "orders"' }, 'orders'],
  [{ 'pom.xml': '<parent><artifactId>boot</artifactId></parent><artifactId>orders</artifactId>' }, 'orders'],
  [{ 'go.mod': 'module example.com/acme/orders/v2\n' }, 'orders'],
  [{ 'Orders.Api.csproj': '' }, 'Orders.Api'],
  [{ 'package.json': '{ "name": ' }, 'shop'],
  [{ '../package.json': '{ "name": "outside" }', '.git/HEAD': '' }, 'shop'],
]) {
  test(`loadlab.yaml beside ${Object.keys(files)[0]} is called ${name}`, (t) => {
    const all = Object.entries({ ...files, 'perf/loadlab.yaml': 'route: /', 'perf/spike.yaml': 'route: /' });
    const folder = workFolder(t, Object.fromEntries(all.map(([path, text]) => [join('shop', path), text])));
    const names = ['loadlab.yaml', 'spike.yaml'].map((file) => readScenario(join(folder, 'shop', 'perf', file)).name);
    assert.deepEqual(names, [name, 'spike']);
  });
}
