// One scenario means the same on every engine. Each rule is held to what the server saw.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { describe, test } from 'node:test';
import { certificatesIn, countsByCause, outcomeOf, troubleServer } from './trouble-server.js';
import { ITEMS, siteServer } from './site-server.js';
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

const distinct = (requests, pick) => [...new Set(requests.map(pick))];
const me = (name) => ({ name: 'Me', route: '/me', body: { token: `{{${name}}}` } });

/** One flow for each rule, so that one run holds them all. */
const siteFlows = (elsewhere) => ({
  Poll: [
    { name: 'Start', route: '/jobs', method: 'POST', capture: { id: '$.id' } },
    {
      name: 'Wait',
      route: '/job?id={{id}}',
      think: '100ms',
      until: { '$.state': 'done' },
      expect: { contains: 'done' },
    },
  ],
  Stuck: [
    { name: 'Stuck', route: '/stuck', think: '300ms', timeout: '3s', until: { status: 200 } },
    { route: '/unstuck' },
  ],
  Values: [
    { route: '/items', capture: { id: '$.items[*].id', name: '$.items[*].name', shelf: '$.shelves[*][*].id' } },
    { route: '/csrf-cookie', capture: { xsrf: { cookie: 'XSRF-TOKEN', decode: 'url' } } },
    me('xsrf'),
    {
      route: '/form',
      capture: {
        state: { pattern: 'value="(.+?)"', decode: 'html' },
        html: { pattern: 'href="(.+?)"', decode: 'html' },
        url: { pattern: 'href="(.+?)"', decode: 'url' },
      },
    },
    me('state'),
    {
      route: '/events',
      body: Object.fromEntries(
        ['id', 'name', 'shelf', 'html', 'url', 'timestamp', 'timestamp(s)', 'timestamp(iso)'].map((name) => [
          name,
          `{{${name}}}`,
        ]),
      ),
    },
  ],
  Redirects: [
    {
      ...{ name: 'Post', route: '/shop/cart/moved', query: { to: '../a b?x=1#part', set: 'hop=1' }, form: { a: 'b' } },
      ...{ capture: { hop: { cookie: 'hop' } }, expect: { '$.path': '/shop/a%20b' } },
    },
    { route: '/moved', method: 'PUT', query: { status: 307, to: '/kept' }, body: 'hop {{hop}}' },
    { route: '/moved', query: { to: '/accepted' }, expect: { status: 302 } },
    { route: '/moved', query: { to: '/accepted' }, okStatuses: [302], followRedirects: false },
    { name: 'Away', route: '/away', query: { to: `${elsewhere}/stolen` } },
  ],
  Loop: [{ name: 'Loop', route: '/loop' }],
});

function assertTimedOut(run, label, server, path) {
  const cutOff = server.seen(path).filter(({ wasTrial }) => !wasTrial);
  const { failed, succeeded, latencyMs } = labelOf(run, label);
  assert.ok(cutOff.length > 0);
  assert.deepEqual([failed, succeeded], [cutOff.length, 0], label);
  assert.ok(latencyMs.all.min > 1500 && latencyMs.all.max < 12_000, `${label} took ${JSON.stringify(latencyMs.all)}`);
  assert.ok(cutOff.every(({ wasAnswered }) => !wasAnswered));
}

