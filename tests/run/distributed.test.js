import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { setTimeout } from 'node:timers/promises';
import { gunzipSync } from 'node:zlib';
import { execa } from 'execa';
import getPort from 'get-port';
import { parseAllDocuments } from 'yaml';
import { listens } from '../../dist/process/ready.js';
import { ensureTool } from '../../dist/setup/tools.js';
import {
  assertRefused,
  filesNamed,
  firstRuns,
  loadlab,
  recordingServer,
  reportOf,
  until,
  workFolder,
} from './support.js';
import { matrix, wide } from '../wide.js';
import { certificatesIn, outcomeOf, troubleServer } from './trouble-server.js';

async function startJmeterServer(t, folder) {
  const { command, args, env } = await ensureTool('jmeter');
  const port = await getPort();
  const options = [
    '-s',
    `-Jserver_port=${port}`,
    `-Jserver.rmi.port=${port}`,
    '-Jserver.rmi.ssl.disable=true',
    '-j',
    `server-${port}.log`,
  ];
  const server = execa(command, ['-Djava.rmi.server.hostname=127.0.0.1', ...args, ...options], {
    cwd: folder,
    env,
    reject: false,
  });
  t.after(() => server.kill('SIGKILL'));
  await until(
    () =>
      listens(`http://127.0.0.1:${port}`).then(
        () => true,
        () => false,
      ),
    'a JMeter server',
  );
  return `127.0.0.1:${port}`;
}

/** It logs each path, and after the trial repeats it in a failure. */
const TELLING_SERVICE = `
  import { createServer } from 'node:http';
  let pages = 0;
  createServer(({ url }, response) => {
    console.log(url);
    if (url === '/login') return response.end(JSON.stringify({ ticket: 't1cket' + Math.random() }));
    response.writeHead(pages++ ? 404 : 200).end('No page ' + url);
  }).listen(process.env.PORT, '127.0.0.1');
`;

const THREE_USERS = `<jmeterTestPlan version="1.2"><hashTree>
  <TestPlan guiclass="TestPlanGui" testname="\${__P(users)} \${__P(loops)}"/><hashTree>
    <CSVDataSet guiclass="TestBeanGUI"><stringProp name="filename">pages.csv</stringProp><stringProp name="variableNames">page</stringProp>
      <stringProp name="delimiter">,</stringProp><boolProp name="recycle">true</boolProp></CSVDataSet><hashTree/>
    <ThreadGroup guiclass="ThreadGroupGui" testname="Users"><stringProp name="ThreadGroup.num_threads">3</stringProp>
      <elementProp name="ThreadGroup.main_controller" elementType="LoopController">
        <stringProp name="LoopController.loops">1</stringProp><boolProp name="LoopController.continue_forever">false</boolProp>
      </elementProp>
    </ThreadGroup><hashTree>
      <HTTPSamplerProxy guiclass="HttpTestSampleGui" testname="Fail">
        <stringProp name="HTTPSampler.path">\${__P(baseUrl)}/\${page}</stringProp><stringProp name="HTTPSampler.method">GET</stringProp>
      </HTTPSamplerProxy><hashTree/>
    </hashTree></hashTree></hashTree></jmeterTestPlan>`;

async function assertNotesComeBack(t, jmeterServers) {
  const remote = { engine: 'jmeter', jmeterServers, parameters: { 'server.rmi.ssl.disable': true } };
  const folder = workFolder(t, {
    'server.mjs': TELLING_SERVICE,
    's.yaml': {
      ...{ ...remote, command: 'node server.mjs', probe: false, users: 2, loops: 2 },
      login: [{ route: '/login', capture: { ticket: '$.ticket' } }],
      flows: [{ name: 'Me', steps: [{ route: '/me/{{ticket}}' }] }],
    },
  });
  const [flows] = firstRuns(await reportOf(folder, ['run', 's.yaml']));
  assert.equal(flows.errors[0].firstReply.body, 'No page /me/{{ticket}}');
  assert.equal(readFileSync(filesNamed(folder, /^server\.log$/)[0], 'utf8').split('/me/{{ticket}}').length - 1, 5);
  for (const file of filesNamed(join(folder, 'results'), /./))
    assert.doesNotMatch(readFileSync(file, 'utf8'), /t1cket/, file);

  const { url } = await troubleServer(t);
  const files = { 'own.jmx': THREE_USERS, 'pages.csv': 'fail\n' };
  const { run } = await outcomeOf(t, { ...remote, url, jmeter: 'own.jmx', users: 4, loops: 1 }, { files });
  assert.match(run.problem, /On one of the 2 servers, the plan .* ran 3 users, not 2/);
  const asked = await outcomeOf(t, { ...remote, url, jmeter: 'own.jmx', users: 6, loops: 1 }, { files });
  assert.deepEqual(
    [asked.run.status, asked.run.summary.failed, asked.run.errors[0].firstReply.body],
    ['complete', 6, 'ok'],
  );
}

