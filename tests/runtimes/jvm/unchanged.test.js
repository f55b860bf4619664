// A service does under the probe what it does alone.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { execa } from 'execa';
import { jvm } from '../../../dist/runtimes/jvm/attach.js';
import { compile } from '../../../dist/runtimes/jvm/build.js';
import { scratchFolder } from '../probed.js';
import { runService } from '../run-service.js';
import { java25Folder } from '../versions.js';
import { matrix } from '../../wide.js';
import { startRecording } from './recording.js';
import { javaCommand } from './service.js';

const first = await java25Folder();
const folder = scratchFolder(test, {
  'App.java': `import com.sun.net.httpserver.HttpServer;
    public class App {
      public static void main(String[] args) throws Exception {
        int port = args.length > 0 ? 0 : Integer.parseInt(System.getenv("PORT"));
        HttpServer server = HttpServer.create(new java.net.InetSocketAddress("127.0.0.1", port), 100);
        server.createContext("/", exchange -> { exchange.sendResponseHeaders(204, -1); exchange.close(); });
        server.start();
        if (args.length > 0) server.stop(0);
      }
    }`,
});
const jar = `-jar "${folder}/app.jar"`;
await execa(
  `javac App.java && jar cfe app.jar App App.class && java -XX:AOTCacheOutput=app.aot ${jar} train && ` +
    `java -XX:ArchiveClassesAtExit=app.jsa ${jar} train`,
  { shell: true, cwd: folder, env: { PATH: `${first}:${process.env.PATH}` } },
);

const ARCHIVES = {
  'an AOT cache that it must use': `-XX:AOTMode=on -XX:AOTCache="${folder}/app.aot"`,
  'an AOT cache and no log': `-Xlog:disable -XX:AOTCache="${folder}/app.aot"`,
  'a CDS archive': `-XX:SharedArchiveFile="${folder}/app.jsa"`,
};
for (const [name, options] of matrix(Object.entries(ARCHIVES))) {
  test(`Java 25: a service with ${name} loads its classes from there, beside the probe`, async (t) => {
    const command = `java ${options} -Xlog:class+load:file=classes.log ${jar}`;
    const { run, warning, folder: work } = await runService(t, { command }, {}, { first });
    assert.match(readFileSync(join(work, 'classes.log'), 'utf8'), / App source: shared objects file/);
    assert.deepEqual([run.summary.failed, warning, run.server.runtime], [0, '', 'jvm']);
  });
}

test('Java 25: classes that come from an AOT cache are hooked too', async (t) => {
  const args = ['-XX:AOTMode=on', `-XX:AOTCache=${folder}/app.aot`, '-jar', `${folder}/app.jar`];
  const runtime = { probe: () => jvm.probe({ recordsCalls: true }), attach: jvm.conflicts[0].attach };
  const { call } = await startRecording(t, { command: join(first, 'java'), args, folder }, {}, runtime);
  assert.equal((await call('/orders')).request.route, 'GET /orders');
});

test('Java 25: a service that writes an archive, and so allows no agent, runs with no probe', async (t) => {
  const command = `java -XX:+AutoCreateSharedArchive -XX:SharedArchiveFile=own.jsa ${jar}`;
  const { run, warning } = await runService(t, { command }, {}, { first });
  assert.equal(run.summary.failed, 0);
  assert.match(warning, /The service runs with no probe/);
});

test('JVM: what a program sets up in main is still its own to set up', async (t) => {
  const cwd = scratchFolder(t, {
    'Main.java': `public class Main {
      public static class Logs extends java.util.logging.LogManager {}
      public static void main(String[] args) throws Exception {
        Thread.setDefaultUncaughtExceptionHandler((thread, error) -> Runtime.getRuntime().halt(9));
        Thread.sleep(1000);
        System.setProperty("java.util.logging.manager", "Main$Logs");
        System.setProperty("java.util.concurrent.ForkJoinPool.common.parallelism", "7");
        System.out.println(java.util.logging.LogManager.getLogManager().getClass() + " " + java.util.concurrent.ForkJoinPool.getCommonPoolParallelism());
        try { System.setSecurityManager(new SecurityManager()); } catch (UnsupportedOperationException fromJava18) {}
        Thread.sleep(1500);
        Runtime.getRuntime().halt(3);
      }
    }`,
  });
  await compile(cwd, cwd);
  const variables = ['LOADLAB_PROBE_FILE', 'LOADLAB_STACKS_FILE', 'LOADLAB_LOADED_FILE'];
  const files = Object.fromEntries(variables.map((name) => [name, join(cwd, name)]));
  const env = { ...files, ...jvm.attach(await jvm.probe(), { env: {} }) };
  for (const java of [await javaCommand(), join(first, 'java')]) {
    const { exitCode, stdout } = await execa(java, ['Main'], { cwd, env, reject: false, timeout: 60_000 });
    assert.deepEqual([exitCode, stdout], [3, 'class Main$Logs 7']);
  }
});
