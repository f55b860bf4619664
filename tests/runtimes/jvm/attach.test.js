import assert from 'node:assert/strict';
import { copyFileSync, existsSync, mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { execa } from 'execa';
import { jvm } from '../../../dist/runtimes/jvm/attach.js';
import { compile } from '../../../dist/runtimes/jvm/build.js';
import { provide } from '../../../dist/setup/provide.js';
import { jdk } from '../../../dist/setup/recipes/jdk.js';
import { scratchFolder } from '../probed.js';
import { javaCommand } from './service.js';

const javac = (await provide(jdk)).command;
const java = await javaCommand();
const program = (name) => `public class ${name} {
  public static void main(String[] args) throws Exception { Thread.sleep(1500); System.out.print("done"); }
}`;

async function runProbed(folder, args, { probe, file = join(folder, 'readings.jsonl') } = {}) {
  const env = { LOADLAB_PROBE_FILE: file, ...jvm.attach(probe ?? (await jvm.probe()), { env: {} }) };
  const { stdout, stderr } = await execa(java, args, { cwd: folder, env, timeout: 60_000 });
  assert.equal(stdout, 'done');
  return { hasRecorded: existsSync(file), stderr };
}

test('JVM: only a sign of Java asks for the probe', (t) => {
  const folder = scratchFolder(t, {
    'my start.sh': '#!/bin/sh\nexec "$(dirname "$0")/bin/shop"',
    'bin/shop': '#!/usr/bin/env bash\nexec "$JAVACMD" -classpath lib shop.Main',
    'web.sh': '#!/bin/sh\n# This was java once.\n./web.sh --again || node javascript/server.js',
    'server.js': '// Calls java',
    'pom.xml': '',
  });
  const mayRun = (command, PATH = folder) => jvm.mayRun({ settings: { command }, folder, env: { PATH } });
  const ofJava = ['java -jar a.jar', '/opt/jdk/bin/java Main', './mvnw spring-boot:run', 'gradlew.bat run'];
  for (const command of [...ofJava, 'sh "my start.sh"', 'cd bin && ./shop']) assert.ok(mayRun(command), command);
  const others = ['node server.js', './web.sh', 'npm start', 'python java/app.py', 'make run', './missing.sh'];
  for (const command of others) assert.ok(!mayRun(command), command);
  assert.ok(mayRun('make run', dirname(javac)));
  assert.ok(mayRun(`"${java}" Main`));
});

test('JVM: the probe loads from a path with spaces and quotes, and lets the program end', async (t) => {
  const folder = scratchFolder(t, { 'Main.java': program('Main') });
  const probe = join(folder, process.platform === 'win32' ? "it's here" : `it's "here"`, 'probe.jar');
  mkdirSync(dirname(probe));
  copyFileSync(await jvm.probe(), probe);
  assert.ok((await runProbed(folder, ['Main.java'], { probe })).hasRecorded);
});

test('JVM: a file that cannot be written is named once, and the program runs', async (t) => {
  const folder = scratchFolder(t, { 'Main.java': program('Main') });
  const { stderr } = await runProbed(folder, ['Main.java'], { file: join(folder, 'missing', 'readings.jsonl') });
  assert.equal(stderr.match(/The loadlab probe cannot write its file: .*missing/g).length, 1);
});

test("JVM: a build tool's main class records nothing, unless it hosts the service", async (t) => {
  const launcher = 'org.apache.maven.wrapper.MavenWrapperMain';
  const source = `package org.apache.maven.wrapper; ${program('MavenWrapperMain')}`;
  const folder = scratchFolder(t, { 'MavenWrapperMain.java': source });
  await compile(folder, folder);
  assert.ok(!(await runProbed(folder, ['-cp', '.', launcher, 'spring-boot:run'])).hasRecorded);
  assert.ok((await runProbed(folder, ['-cp', '.', launcher, 'exec:java'])).hasRecorded);
});
