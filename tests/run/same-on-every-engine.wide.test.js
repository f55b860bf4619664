// The rules that need a run of their own on every engine. same-on-every-engine.test.js has the others.
import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { siteServer } from './site-server.js';
import { workFolder } from './support.js';
import { assertTimedOut, certificatesIn, countsByCause, outcomeOf, troubleServer } from './trouble-server.js';

const TOKEN = 'Bearer t0ken-for-the-right-server';

for (const engine of ['k6', 'jmeter', 'locust']) {
  describe(engine, () => {
    test('a single request keeps the "//" of its path, and has no type without a body', async (t) => {
      const { url, received } = await troubleServer(t);
      await outcomeOf(t, { engine, url, route: '/a//b//', method: 'POST', users: 1, loops: 1 });
      assert.deepEqual(
        received.map(({ url, headers }) => [url, headers['content-type'], headers['content-length']]),
        [['/a//b//', undefined, '0']],
      );
    });

    test('under an arrival rate too, a user logs in again, afresh', async (t) => {
      const { url, seen, tokens } = await siteServer(t);
      const login = [{ name: 'Login', route: '/token', capture: { token: '$.token' } }];
      const flows = [{ name: 'Me', steps: [{ name: 'Me', route: '/me', body: { token: '{{token}}' } }] }];
      const load = { rate: 20, duration: '5s', ...(engine === 'k6' && { vus: 5 }) };
      const { run, all } = await outcomeOf(t, { engine, url, ...load, loginEvery: '1s', login, flows });
      const ages = seen('/me').map(({ body, timeMs }) => timeMs - tokens.get(JSON.parse(body).token));
      assert.ok(Math.max(...ages) < 4000, `${ages}`);
      // k6's VUs each log in for themselves.
      const { kind, requests } = run.labels.find(({ name }) => name === 'Login');
      assert.ok(requests >= 2 && requests <= 10 * (load.vus ?? 1), `${requests} logins`);
      assert.deepEqual([kind, run.summary.failed, run.summary.requests], ['setup', 0, ages.length - 1], all);
      assert.ok(seen('/token').every(({ headers }) => !headers.cookie));
    });

    test('a single request that drips times out, and none follows a wrong certificate', async (t) => {
      const { authority, trusted, misnamed, selfSigned } = await certificatesIn(workFolder(t));
      const [good, ...bad] = await Promise.all([trusted, misnamed, selfSigned].map((each) => troubleServer(t, each)));
      const { runs, all } = await outcomeOf(
        t,
        {
          ...{ engine, users: 1, loops: 1, timeout: '3s', headers: { Authorization: TOKEN }, url: good.url },
          variants: [
            { name: 'Drip', route: '/drip-body' },
            ...bad.map(({ url }, index) => ({ name: `Bad ${index}`, url, route: '/' })),
          ],
        },
        { env: { SSL_CERT_FILE: authority } },
      );
      const [drip, ...refused] = runs;
      assertTimedOut(drip, 'GET /drip-body', good.seen('/drip-body'));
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
