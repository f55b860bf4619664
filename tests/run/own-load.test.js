// A user's own locustfile or plan is held to the scenario by what it did, not by what its text mentions.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { workFolder } from './support.js';
import { certificatesIn, outcomeOf, troubleServer } from './trouble-server.js';

const user = (body = 'self.client.get("/")', kind = 'HttpUser', more = '') => `
from locust import ${kind}, constant, events, task
class Own${kind}(${kind}):
    wait_time = constant(0.2)
    ${more}
    @task
    def go(self):
        ${body}
`;
const shape = (users) => `
from locust import LoadTestShape
class Flat(LoadTestShape):
    abstract = True
    def tick(self):
        return (${users}, ${users}) if self.get_run_time() < 2 else None
`;
const SHAPED = `${user()}\nfrom common import shapes\nclass Shape(shapes.Flat):\n    pass\n`;
const TEN = { users: 10, duration: '2s' };

async function underLocust(t, files, load, { env, certificate } = {}) {
  const server = await troubleServer(t, certificate);
  return { server, ...(await outcomeOf(t, { url: server.url, locust: 'own.py', ...load }, { files, env })) };
}

for (const [name, [files, load, message, sends = true]] of Object.entries({
  'a shape with fewer users': [{ 'own.py': SHAPED, 'common/shapes.py': shape(1) }, TEN, /Shape,.* ran 1 user, not 10/],
  'a shape with more': [{ 'own.py': SHAPED, 'common/shapes.py': shape(50) }, TEN, /to 50 users, not 10/, false],
  fixed_count: [{ 'own.py': user(undefined, undefined, 'fixed_count = 2') }, TEN, /ran 2 users, not 10/],
  'users that leave': [{ 'own.py': user('self.client.get("/"); self.stop()') }, TEN, /kept each user for .*not 2 s/],
  'no end': [{ 'own.py': user() }, {}, /Nothing would end the locustfile/, false],
})) {
  test(`Locust: no result with ${name}`, async (t) => {
    const { exitCode, run, all, server } = await underLocust(t, files, load);
    assert.equal(exitCode, 3, all);
    assert.match(run.problem, message);
    assert.equal(server.received.length > 0, sends);
  });
}

test('Locust: without a load in the scenario, an imported shape is the load', async (t) => {
  const { run, all } = await underLocust(t, { 'own.py': SHAPED, 'common/shapes.py': shape(3) }, {});
  assert.deepEqual([run.status, Math.max(...run.timeline.users)], ['complete', 3], all);
});

test('Locust: on libuv too, start-up and locust.conf take nothing from the duration', async (t) => {
  const slow = `${user()}
import time
def work(**_):
    until = time.monotonic() + 2
    while time.monotonic() < until:
        pass
work()
events.test_start.add_listener(work)
`;
  const files = { 'own.py': slow, 'locust.conf': 'users = 5\nrun-time = 1s\n' };
  for (const GEVENT_LOOP of ['libev-cext', 'libuv']) {
    const { run, all, server } = await underLocust(t, files, { users: 1, duration: '3s' }, { env: { GEVENT_LOOP } });
    assert.deepEqual([run.status, run.summary.requests], ['complete', server.received.length], all);
    assert.ok(server.received.at(-1).timeMs - server.received[0].timeMs > 2000);
  }
});

test('Locust: both clients count a drop, and time out on a drip', async (t) => {
  const body = 'self.client.get("/drop"); self.client.get("/drop"); self.client.get("/drip-body")';
  const files = { 'own.py': user(body) + user(body, 'FastHttpUser') };
  const { run, all, server } = await underLocust(t, files, { users: 2, duration: '4s', timeout: '1s' });
  assert.equal(run.status, 'complete', all);
  const unanswered = server.received.filter(({ wasAnswered }) => !wasAnswered);
  assert.deepEqual([run.summary.requests, run.summary.failed], [server.received.length, unanswered.length]);
  assert.ok(run.summary.latencyMs.all.max < 4000);
});

test('Locust: FastHttpUser checks a certificate, and counts each drop', async (t) => {
  const { authority, trusted } = await certificatesIn(workFolder(t));
  const files = { 'own.py': user('self.client.get("/drop")', 'FastHttpUser') };
  const load = { users: 1, duration: '2s' };
  const refused = await underLocust(t, files, load, { certificate: trusted });
  assert.deepEqual([refused.server.received, refused.run.summary.succeeded], [[], 0]);
  for (const [keys, env] of [[{ insecure: true }], [{}, { SSL_CERT_FILE: authority }]]) {
    const { run, server } = await underLocust(t, files, { ...load, ...keys }, { certificate: trusted, env });
    const { length } = server.received;
    assert.ok(length >= 4);
    assert.deepEqual([run.summary.requests, run.summary.failed], [length, Math.floor(length / 4)]);
  }
});

