// One scenario means the same on every engine. Each rule is held to what the server saw.
import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { certificatesIn, countsByCause, outcomeOf, troubleServer } from './trouble-server.js';
import { workFolder } from './support.js';

const TOKEN = 'Bearer t0ken-for-the-right-server';
const gapsOf = (requests) => requests.slice(1).map(({ timeMs }, index) => timeMs - requests[index].timeMs);
const labelOf = (run, wanted) => run.labels.find(({ name }) => name === wanted);

const SET_AT_LOGIN = [
  'secure=1; Path=/; Secure',
  'json={"a":1}; Path=/',
  'comma=a,b; Path=/',
  'list=a, b=c; Path=/',
  'quoted="q r"; Path=/',
  'empty=; Path=/',
  'late=1; Path=/; Expires=Fri, 31-Dec-2049 00:00:00 GMT',
  'a[b]=1; Path=/',
  'elsewhere=1; Path=/elsewhere',
  'foreign=1; Path=/; Domain=example.com',
  'nopath=1',
  'changed=old; Path=/',
  'aged=1; Path=/',
  'dated=1; Path=/',
];
const SET_IN_FLOW = [
  'changed=new; Path=/',
  'aged=; Path=/; Max-Age=0',
  'dated=; Path=/; Expires=Mon, 01 Jan 1900 00:00:00 GMT',
  'near="1"',
];
const KEPT = 'json={"a":1}; comma=a,b; list=a, b=c; quoted="q r"; empty=; late=1; a[b]=1; nopath=1';
const setting = (path, cookies) => ({ route: path, query: { cookies: JSON.stringify(cookies) } });

function assertTimedOut(run, label, server, path) {
  const cutOff = server.seen(path).filter(({ wasTrial }) => !wasTrial);
  const { failed, succeeded, latencyMs } = labelOf(run, label);
  assert.ok(cutOff.length > 0);
  assert.deepEqual([failed, succeeded], [cutOff.length, 0], label);
  assert.ok(latencyMs.all.min > 500 && latencyMs.all.max < 4000, `${label} took ${JSON.stringify(latencyMs.all)}`);
  assert.ok(cutOff.every(({ wasAnswered }) => !wasAnswered));
}

for (const engine of ['k6', 'jmeter', 'locust']) {
  describe(engine, () => {
    test('cookies go back as they were set, after those of a Cookie header; a drip times out', async (t) => {
      const server = await troubleServer(t);
      const capture = { near: { cookie: 'near' } };
      const { run } = await outcomeOf(t, {
        ...{ engine, url: server.url, rate: 3, duration: '2s', timeout: '1s', headers: { Cookie: 'consent=yes' } },
        login: [setting('/set', SET_AT_LOGIN)],
        flows: [
          {
            name: 'Cookies',
            steps: [
              { ...setting('/shop/set', SET_IN_FLOW), capture },
              { route: '/shop/show', query: { near: '{{near}}' } },
              { route: '/shopping' },
            ],
          },
          { name: 'Body', steps: [{ name: 'Body', route: '/later/drip-body' }] },
          { name: 'Headers', steps: [{ name: 'Headers', route: '/later/drip-headers' }] },
        ],
      });
      const cookiesAt = (path) => [...new Set(server.seen(path).map(({ headers }) => headers.cookie))];
      assert.ok(server.seen('/shopping').length > 1);
      assert.deepEqual(cookiesAt('/shop/set'), [`consent=yes; ${KEPT}; changed=old; aged=1; dated=1`]);
      assert.deepEqual(cookiesAt('/shop/show'), [`consent=yes; near="1"; ${KEPT}; changed=new`]);
      assert.deepEqual(cookiesAt('/shopping'), [`consent=yes; ${KEPT}; changed=new`]);
      assert.equal(server.seen('/shop/show')[1].url, '/shop/show?near=1');

      assertTimedOut(run, 'Body', server, '/later/drip-body');
      assertTimedOut(run, 'Headers', server, '/later/drip-headers');
      for (const { cause } of run.errors) assert.match(cause, /request timeout/);
    });

    test('a failed step keeps its pause, and those of the steps that it skips', async (t) => {
      const server = await troubleServer(t);
      const steps = [
        { route: '/later/fail', think: '300ms' },
        { route: '/next', think: '300ms' },
      ];
      const flows = [{ name: 'Look', steps }];
      const { run } = await outcomeOf(t, { engine, url: server.url, users: 1, duration: '3s', flows });
      const failures = server.seen('/later/fail').slice(1);
      assert.ok(failures.length >= 2 && gapsOf(failures).every((gap) => gap > 550), `${gapsOf(failures)}`);
      assert.deepEqual([run.summary.requests, run.summary.failed], [failures.length, failures.length]);
    });

    test('a single request that drips times out, and none follows a wrong certificate', async (t) => {
      const { authority, trusted, misnamed, selfSigned } = await certificatesIn(workFolder(t));
      const [good, ...bad] = await Promise.all([trusted, misnamed, selfSigned].map((each) => troubleServer(t, each)));
      const { runs, all } = await outcomeOf(
        t,
        {
          ...{ engine, users: 1, loops: 1, timeout: '1s', headers: { Authorization: TOKEN }, url: good.url },
          variants: [
            { name: 'Drip', route: '/drip-body' },
            ...bad.map(({ url }, index) => ({ name: `Bad ${index}`, url, route: '/' })),
          ],
        },
        { env: { SSL_CERT_FILE: authority } },
      );
      const [drip, ...refused] = runs;
      assertTimedOut(drip, 'GET /drip-body', good, '/drip-body');
      assert.match(drip.errors[0].cause, /request timeout/);

      assert.deepEqual(
        bad.map(({ received }) => received),
        [[], []],
      );
      for (const run of refused) assert.match(Object.keys(countsByCause(run)).join(), /certificate|x509/i);
      assert.match(all, /does not trust the server's certificate.*--insecure/);
    });

    test('a dropped connection is a failure', async (t) => {
      const { url, received } = await troubleServer(t);
      const { run } = await outcomeOf(t, { engine, url, route: '/drop', users: 1, loops: 60 });
      const dropped = received.filter(({ wasAnswered }) => !wasAnswered).length;
      const { requests, failed } = run.summary;
      // k6 sends such a request again, and its timings do not always prove that.
      const least = engine === 'k6' ? dropped / 2 : dropped;
      assert.ok(dropped >= 15 && requests === 60 && failed >= least && failed <= dropped, `${failed} of ${dropped}`);
    });

    test('a trial sends no password to a server with a wrong certificate, unless `insecure` is set', async (t) => {
      const folder = workFolder(t);
      const server = await troubleServer(t, (await certificatesIn(folder)).selfSigned);
      const flows = [{ name: 'Look', steps: [{ route: '/' }] }];
      const login = [{ route: '/login', body: { password: 'open sesame' } }];
      const scenario = { engine, url: server.url, users: 1, loops: 1, login, flows };
      const { exitCode, all } = await outcomeOf(t, scenario);
      assert.deepEqual([exitCode, server.received], [3, []], all);
      assert.match(all, /the trial failed.*certificate/i);
      assert.equal((await outcomeOf(t, { ...scenario, insecure: true })).run.summary.succeeded, 1);
    });
  });
}
