// A team's scripts and plans, which were written with no thought of loadlab.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { execa } from 'execa';
import { zipSync } from 'fflate';
import { plan } from '../../dist/index.js';
import { ensureTool } from '../../dist/setup/tools.js';
import { recordingServer, reportOf, workFolder } from './support.js';

const NO_OPTIONS = `import http from 'k6/http';
import { sleep } from 'k6';
export default function () { http.get(\`\${__ENV.BASE_URL}/items?user=\${__VU}\`); sleep(0.5); }`;

const ONE_SCENARIO = `const http = require('k6/http');
exports.options = {
  userAgent: 'shopper',
  scenarios: { buying: { executor: 'constant-vus', vus: 50, duration: '1h', exec: 'buy', env: { ITEM: 'hat' } } },
};
exports.buy = () => http.get(__ENV.BASE_URL + '/' + __ENV.ITEM);`;

async function sent(t, folder, args, options) {
  const { url, received } = await recordingServer(t);
  const [run] = (await reportOf(folder, ['run', ...args, '--url', url], options)).variants[0].runs;
  assert.deepEqual([run.status, run.summary.requests], ['complete', received.length]);
  return received;
}

test('--users and --duration set the load of a k6 script without options, whatever the shell says', async (t) => {
  const folder = workFolder(t, { 'own.js': NO_OPTIONS });
  const env = { K6_VUS: '9', K6_ITERATIONS: '90' };
  const received = await sent(t, folder, ['own.js', '--users', '3', '--duration', '2s'], { env });
  assert.equal(new Set(received.map(({ url }) => url)).size, 3);
  assert.ok(received.length >= 6 && received.length <= 15, `${received.length} requests`);
});

test("--rate replaces a scenario's load and keeps the rest, in a script and in its archive", async (t) => {
  const folder = workFolder(t, { 'own.js': ONE_SCENARIO });
  const k6 = await ensureTool('k6');
  await execa(k6.command, ['archive', '--exclude-env-vars', '-O', 'own.tar', 'own.js'], { cwd: folder, env: k6.env });
  writeFileSync(join(folder, 'archive.yaml'), 'k6: own.tar');
  for (const file of ['own.js', 'archive.yaml']) {
    const received = await sent(t, folder, [file, '--rate', '10', '--duration', '1s']);
    assert.ok(Math.abs(received.length - 10) <= 2, `${received.length} requests`);
    assert.deepEqual([received[0].url, received[0].headers['user-agent']], ['/hat', 'shopper']);
  }
});

test('what the flags leave open stays as the script has it', async (t) => {
  const script = join(workFolder(t, { 'own.js': ONE_SCENARIO }), 'own.js');
  assert.match((await plan(script, { duration: '5s' })).description, /50 users, for 5 s/);
  assert.match((await plan(script, { users: 2 })).description, /2 users, for (1 h|60 min)/);
});

const planText = (name) => readFileSync(new URL(`plugin-${name}.jmx`, import.meta.url), 'utf8');
const dryRun = (folder, file) => plan(join(folder, file), { url: 'http://127.0.0.1:9' });

test('a plan that needs a plug-in is refused by its name, until that is supplied', async (t) => {
  const disabled = planText('listener-disabled');
  const folder = workFolder(t, {
    'threads.jmx': planText('thread-group'),
    'function.jmx': disabled.replace('/items', '/${__base64Encode(a)}'),
    'jdbc.jmx': disabled.replace('<hashTree></hashTree>', '$&<JDBCSampler testname="Count"/><hashTree/>'),
    'listener.jmx': disabled.replace(' enabled="false"', ''),
    'supplied.yaml': { jmeter: 'listener.jmx', parameters: { search_paths: 'plugins' } },
    'plugins/readme.txt': '',
  });
  const refuses = (file, message) => assert.rejects(dryRun(folder, file), { exitCode: 2, message });
  await refuses('threads.jmx', /Custom Thread Groups \(jpgc-casutg\), for "Users"\n.*JMETER_HOME.*search_paths/);
  await refuses('function.jmx', /jpgc-functions\), for "__base64Encode"/);
  await refuses('jdbc.jmx', /JDBC module.*"Count"/);
  await refuses('supplied.yaml', /graphs.*"Transactions per Second"/);
  const jar = zipSync({ 'kg/apc/jmeter/vizualizers/CorrectedResultCollector.class': new Uint8Array() });
  writeFileSync(join(folder, 'plugins', 'graphs.jar'), jar);
  assert.match((await dryRun(folder, 'supplied.yaml')).description, /1 run/);
});

test('disabled elements of missing plug-ins stop nothing', async (t) => {
  const [group] = /<com\.blazemeter.*<\/hashTree>(?=\n<\/hashTree><\/hashTree>)/s.exec(planText('thread-group'));
  const more = `${group.replace('testname=', 'enabled="false" $&')}<JDBCSampler guiclass="TestBeanGUI" enabled="false"/><hashTree/>`;
  const folder = workFolder(t, { 'own.jmx': planText('listener-disabled').replace('<kg.apc', () => `${more}<kg.apc`) });
  assert.equal((await sent(t, folder, ['own.jmx'])).length, 2);
});
