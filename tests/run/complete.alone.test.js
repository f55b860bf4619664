// An engine can end in order and still not have sent its load.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, test } from 'node:test';
import { matrix } from '../wide.js';
import { filesNamed, firstRuns, loadlab, readJson, recordingServer, workFolder } from './support.js';

const script = (options, body = 'http.get(__ENV.BASE_URL); sleep(0.05);') => `
  import http from 'k6/http'; import { sleep } from 'k6';
  export const options = ${JSON.stringify(options)};
  export default async function () { ${body} }`;

/** Runs a scenario under a gate, and checks that `report` ends as `run` did. */
async function gated(t, scenario, files, respond) {
  const { url } = await recordingServer(t, respond);
  const parameters = scenario.engine === 'jmeter' ? { port: new URL(url).port } : {};
  const target = parameters.port ? { parameters } : { url };
  const folder = workFolder(t, { 's.yaml': { ...target, budget: ['p95<20s'], ...scenario }, ...files });
  const { exitCode, stderr } = await loadlab(folder, ['run', 's.yaml', '--gate']);
  const [json] = filesNamed(join(folder, 'results'), /^report\.json$/);
  assert.ok(json, stderr);
  assert.equal((await loadlab(folder, ['report', dirname(json), '--gate'])).exitCode, exitCode, stderr);
  const report = readJson(json);
  return { exitCode, report, runs: firstRuns(report) };
}

const ofScript = async (t, text) => {
  const { exitCode, runs } = await gated(t, { k6: 'own.js' }, { 'own.js': text });
  return { exitCode, ...runs[0] };
};

describe('k6', { concurrency: 2 }, () => {
  test('an async function that rejects', async (t) => {
    const body = "(await http.asyncRequest('GET', __ENV.BASE_URL)).json();";
    const { exitCode, status, problem } = await ofScript(t, script({ vus: 2, iterations: 40 }, body));
    assert.deepEqual([exitCode, status], [3, 'partial']);
    assert.match(problem, /threw in 40 iterations.*cannot parse json/);
  });

  test('a threshold that aborts', async (t) => {
    const thresholds = { http_reqs: [{ threshold: 'count<1', abortOnFail: true }] };
    const { exitCode, status, problem } = await ofScript(t, script({ vus: 2, duration: '30s', thresholds }));
    assert.deepEqual([exitCode, status], [1, 'partial']);
    assert.match(problem, /threshold on 'http_reqs' stopped k6/);
  });

  test('no `vus`, a threshold crossed at the end, and errors that the script only prints, leave a run complete', async (t) => {
    const body = "http.get(__ENV.BASE_URL); console.error('Uncaught executor=x source=stacktrace'); sleep(0.05);";
    const text = script({ duration: '1s', thresholds: { http_reqs: ['count<1'] } }, body);
    const { exitCode, status } = await ofScript(t, text);
    assert.deepEqual([exitCode, status], [1, 'complete']);
  });

  const search = { route: '/', capacity: { start: 5, max: 10, duration: '1s' } };
  test('a search that ends as planned', async (t) => {
    const { exitCode, report } = await gated(t, search);
    assert.deepEqual([exitCode, report.variants[0].capacity.steps.length], [0, 2]);
  });

  test('a search whose second step fails', async (t) => {
    const { exitCode, report } = await gated(t, { ...search, before: 'mkdir once' });
    assert.deepEqual(
      [exitCode, ...report.variants[0].capacity.steps.map(({ outcome }) => outcome)],
      [3, 'met', 'failed'],
    );
  });
});

describe('JMeter', { concurrency: 2 }, () => {
  const plan = readFileSync(join(import.meta.dirname, 'own-plan.jmx'), 'utf8');
  const onError = (action) =>
    plan.replace('<intProp', `<stringProp name="ThreadGroup.on_sample_error">${action}</stringProp><intProp`);
  const then = (element) => plan.replace('<hashTree/>', `<hashTree/>${element}<hashTree/>`);
  const flowControl = (action, target) =>
    then(`<TestAction guiclass="TestActionGui" testclass="TestAction" testname="Enough">
      <intProp name="ActionProcessor.action">${action}</intProp><intProp name="ActionProcessor.target">${target}</intProp>
      </TestAction>`);
  const ofPlan = async (t, text) => {
    const fail = (request, response) => response.writeHead(500).end();
    const scenario = { engine: 'jmeter', jmeter: 'own.jmx', budget: ['error-rate<=100%'] };
    const { exitCode, runs } = await gated(t, scenario, { 'own.jmx': text }, fail);
    return { exitCode, ...runs[0] };
  };

  for (const [name, text, cause] of matrix(
    [
      ['Stop Test on an error', onError('stoptest'), /a sampler of the thread "Visitors/],
      ['Stop by a Flow Control Action', flowControl(0, 2), /Flow Control Action "Enough"/],
      ['Stop Test Now on an error', onError('stoptestnow'), /a sampler of the thread "Visitors/],
      ['Stop Now by a Flow Control Action', flowControl(2, 2), /Flow Control Action "Enough"/],
    ],
    2,
  )) {
    test(name, async (t) => {
      const { exitCode, status, problem } = await ofPlan(t, text);
      assert.deepEqual([exitCode, status], [3, 'partial']);
      assert.match(problem, cause);
    });
  }

  const twoRequests = (text) =>
    text.replace(/<HTTPSamplerProxy[^]*<hashTree\/>/, (one) => one + one.replace('Home', 'Cart'));
  const ofTwoRequests = async (t, text, load, respond) => {
    const scenario = { engine: 'jmeter', jmeter: 'own.jmx', budget: ['dropped<1'], ...load };
    const { exitCode, runs } = await gated(t, scenario, { 'own.jmx': twoRequests(text) }, respond);
    const { requests, planned, journeys } = runs[0].summary;
    return { exitCode, requests, planned, journeys, codes: runs[0].warnings.map(({ code }) => code) };
  };

  test('users who stop early leave load undelivered, though they sent more requests than were planned', async (t) => {
    const text = onError('stopthread')
      .replace('loops">2', 'loops">${__P(loops)}')
      .replace(/<intProp.*/, '<stringProp name="ThreadGroup.num_threads">${__P(users)}</stringProp>');
    let answered = 0;
    const failLate = (request, response) => response.writeHead(++answered > 13 ? 500 : 200).end();
    const { codes, ...figures } = await ofTwoRequests(t, text, { users: 1, loops: 10 }, failLate);
    assert.deepEqual(figures, { exitCode: 1, requests: 14, planned: 10, journeys: 7 });
    assert.ok(codes.includes('users-stopped') && codes.includes('load-not-delivered'), codes.join());
    const whole = await ofTwoRequests(t, text, { users: 2, loops: 3 });
    assert.deepEqual([whole.exitCode, whole.requests, whole.codes.includes('users-stopped')], [0, 12, false]);
  });

  test('a thread that ends itself stops no test', async (t) => {
    assert.equal((await ofPlan(t, flowControl(0, 0))).status, 'complete');
  });
});
