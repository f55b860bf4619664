import assert from 'node:assert/strict';
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { execa } from 'execa';
import getPort from 'get-port';
import { bundledPath } from '../../dist/paths.js';
import { ensureTool } from '../../dist/setup/tools.js';
import { apiPath } from '../../dist/run/targets/bundled.js';
import { assertRefused, firstRuns, loadlab, nodeService, recordingServer, reportOf, workFolder } from './support.js';

const dotnetService = {
  'service/Service.csproj': `<Project Sdk="Microsoft.NET.Sdk.Web"><PropertyGroup>
    <TargetFramework>net$(BundledNETCoreAppTargetFrameworkVersion)</TargetFramework>
    <ImplicitUsings>enable</ImplicitUsings><NuGetAudit>false</NuGetAudit><UseAppHost>false</UseAppHost>
  </PropertyGroup></Project>`,
  'service/nuget.config': '<configuration><packageSources><clear /></packageSources></configuration>',
  'service/Program.cs': 'var app = WebApplication.Create(args); app.MapGet("/", () => "ok"); app.Run();',
};

describe('targets', { concurrency: 2 }, () => {
  test('a .NET service under `dotnet run` gets the probe and its minimum threads', async (t) => {
    const scenario = {
      command: 'dotnet run --project service',
      ready: '/',
      minThreads: 100,
      route: '/',
      stages: '2s:20',
    };
    const [{ server, summary }] = firstRuns(
      await reportOf(workFolder(t, { ...dotnetService, 's.yaml': scenario }), ['run', 's.yaml']),
    );
    assert.deepEqual([server.minThreads, summary.failed], [100, 0]);
    assert.ok(server.workItems >= summary.requests);
  });

  test('two builds of another stack are compared, in rotating order, with CPU and memory', async (t) => {
    const variants = [
      { name: 'old', env: { NAME: 'old', WAIT_MS: 400, PASSPHRASE: 'kept-from-reports' } },
      { name: 'new', env: { NAME: 'new', BUSY_MS: 20 } },
    ];
    const scenario = { command: 'node service.mjs', ready: '/health', route: '/', stages: '0s:10,1.5s:10', variants };
    const folder = workFolder(t, { 'service.mjs': nodeService, 's.yaml': scenario });
    const report = await reportOf(folder, ['run', 's.yaml', '--repeat', '2']);
    const order = readFileSync(join(folder, 'requests.txt'), 'utf8').replace(/(\w+\n)\1+/g, '$1');
    assert.equal(order, 'old\nnew\nold\n');
    const [{ ratio, interval }] = report.comparisons;
    assert.ok(ratio < 0.5 && interval[0] <= ratio && ratio <= interval[1]);
    const { server } = firstRuns(report)[1];
    assert.ok(server.peakCpuPercent > 0 && server.peakMemoryMb > 10 && server.peakThreads === null);
    assert.doesNotMatch(JSON.stringify(report), /kept-from-reports|node service\.mjs/);
  });

  test('the exported probe on a server with a wrong clock comes back through the `after` command', async (t) => {
    const port = await getPort();
    const fetchFile = `import { readFileSync, writeFileSync } from 'node:fs';
      const late = readFileSync('remote.jsonl', 'utf8').replace(/(?<="timeMs":)\\d+/g, (ms) => Number(ms) + 3_600_000);
      writeFileSync(process.env.LOADLAB_SERVER_FILE, late);`;
    const hooks = { before: 'echo "$LOADLAB_VARIANT" > before.txt', after: 'node fetch.mjs', clockOffset: '-1h' };
    const variants = [{ name: '$(echo run) `me`' }];
    const scenario = {
      url: `http://127.0.0.1:${port}`,
      ready: '/health',
      route: '/api/sample/async',
      stages: '2s:20',
      ...hooks,
      variants,
    };
    const folder = workFolder(t, { 's.yaml': scenario, 'fetch.mjs': fetchFile });
    assert.equal((await loadlab(folder, ['export', 'probe', '--out', 'host'])).exitCode, 0);

    const dotnet = await ensureTool('dotnet');
    const probe = {
      DOTNET_STARTUP_HOOKS: join(folder, 'host', 'LoadLab.Probe.dll'),
      LOADLAB_PROBE_FILE: join(folder, 'remote.jsonl'),
    };
    const remote = execa(dotnet.command, [await apiPath()], {
      env: { ...dotnet.env, ...probe, LOADLAB_PORT: port },
      reject: false,
    });
    t.after(() => remote.kill());

    const [{ server, summary }] = firstRuns(await reportOf(folder, ['run', 's.yaml']));
    assert.ok(server.peakThreads >= 1 && server.workItems >= summary.requests);
    assert.equal(readFileSync(join(folder, 'before.txt'), 'utf8').trim(), variants[0].name);
  });

  test("a user's own script and plan run unchanged, and a secret in their URL is masked", async (t) => {
    const { url, received } = await recordingServer(t);
    const script = `import http from 'k6/http';
      export const options = { vus: 1, iterations: 3, thresholds: { http_reqs: ['count<1'] } };
      export default () => { http.get('${url}/' + __ENV.TENANT + '/a'); http.get('${url}/b'); };`;
    const folder = workFolder(t, { 'own.js': script, 's.yaml': { k6: 'own.js', jmeter: 'own.jmx' } });
    cpSync(join(import.meta.dirname, 'own-plan.jmx'), join(folder, 'own.jmx'));

    const [k6] = firstRuns(await reportOf(folder, ['run', 's.yaml'], { env: { TENANT: 'hidden-tenant' } }));
    assert.deepEqual(k6.labels.map(({ name, requests }) => [name, requests]).sort(), [
      [`${url}/\${TENANT}/a`, 3],
      [`${url}/b`, 3],
    ]);
    assert.equal(received[0].url, '/hidden-tenant/a');

    const own = workFolder(t, {
      's.yaml': { jmeter: join(folder, 'own.jmx'), parameters: { port: new URL(url).port } },
    });
    const [jmeter] = firstRuns(await reportOf(own, ['run', 's.yaml']));
    assert.deepEqual(
      jmeter.labels.map(({ name, succeeded }) => [name, succeeded]),
      [['Home', 4]],
    );
  });

  test("a script's exceptions never pass a gate, and its labels hold no random port", async (t) => {
    const script = `import http from 'k6/http';
      export const options = { vus: 1, iterations: 30 };
      export default () => { const { body } = http.get(__ENV.BASE_URL + '/login'); if (__ITER < __ENV.THROWS) JSON.parse(body); };`;
    const variants = [30, 1].map((count) => ({ name: `throws ${count}`, parameters: { THROWS: count } }));
    const scenario = { k6: 'own.js', command: 'node service.mjs', budget: ['/login:p95<10s'], variants };
    const folder = workFolder(t, { 'own.js': script, 'service.mjs': nodeService, 's.yaml': scenario });
    const result = await loadlab(folder, ['run', 's.yaml', '--gate', '--json', '-']);
    assertRefused(result, /threw in 30 iterations.*SyntaxError: invalid character/, 3);
    const [always, once] = JSON.parse(result.stdout).variants;
    assert.deepEqual([always.budget, once.budget, once.runs[0].labels[0].name], ['unknown', 'met', '/login']);
    assert.deepEqual(
      once.runs[0].warnings.map(({ code }) => code).filter((code) => code.startsWith('script')),
      ['script-errors'],
    );
  });

  test('a start command is refused when something else has its port', async (t) => {
    const { url, received } = await recordingServer(t);
    const folder = workFolder(t, { 's.yaml': { command: 'node service.mjs', url, route: '/', stages: '1s:5' } });
    assertRefused(await loadlab(folder, ['run', 's.yaml']), /Something already listens/, 3);
    assert.equal(received.length, 0);
  });

  test('minimum threads that did not take effect fail the run', async (t) => {
    const scenario = { command: 'node service.mjs', minThreads: 8, k6: bundledPath('k6', 'spike.js'), stages: '1s:5' };
    const folder = workFolder(t, { 'service.mjs': nodeService, 's.yaml': scenario });
    assertRefused(await loadlab(folder, ['run', 's.yaml']), /`minThreads: 8` did not take effect/, 3);
  });
});
