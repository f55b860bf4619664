import assert from 'node:assert/strict';
import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { ensureTool } from '../../dist/setup/tools.js';
import { folderWith, inLoadlab } from './support.js';

const PROJECT = `<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup>
  <TargetFramework>net$(BundledNETCoreAppTargetFrameworkVersion)</TargetFramework>
</PropertyGroup></Project>`;

test('a project is built in the cache, once for the same sources, and a warning fails it', async (context) => {
  const folder = folderWith(context, {
    'sample/Sample.csproj': PROJECT,
    'sample/Sample.cs': 'public class Sample { }',
    // None of these may reach the build.
    'sample/obj/Stale.cs': 'not C#',
    'global.json': '{ "sdk": { "version": "1.0.100" } }',
    'Directory.Build.props': 'not XML',
  });
  const sources = join(folder, 'sample');
  const env = { LOADLAB_DOTNET: (await ensureTool('dotnet')).command, LOADLAB_CACHE: join(folder, 'cache') };
  const build = () => inLoadlab(`console.log(await buildProject(${JSON.stringify(sources)}))`, env);

  const first = await build();
  assert.ok(first.stdout.startsWith(env.LOADLAB_CACHE), first.stderr);
  assert.ok(readdirSync(first.stdout).includes('Sample.dll'));
  assert.deepEqual(readdirSync(sources, { recursive: true }).length, 4);

  const second = await build();
  assert.deepEqual([second.stdout, second.stderr], [first.stdout, '']);

  writeFileSync(join(sources, 'Sample.cs'), 'public class Sample { void Run() { int unused; } }');
  const changed = await build();
  assert.match(changed.stderr, /Sample\.cs\(1,40\): error CS0168/);
  assert.equal(changed.exitCode, 3);
});
