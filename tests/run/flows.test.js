import assert from 'node:assert/strict';
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { gunzipSync } from 'node:zlib';
import { parse, stringify } from 'yaml';
import { matrix, wide } from '../wide.js';
import { siteServer } from './site-server.js';
import { filesNamed, firstRuns, loadlab, nodeService, reportOf, workFolder } from './support.js';
import { certificatesIn } from './trouble-server.js';

const PASSWORDS = ['lovelace-1815', 'semi;colon', 'plain-secret'];
const USERS = ['${__threadNum}', 'ada', 'lin', 'zoë & co'];
/** One login, and the steps of the three flows. */
const TRIAL_REQUESTS = 7;

function shopWith(t, change) {
  const folder = workFolder(t);
  cpSync(join(import.meta.dirname, 'shop'), folder, { recursive: true });
  const file = join(folder, 'loadlab.yaml');
  const scenario = {
    ...parse(readFileSync(file, 'utf8')),
    stages: undefined,
    env: { SHOP_LOG: 'shop.jsonl', DECLINE_EVERY: 4 },
  };
  writeFileSync(file, stringify({ ...scenario, ...change(scenario) }));
  const log = () => readFileSync(join(folder, 'shop.jsonl'), 'utf8').trim().split('\n').map(JSON.parse);
  return { folder, log };
}

function assertNotStored(folder, secrets) {
  for (const file of filesNamed(join(folder, 'results'), /./)) {
    const text = (file.endsWith('.gz') ? gunzipSync(readFileSync(file)) : readFileSync(file)).toString();
    for (const secret of secrets) assert.ok(!text.includes(secret), `${file} holds ${secret}`);
  }
}

const LOADS = {
  'an arrival rate': [{ stages: '0s:20,2s:20' }, 40],
  loops: [{ users: 4, loops: 10 }, 40],
  'a duration': [{ users: 4, duration: '2s', think: ['20ms', '40ms'] }],
  bursts: [{ burst: 4, bursts: 3, every: '1s' }, 12],
};

