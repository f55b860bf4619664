import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { compile, jarOf } from '../../../dist/runtimes/jvm/build.js';
import { provide } from '../../../dist/setup/provide.js';
import { jdk } from '../../../dist/setup/recipes/jdk.js';

export const javaCommand = async () => (await provide(jdk)).command.replace(/javac(\.exe)?$/i, 'java$1');

/** Builds the service, and its library, into one jar. */
export async function prepareService() {
  const build = mkdtempSync(join(tmpdir(), 'loadlab jvm '));
  process.on('exit', () => rmSync(build, { recursive: true, force: true }));
  const [classes, jar] = [join(build, 'classes'), join(build, 'shop.jar')];
  for (const part of ['library', 'service']) await compile(join(import.meta.dirname, part), classes);
  writeFileSync(jar, jarOf(classes, 'Main-Class: com.example.shop.Main'));
  const command = await javaCommand();
  return { command, args: ['-jar', jar], folder: join(import.meta.dirname, 'service'), classes };
}
