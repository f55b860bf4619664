import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { jvm } from '../../../dist/runtimes/jvm/attach.js';
import { compile, jarOf } from '../../../dist/runtimes/jvm/build.js';
import { firstBlamed, scratchFolder, startProbed, until } from '../probed.js';
import { javaCommand } from './service.js';

const SOURCE = 'src/main/java/org/springframework/samples/App.java';
const APP = `package org.springframework.samples;
import com.sun.net.httpserver.HttpServer;
public class App {
  public static void main(String[] args) throws Exception {
    int port = Integer.parseInt(System.getenv("PORT"));
    HttpServer server = HttpServer.create(new java.net.InetSocketAddress("127.0.0.1", port), 100);
    server.createContext("/", exchange -> {
      try { Thread.sleep(200); } catch (InterruptedException stopped) {}
      exchange.sendResponseHeaders(200, -1);
      exchange.close();
    });
    server.start();
  }
}`;
const root = scratchFolder(test, { [`orders/${SOURCE}`]: APP, [`billing/${SOURCE}`]: APP, 'perf/README': '' });
const [classes, jar] = [join(root, 'orders/target/classes'), join(root, 'orders/target/app.jar')];
await compile(join(root, 'orders/src'), classes);
writeFileSync(jar, jarOf(classes, 'Main-Class: org.springframework.samples.App'));
const program = { command: await javaCommand(), args: ['-jar', jar], folder: join(root, 'perf') };

test("JVM: from another folder of the repository, a line has the path of its own module's file", async (t) => {
  const service = await startProbed(t, jvm, program, { LOADLAB_PROJECT: root });
  await service.load({ users: 1, ms: 1000 });
  assert.equal(await firstBlamed(service), `orders/${SOURCE}:8 sleep`);
});

test('JVM: a service with no code of its own in the project is a problem', async (t) => {
  const service = await startProbed(t, jvm, program);
  await service.load({ users: 1, ms: 1000 });
  await until(() => service.readings().some(({ problem }) => /None of the service's classes/.test(problem)));
});
