// Compiles the Java sources with every warning of javac as an error.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { bundledPath } from '../dist/paths.js';
import { compile, hooksFolder, probeFolder, provideAsm } from '../dist/runtimes/jvm/build.js';
import { provideJars } from '../tests/runtimes/jvm/programs.js';

const classes = mkdtempSync(join(tmpdir(), 'loadlab-lint-'));
process.on('exit', () => rmSync(classes, { recursive: true }));
// `options` only warns that Java 8 is old, and `classfile` and `path` are about the libraries' jars.
const lint = ['-Xlint:all,-options,-classfile,-path', '-Xdoclint:all,-missing', '-Werror'];
const inTests = (name) => bundledPath('tests', 'runtimes', 'jvm', name);
for (const folder of [probeFolder, inTests('library'), inTests('service'), inTests('../leaks')])
  await compile(folder, classes, lint);
await compile(hooksFolder, classes, lint, await provideAsm());
for (const name of ['shop', 'drivers']) await compile(inTests(name), classes, lint, await provideJars(name));
