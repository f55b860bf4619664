import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { plan } from '../../dist/index.js';
import { workFolder } from '../run/support.js';

const user = 'class Own(HttpUser):\n  @task\n  def look(self): self.client.get("/")  # os.environ["LOOPS"]\n';
const files = {
  'own.py': user,
};
const planOf = (t, scenario) => plan(join(workFolder(t, { ...files, 's.yaml': scenario }), 's.yaml'));
const own = { url: 'https://example.com', locust: 'own.py' };
const timed = { ...own, users: 4, duration: '5s' };
const locustWorkers = { count: 2, listen: 'master.example.com:5557' };

test('Locust plans each bundled scenario but the bursts', async () => {
  for (const name of ['database', 'thread-pool', 'spike', 'await-cost', 'hosting'])
    await plan(name, { engine: 'locust' });
  const message = /Locust cannot make bursts of requests at once\. Use --engine k6 or --engine jmeter\./;
  await assert.rejects(plan('burst', { engine: 'locust' }), { exitCode: 2, message });
});

test('a locustfile need not read users, duration or a time-out, which the run holds it to', async (t) => {
  await assert.doesNotReject(planOf(t, { ...timed, timeout: '5s' }));
});

for (const [name, [scenario, message]] of Object.entries({
  'loops that only a comment reads': [{ ...own, users: 2, loops: 3 }, /own\.py does not read LOOPS/],
  'an arrival rate for a file of users': [{ ...own, stages: '5s:10' }, /own\.py does not read STAGES/],
  'a locustfile under k6': [{ ...timed, engine: 'k6', route: '/' }, /k6 cannot run the Locust locustfile own\.py/],
  'processes under k6': [{ route: '/', stages: '1s:5', locustProcesses: 2 }, /needs the engine locust/],
  'users that do not divide': [{ ...timed, locustProcesses: 3 }, /4 users cannot be divided evenly among 3/],
  'remote workers and a local server': [{ ...timed, locustWorkers, url: 'http://localhost:1' }, /load to itself/],
  'parameters for remote workers': [{ ...timed, locustWorkers, parameters: { A: 1 } }, /cannot reach/],
})) {
  test(`refused before any load: ${name}`, (t) => assert.rejects(planOf(t, scenario), { exitCode: 2, message }));
}
