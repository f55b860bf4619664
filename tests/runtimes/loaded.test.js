import assert from 'node:assert/strict';
import { existsSync, readFileSync, realpathSync, symlinkSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { test } from 'node:test';
import { runtimes } from '../../dist/runtimes/list.js';
import { compile, jarOf } from '../../dist/runtimes/jvm/build.js';
import { prepareService as prepareDotnet } from './dotnet/service.js';
import { javaCommand } from './jvm/service.js';
import { scratchFolder, startProbed, until } from './probed.js';

/** What the probe has listed by the time that it lists `last`, relative to `base`. */
async function listed(t, runtime, service, last, base = service.folder) {
  const file = join(scratchFolder(t), 'loaded.txt');
  await startProbed(t, runtime, service, { LOADLAB_LOADED_FILE: file, LOADLAB_STACKS_FILE: '' });
  const lines = () => (existsSync(file) ? readFileSync(file, 'utf8').split('\n').slice(0, -1) : []);
  const paths = () => lines().map((path) => relative(realpathSync(base), path));
  await until(() => paths().includes(last));
  return paths().sort();
}

test('Node lists each module once by its real path, also late ones and those of threads, and none of npm', async (t) => {
  const folder = scratchFolder(t, {
    'package.json': '{ "scripts": { "start": "node --preserve-symlinks main.mjs" } }',
    'main.mjs': `import './node_modules/linked/index.cjs'; import './a b.mjs'; import './a b.mjs?again';
      import { Worker } from 'node:worker_threads';
      setTimeout(() => new Worker('./thread.mjs').on('exit', () => import('./late.mjs')), 700);
      setInterval(() => {}, 1000);`,
    'thread.mjs': "import './a b.mjs';",
    'packages/real/index.cjs': "require('plain');",
    'node_modules/plain/index.js': '',
    'a b.mjs': '',
    'late.mjs': '',
    'unused.mjs': '',
  });
  symlinkSync(join(folder, 'packages/real'), join(folder, 'node_modules/linked'));
  const service = { command: 'npm', args: ['start'], folder, env: { npm_config_update_notifier: 'false' } };
  assert.deepEqual(await listed(t, runtimes.node, service, 'late.mjs'), [
    ...['a b.mjs', 'late.mjs', 'main.mjs', 'node_modules/plain/index.js', 'packages/real/index.cjs', 'thread.mjs'],
  ]);
});

test('the JVM lists the folders and jars that classes came from, and of nested jars the outer one', async (t) => {
  const folder = scratchFolder(t, {
    'late/Late.java': 'public class Late {}',
    'classes/Main.java': `import java.net.URL; import java.nio.file.*; import java.security.*;
      public class Main extends ClassLoader {
        public static void main(String[] args) throws Exception {
          byte[] code = Files.readAllBytes(Paths.get("late/Late.class"));
          URL nested = new URL("jar:" + Paths.get("outer.jar").toUri() + "!/BOOT-INF/lib/inner.jar!/");
          Class<?> kept = new Main().defineClass("Late", code, 0, code.length, new ProtectionDomain(new CodeSource(nested, (CodeSigner[]) null), null));
          Thread.sleep(1000);
          Class.forName("Late");
          Thread.sleep(60000);
          kept.getName();
        }
      }`,
    'outer.jar': '',
  });
  for (const name of ['late', 'classes']) await compile(join(folder, name), join(folder, name));
  writeFileSync(join(folder, 'late+1.jar'), jarOf(join(folder, 'late'), 'Created-By: test'));
  const service = { command: await javaCommand(), args: ['-cp', 'classes:late+1.jar:late', 'Main'], folder };
  assert.deepEqual(await listed(t, runtimes.jvm, service, 'late+1.jar'), ['classes', 'late+1.jar', 'outer.jar']);
});

test('.NET lists the assemblies outside the shared framework', async (t) => {
  const service = await prepareDotnet();
  const paths = await listed(t, runtimes.dotnet, service, 'Service.dll', join(service.args[0], '..'));
  assert.deepEqual(paths, ['Service.dll']);
});