test('two JMeter servers share the planned load, and Ctrl-C stops them too', async (t) => {
  const { url, received } = await recordingServer(t);
  const home = workFolder(t);
  const jmeterServers = await Promise.all([startJmeterServer(t, home), startJmeterServer(t, home)]);
  const scenario = {
    engine: 'jmeter',
    jmeterServers,
    parameters: { 'server.rmi.ssl.disable': true },
    url,
    route: '/',
    stages: '0s:40,2s:40',
  };
  const folder = workFolder(t, { 's.yaml': scenario });

  const [{ summary }] = firstRuns(await reportOf(folder, ['run', 's.yaml']));
  assert.deepEqual([summary.planned, summary.succeeded, summary.requests, received.length], [80, 80, 80, 80]);
  const rows = readFileSync(filesNamed(folder, /\.jtl$/)[0], 'utf8');
  for (const server of jmeterServers) assert.equal(rows.split(`${server}-`).length - 1, 40);

  await t.test("they hand back captured tokens, first replies and an own plan's load", (inner) =>
    assertNotesComeBack(inner, jmeterServers),
  );

  for (const [signal, exitCode] of matrix([
    ['SIGINT', 130],
    ['SIGKILL', undefined],
  ])) {
    const before = received.length;
    const batch = loadlab(folder, ['run', 's.yaml', '--stages', '0s:40,60s:40']);
    await until(() => received.length > before + 20, 'the load');
    batch.kill(signal);
    assert.equal((await batch).exitCode, exitCode);
    for (let sent = 0; sent < received.length; await setTimeout(1500)) sent = received.length;
    assert.ok(received.length < before + 1200, `${signal} left the servers running`);
  }
});

test('a JMeter server checks a certificate, but not in a later run that sets `insecure`', wide, async (t) => {
  const home = workFolder(t);
  const { url, received } = await troubleServer(t, (await certificatesIn(home)).selfSigned);
  const remote = { jmeterServers: [await startJmeterServer(t, home)], parameters: { 'server.rmi.ssl.disable': true } };
  const variants = [{ name: 'Checked' }, { name: 'Unchecked', insecure: true }];
  const { runs, all } = await outcomeOf(t, {
    engine: 'jmeter',
    ...remote,
    url,
    route: '/',
    users: 1,
    loops: 2,
    variants,
  });
  assert.deepEqual([...runs.map(({ summary }) => summary.failed), received.length], [2, 0, 2], all);
});

test("the exported TestRun's script runs in two execution segments, and --merge gives exact percentiles", async (t) => {
  const { url, received } = await recordingServer(t, (_, response) =>
    setTimeout((received.length % 7) * 10).then(() => response.end()),
  );
  const request = { route: '/', headers: { 'X-Key': '${API_KEY}' }, body: { price: '$(5)' } };
  const folder = workFolder(t, { 's.yaml': { ...request, stages: '0s:30,2s:30', minThreads: 4 } });
  assertRefused(await loadlab(folder, ['export', 'k6-operator', 's.yaml']), /Name it with --url/);

  const exported = await loadlab(folder, ['export', 'k6-operator', 's.yaml', '--url', 'https://api.example.com'], {
    env: { API_KEY: 'not-exported' },
  });
  assert.doesNotMatch(exported.stdout, /not-exported/);
  assert.match(exported.stderr, /minThreads/);
  const [configMap, { kind, spec }] = parseAllDocuments(exported.stdout).map((document) => document.toJS());
  assert.deepEqual([kind, spec.parallelism, spec.script.configMap.name], ['TestRun', 2, configMap.metadata.name]);
  assert.deepEqual(spec.initializer, { image: spec.runner.image });
  const { file } = spec.script.configMap;
  writeFileSync(join(folder, file), configMap.data?.[file] ?? Buffer.from(configMap.binaryData[file], 'base64'));

  // What Kubernetes and the operator do with the manifest, with this test's server in place of the named one.
  const k6 = await ensureTool('k6');
  await Promise.all(
    ['0:1/2', '1/2:1'].map((segment, index) => {
      const env = { POD_NAME: `runner-${index}`, SECRET_API_KEY: 'from-the-secret' };
      const expand = (text) => text.replace(/\$\$|\$\((\w+)\)/g, (_, name) => (name ? env[name] : '$'));
      for (const { name, value } of spec.runner.env) if (value !== undefined) env[name] = expand(value);
      assert.equal(env.BASE_URL, 'https://api.example.com');
      const args = expand(spec.arguments).replace('/results/', '').split(' ');
      const segments = ['--execution-segment', segment, '--execution-segment-sequence', '0,1/2,1'];
      return execa(k6.command, ['run', '--address=', ...segments, ...args, file], {
        cwd: folder,
        env: { ...k6.env, ...env, BASE_URL: url },
      });
    }),
  );
  assert.deepEqual([received[0].headers['x-key'], received[0].body], ['from-the-secret', '{"price":"$(5)"}']);

  const files = filesNamed(folder, /\.json\.gz$/);
  const [{ summary }, ...others] = firstRuns(await reportOf(folder, ['report', '--merge', ...files]));
  const durations = files
    .flatMap((path) =>
      String(gunzipSync(readFileSync(path)))
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line)),
    )
    .filter((line) => line.type === 'Point' && line.metric === 'http_req_duration')
    .map((line) => line.data.value)
    .sort((a, b) => a - b);
  const rank = 0.95 * (durations.length - 1);
  const p95 = durations[Math.floor(rank)] + (rank % 1) * (durations[Math.ceil(rank)] - durations[Math.floor(rank)]);
  assert.deepEqual([files.length, others.length, summary.requests], [2, 0, received.length]);
  assert.ok(Math.abs(received.length - 60) <= 2);
  assert.ok(Math.abs(summary.engineDurationMs.p95 - p95) < 1e-5);
});
