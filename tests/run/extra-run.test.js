// The extra run, from the engine's header to the report's rows.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { committed } from './repository.js';
import { filesNamed, loadlab, nodeService, recordingServer, reportOf, workFolder } from './support.js';

/** So that each run outlasts a few of the probe's readings. */
const slowly = (_, response) => setTimeout(() => response.end(), 120);

const service = `import { createServer } from 'node:http';
createServer(async function quote(request, response) {
  const ids = request.url.endsWith('many') ? [1, 2, 3] : [4];
  for (const id of ids) await (await fetch(process.env.RATES + '/rates/' + id + '?key=s3cr3t-literal')).text();
  response.end();
}).listen(process.env.PORT, '127.0.0.1');
`;

const plan = readFileSync(new URL('own-plan.jmx', import.meta.url), 'utf8').replace(
  / *<HTTPSamplerProxy[^]*?<hashTree\/>/,
  (home) =>
    Object.entries({ 'Für viele': 'many', One: 'one' })
      .map(([name, query]) =>
        home
          .replace('Home', name)
          .replace(
            /.*domain.*\n.*port.*/,
            () => `<stringProp name="HTTPSampler.path">\${__P(baseUrl)}/?${query}</stringProp>`,
          ),
      )
      .join('\n'),
);
const script = `import http from 'k6/http';
export const options = { vus: 1, iterations: 4 };
export default function () {
  http.get(__ENV.BASE_URL + '/?many', { tags: { name: 'Für viele' } });
  http.batch([{ method: 'GET', url: __ENV.BASE_URL + '/?one', params: { tags: { name: 'One' } } }]);
}`;
const locustfile = `from locust import HttpUser, constant, task
class Own(HttpUser):
    wait_time = constant(0.2)
    @task
    def go(self):
        self.client.get("/?many", name="Für viele")
        self.client.get("/?one", name="One")
`;
const steps = [
  { name: 'Für viele', route: '/?many' },
  { name: 'One', route: '/?one' },
];

for (const [name, load] of Object.entries({
  flows: { users: 1, loops: 4, flows: [{ name: 'Buy', steps }] },
  'a k6 script': { k6: 'own.js' },
  'a JMeter plan': { jmeter: 'own.jmx' },
  'a locustfile': { locust: 'own.py', users: 1, duration: '1s' },
})) {
  test(`calls get their label and their line under ${name}`, async (t) => {
    const { url } = await recordingServer(t, slowly);
    const { folder } = await committed(t, {
      'src/service.mjs': service,
      'perf/s.yaml': { calls: true, command: 'node ../src/service.mjs', env: { RATES: url }, ...load },
      ...{ 'perf/own.js': script, 'perf/own.jmx': plan, 'perf/own.py': locustfile },
    });
    const [{ calls, extraRun }] = (await reportOf(folder, ['run', 'perf/s.yaml'])).variants;
    assert.deepEqual(extraRun.problems, []);
    assert.deepEqual(
      calls
        .map(({ label, statement, perRequest, file, line }) => [
          label.replace('GET ', ''),
          statement,
          perRequest,
          file,
          line,
        ])
        .sort(),
      [
        ['Für viele', 'GET 127.0.0.1/rates/:id', 3, 'src/service.mjs', 4],
        ['One', 'GET 127.0.0.1/rates/:id', 1, 'src/service.mjs', 4],
      ],
    );
    for (const file of filesNamed(join(folder, 'results'), /./))
      assert.doesNotMatch(readFileSync(file, 'utf8'), /s3cr3t/, file);
  });
}

test('there is no extra run under --no-calls, nor for a service that calls nothing', async (t) => {
  const { url, received } = await recordingServer(t, slowly);
  const load = { route: '/', users: 1, loops: 3 };
  const folder = workFolder(t, {
    'calling.mjs': service,
    'calling.yaml': { calls: true, command: 'node calling.mjs', env: { RATES: url }, ...load },
    'plain.mjs': nodeService,
    'plain.yaml': { calls: true, command: 'node plain.mjs', env: { WAIT_MS: '500' }, ...load },
  });
  const [{ calls }] = (await reportOf(folder, ['run', 'calling.yaml', '--no-calls'])).variants;
  assert.deepEqual([calls, received.length], [undefined, 3]);
  const { stdout } = await loadlab(folder, ['run', 'plain.yaml', '--json', '-']);
  assert.deepEqual(JSON.parse(stdout).variants[0].calls, []);
  assert.equal(readFileSync(join(folder, 'requests.txt'), 'utf8').split('\n').length - 1, 3);
});

test('the calls of a label that the scenario leaves out are left out too', async (t) => {
  const { url } = await recordingServer(t, slowly);
  const load = { users: 1, loops: 4, flows: [{ name: 'Buy', steps }], exclude: ['viele'] };
  const folder = workFolder(t, {
    's.mjs': service,
    's.yaml': { calls: true, command: 'node s.mjs', env: { RATES: url }, ...load },
  });
  const [{ calls }] = (await reportOf(folder, ['run', 's.yaml'])).variants;
  assert.deepEqual(
    calls.map(({ label }) => label),
    ['One'],
  );
});