for (const engine of ['k6', 'jmeter', 'locust']) {
  for (const [name, [load, planned]] of matrix(Object.entries(LOADS))) {
    if (engine === 'locust' && load.burst) continue;
    test(`${engine}, ${name}: the shop sees the mix and each user's own token`, async (t) => {
      const { folder, log } = shopWith(t, () => ({ engine, ...load }));
      const [run] = firstRuns(await reportOf(folder, ['run', 'loadlab.yaml']));
      const seen = log().slice(TRIAL_REQUESTS);
      const count = (pattern) => seen.filter(({ path }) => pattern.test(path)).length;
      const logins = seen.filter(({ path }) => path === '/login');

      assert.deepEqual(logins.map(({ body }) => body.user).sort(), USERS);
      assert.deepEqual(
        seen.filter(({ status }) => status >= 400),
        [],
      );
      for (const { user, claims } of seen) if (claims) assert.equal(decodeURIComponent(claims), user);
      assert.equal(new Set(seen.map(({ token }) => token).filter(Boolean)).size, USERS.length);

      const starts = [count(/^\/products$/), count(/^\/cart$/), count(/^\/account$/)];
      const journeys = starts.reduce((sum, each) => sum + each);
      if (planned) assert.ok(Math.abs(journeys - planned) <= 2, `${journeys} journeys`);
      [0.6, 0.3, 0.1].forEach((share, flow) => assert.ok(Math.abs(starts[flow] - share * journeys) <= 4, `${starts}`));
      const carts = seen.filter(({ path }) => path === '/cart').map(({ body }) => body);
      assert.equal(new Set(carts.map(({ key }) => key)).size, carts.length);
      assert.ok(carts.every((cart) => [1, 2, 3].includes(cart.count)));

      // The shop declines every fourth cart with a 200, which must fail that step and end that journey.
      const declined = seen.filter(({ path }) => /^\/cart\/(\d+)/.exec(path)?.[1] % 4 === 0).length;
      assert.ok(declined > 0);
      assert.deepEqual(
        run.errors.map(({ cause, count }) => [cause, count]),
        [['expected $.state to be paid', declined]],
      );
      if (planned) assert.equal(count(/^\/products\/1$/), count(/checkout$/) - declined);
      assert.equal(run.summary.requests, seen.length - logins.length);
      const login = run.labels.find((label) => label.name === 'Login');
      assert.deepEqual([login.kind, login.requests], ['setup', USERS.length]);
      assert.equal(run.status, 'complete');
      assert.equal(run.summary.journeys, journeys);
      if (load.burst)
        assert.deepEqual(
          run.bursts.map((burst) => burst.requests),
          [4, 4, 4],
        );
      assert.match(run.errors[0].firstReply.body, /declined/);
      assertNotStored(folder, [...PASSWORDS, ...new Set(log().flatMap(({ token }) => token ?? []))]);
    });
  }

  const onceOnly = engine === 'k6' ? {} : wide;
  test(`${engine}: a failed trial stops the batch, and shows the exchange masked`, onceOnly, async (t) => {
    const { folder, log } = shopWith(t, ({ flows }) => {
      flows[2].steps[0].route = '/acount';
      return { engine, users: 2, loops: 50, repeat: 2 };
    });
    const { exitCode, all } = await loadlab(folder, ['run', 'loadlab.yaml']);
    assert.equal(exitCode, 3, all);
    assert.match(all, /The step "Account" of the flow "Account" failed: HTTP 404/);
    assert.match(all, /Sent:\s+GET http:\S+\/acount\?t=\{\{token\}\}[^]*Came back:\s+HTTP 404[^]*No such page/);
    assert.equal(log().length, TRIAL_REQUESTS);
    assert.ok(!all.includes(log()[1].token));
    assertNotStored(folder, [log()[1].token]);
  });

  test(`${engine}: a user who cannot log in makes the run partial`, onceOnly, async (t) => {
    const { folder } = shopWith(t, () => ({ engine, users: 2, loops: 2 }));
    writeFileSync(join(folder, 'users.csv'), 'name,password\nada,lovelace-1815\nlin,forgotten-one\n');
    const { exitCode, all } = await loadlab(folder, ['run', 'loadlab.yaml']);
    assert.equal(exitCode, 3, all);
    assert.match(all, /1 user could not log in[^]*HTTP 401[^]*Wrong password/);
    assert.ok(!all.includes('forgotten-one'));
    assertNotStored(folder, ['forgotten-one']);
  });
}

test('-L follows the redirect of one URL, whose braces stay text, and --cert is shown', async (t) => {
  const folder = workFolder(t);
  const { authority, trusted, client } = await certificatesIn(folder);
  await client();
  const { url, seen } = await siteServer(t, { tls: { ...trusted, ca: readFileSync(authority), requestCert: true } });
  const flags = '-k -L --cert client.pem --key client.key --rate 5 --duration 2s -H X-Note:{{uuid}}'.split(' ');
  const [{ summary }] = firstRuns(await reportOf(folder, ['run', `${url}/moved`, ...flags]));
  const arrived = seen('/here').slice(1);
  assert.deepEqual([summary.failed, summary.journeys, summary.requests], [0, arrived.length, 2 * arrived.length]);
  assert.deepEqual([arrived[0].client, arrived[0].headers['x-note']], ['client', '{{uuid}}']);
  assertNotStored(folder, [readFileSync(join(folder, 'client.key'), 'utf8').split('\n')[2], 'PRIVATE KEY']);
});

test("a login can be at one of the scenario's services", async (t) => {
  const folder = workFolder(t, {
    'server.mjs': nodeService,
    's.yaml': {
      ...{ command: 'node server.mjs', env: { NAME: 'shop' }, probe: false, users: 1, loops: 2 },
      services: { auth: { command: 'node server.mjs', env: { NAME: 'auth' } } },
      login: [{ route: '${AUTH_URL}/token' }],
      flows: [{ name: 'Look', steps: [{ route: '/' }] }],
    },
  });
  await reportOf(folder, ['run', 's.yaml']);
  assert.equal(readFileSync(join(folder, 'requests.txt'), 'utf8'), 'auth\nshop\nauth\nshop\nshop\n');
});