for (const engine of ['k6', 'jmeter', 'locust']) {
  describe(engine, () => {
    test('cookies go back as they were set, after those of a Cookie header; a drip times out', async (t) => {
      const server = await troubleServer(t);
      const capture = { near: { cookie: 'near' } };
      const { run } = await outcomeOf(t, {
        ...{ engine, url: server.url, rate: 3, duration: '2s', timeout: '3s', headers: { Cookie: 'consent=yes' } },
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

    test('polls, random items, decoding, the time, redirects, a login elsewhere and a client certificate', async (t) => {
      const { authority, trusted, client } = await certificatesIn(workFolder(t));
      const site = await siteServer(t, { tls: { ...trusted, ca: readFileSync(authority), requestCert: true } });
      const auth = await siteServer(t, { tokens: site.tokens, host: 'localhost' });
      const flows = Object.entries(siteFlows(auth.url)).map(([name, steps]) => ({ name, steps }));
      const login = [
        { name: 'Token', route: '${AUTH_URL}/token', form: { grant_type: 'password' }, capture: { token: '$.token' } },
        { route: `${auth.url}/moved`, query: { to: `${site.url}/callback` }, headers: { Authorization: 'Basic eDp5' } },
        me('token'),
      ];
      const shared = { headers: { 'X-Api-Key': 'for-the-target' }, query: { v: 1 }, ready: '/ready' };
      const { run, all } = await outcomeOf(
        t,
        {
          engine,
          url: site.url,
          ...(await client()),
          ...shared,
          followRedirects: true,
          users: 10,
          loops: 6,
          loginEvery: '2s',
          login,
          flows,
        },
        { env: { SSL_CERT_FILE: authority, AUTH_URL: auth.url } },
      );
      assert.equal(run?.status, 'complete', all);
      const count = (path) => site.seen(path).length - 1;
      const failed = (name) => labelOf(run, name).failed;
      assert.deepEqual(
        distinct(site.received, ({ client }) => client),
        ['client'],
      );

      // The other server gets the logins alone, and neither gets what is the other's.
      assert.deepEqual(
        distinct(auth.received, ({ path }) => path),
        ['/token', '/moved'],
      );
      assert.deepEqual(
        distinct(auth.seen('/token'), ({ url, headers }) => url + headers['x-api-key']),
        ['/tokenundefined'],
      );
      assert.match(auth.seen('/moved')[0].headers.cookie, /^session=/);
      assert.deepEqual(
        distinct(site.seen('/callback'), ({ headers }) => headers.authorization ?? headers.cookie),
        [undefined],
      );
      // After a journey that got stuck, a user's login is due.
      const logins = labelOf(run, 'Token');
      assert.ok(logins.kind === 'setup' && logins.requests > 10, JSON.stringify(logins));

      assert.equal(labelOf(run, 'Wait').succeeded, 3 * count('/jobs'));
      assert.ok(gapsOf(site.seen('/job').filter(({ query }) => query.get('id') === '0')).every((gap) => gap > 80));
      assert.equal(labelOf(run, 'Stuck').requests, count('/stuck'));
      assert.ok(count('/stuck') >= 2 * failed('Stuck') && count('/unstuck') === 0);

      const events = site.seen('/events').map(({ body, timeMs }) => ({ ...JSON.parse(body), timeMs }));
      assert.ok(distinct(events, ({ id }) => id).length > 1);
      for (const { id, name, shelf, html, url, timeMs, ...times } of events) {
        assert.ok(ITEMS.includes(id));
        assert.deepEqual(
          [name, shelf, html, url],
          [`item ${id}`, 7, '/?a=1&copy=2&b=%2B+%zz', '/?a=1&copy=2&amp;b=++%zz'],
        );
        assert.match(times['timestamp(iso)'], /^\d{4}-\d\d-\d\dT[\d:]{8}\.\d{3}Z$/);
        for (const sentMs of [times.timestamp, 1000 * times['timestamp(s)'], Date.parse(times['timestamp(iso)'])])
          assert.ok(Number.isInteger(sentMs) && Math.abs(timeMs - sentMs) < 30_000, JSON.stringify(times));
      }

      const shown = ({ method, url, body, headers }) =>
        [method, url, body, headers['content-type'], headers.cookie, headers['x-api-key']].join();
      assert.deepEqual(distinct(site.seen('/shop/a%20b'), shown), ['GET,/shop/a%20b?x=1,,,hop=1,for-the-target']);
      assert.deepEqual(distinct(site.seen('/kept'), shown), [
        'PUT,/kept,hop 1,text/plain; charset=utf-8,hop=1,for-the-target',
      ]);
      assert.deepEqual(site.seen('/accepted'), []);
      assert.equal(labelOf(run, 'Post').succeeded, 2 * count('/kept'));
      assert.equal(count('/loop'), 11 * failed('Loop'));

      assert.deepEqual(countsByCause(run), {
        'expected the status 200 within 3 s': failed('Stuck'),
        'HTTP 302 to another server': count('/away'),
        'more than 10 redirects': failed('Loop'),
      });
      // A further try or a redirect begins no journey.
      assert.equal(run.summary.journeys, 60);
    });

    test('under an arrival rate too, a user logs in again, afresh', async (t) => {
      const { url, seen, tokens } = await siteServer(t);
      const login = [{ name: 'Login', route: '/token', capture: { token: '$.token' } }];
      const flows = [{ name: 'Me', steps: [me('token')] }];
      const load = { rate: 20, duration: '5s', ...(engine === 'k6' && { vus: 5 }) };
      const { run, all } = await outcomeOf(t, { engine, url, ...load, loginEvery: '1s', login, flows });
      const ages = seen('/me').map(({ body, timeMs }) => timeMs - tokens.get(JSON.parse(body).token));
      assert.ok(Math.max(...ages) < 4000, `${ages}`);
      // k6's VUs each log in for themselves.
      const { kind, requests } = labelOf(run, 'Login');
      assert.ok(requests >= 2 && requests <= 10 * (load.vus ?? 1), `${requests} logins`);
      assert.deepEqual([kind, run.summary.failed, run.summary.requests], ['setup', 0, ages.length - 1], all);
      assert.deepEqual(
        distinct(seen('/token'), ({ headers }) => headers.cookie),
        [undefined],
      );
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
          ...{ engine, users: 1, loops: 1, timeout: '3s', headers: { Authorization: TOKEN }, url: good.url },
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