const property = (name, value) => `<stringProp name="${name}">${value}</stringProp>`;
const sampler = (path, implementation = 'HttpClient4') =>
  `<HTTPSamplerProxy guiclass="HttpTestSampleGui" testname="${implementation}">
    ${property('HTTPSampler.path', `\${__P(baseUrl)}${path}`)}${property('HTTPSampler.method', 'GET')}
    ${property('HTTPSampler.implementation', implementation)}
  </HTTPSamplerProxy><hashTree/>`;
const group = ({ users = '${__P(users)}', loops = '${__P(loops)}', seconds }, samplers, type = 'ThreadGroup') =>
  `<${type} guiclass="${type}Gui" testname="Users">
    ${property('ThreadGroup.num_threads', users)}${property('ThreadGroup.duration', seconds ?? '')}
    <boolProp name="ThreadGroup.scheduler">${seconds !== undefined}</boolProp>
    <elementProp name="ThreadGroup.main_controller" elementType="LoopController">
      ${property('LoopController.loops', loops)}<boolProp name="LoopController.continue_forever">false</boolProp>
    </elementProp>
  </${type}><hashTree>${samplers}
    <ConstantTimer guiclass="ConstantTimerGui">${property('ConstantTimer.delay', 100)}</ConstantTimer><hashTree/>
  </hashTree>`;
/** Its name mentions every setting. */
const plan = (...groups) => `<jmeterTestPlan version="1.2"><hashTree>
  <TestPlan guiclass="TestPlanGui" testname="\${__P(users)} \${__P(loops)} \${__P(durationSeconds)} \${__P(timeoutSeconds)}"/>
  <hashTree>${groups.join('')}</hashTree></hashTree></jmeterTestPlan>`;

test('JMeter: a plan that only mentions a setting gives no result; set-up and a chore are no users', async (t) => {
  const { url } = await troubleServer(t);
  const timed = { loops: -1, seconds: '${__P(durationSeconds)}' };
  const once = { users: 1, loops: 1 };
  const others = [group({ ...once, users: 3 }, sampler('/'), 'SetupThreadGroup'), group(once, sampler('/'))];
  for (const [groups, load, message] of [
    [[group({ ...timed, users: 2 }, sampler('/'))], TEN, /ran 2 users, not 10/],
    [[group({ ...timed, seconds: 600 }, sampler('/'))], TEN, /went on for \d s, not 2 s/],
    [[group({ loops: 1 }, sampler('/').repeat(3))], { users: 2, loops: 2 }, /2 times for each user/],
    [[group(timed, sampler('/')), ...others], TEN, /^$/],
  ]) {
    const { run } = await outcomeOf(t, { url, jmeter: 'own.jmx', ...load }, { files: { 'own.jmx': plan(...groups) } });
    assert.match(run.problem ?? '', message);
  }
});

test("JMeter: both of a plan's clients check a certificate, also in set-up and warm-up, and time out", async (t) => {
  const { authority, trusted, misnamed } = await certificatesIn(workFolder(t));
  const [good, bad] = await Promise.all([trusted, misnamed].map((each) => troubleServer(t, each)));
  const both = sampler('/drip-body') + sampler('/drip-headers', 'Java');
  const files = { 'own.jmx': plan(group({ users: 1, loops: 1 }, sampler('/'), 'SetupThreadGroup'), group({}, both)) };
  const scenario = { jmeter: 'own.jmx', users: 1, loops: 1, timeout: '2s' };
  const env = { SSL_CERT_FILE: authority };

  const refused = await outcomeOf(t, { ...scenario, url: bad.url, warmup: '1s' }, { files, env });
  assert.deepEqual([bad.received, refused.run.summary.succeeded], [[], 0], refused.all);

  const { run, all } = await outcomeOf(t, { ...scenario, url: good.url }, { files, env });
  assert.deepEqual(
    good.received.map(({ path, wasAnswered }) => `${path} ${wasAnswered}`),
    ['/ true', '/drip-body false', '/drip-headers false'],
    all,
  );
  assert.deepEqual([run.status, run.summary.failed], ['complete', 2]);
  for (const { cause } of run.errors) assert.match(cause, /request timeout/);
});
