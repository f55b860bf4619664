// One scenario means the same on every engine. Each rule is held to what the server saw.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { assertTimedOut, certificatesIn, countsByCause, outcomeOf } from './trouble-server.js';
import { ITEMS, siteServer } from './site-server.js';
import { workFolder } from './support.js';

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
const SET_LATER = [
  'changed=new; Path=/',
  'aged=; Path=/; Max-Age=0',
  'dated=; Path=/; Expires=Mon, 01 Jan 1900 00:00:00 GMT',
  'near="1"',
];
const KEPT = 'secure=1; json={"a":1}; comma=a,b; list=a, b=c; quoted="q r"; empty=; late=1; a[b]=1; nopath=1';
const setting = (path, cookies) => ({ route: path, query: { cookies: JSON.stringify(cookies) } });

const distinct = (requests, pick) => [...new Set(requests.map(pick))];
const me = (name) => ({ name: 'Me', route: '/me', body: { token: `{{${name}}}` } });

const USERS = 24;
const startJob = (name) => ({ name, route: '/jobs', method: 'POST', capture: { id: '$.id' } });
const waitFor = (name, route) => ({ name, route, think: '1600ms', timeout: '3s', until: { status: 200 } });

/** The jar is empty at each login, so the rules of cookies are tried there. */
const loginAt = (auth, site) => [
  { name: 'Token', route: '${AUTH_URL}/token', form: { grant_type: 'password' }, capture: { token: '$.token' } },
  setting(`${auth}/set`, ['secure=1; Secure']),
  { route: `${auth}/moved`, query: { to: `${site}/callback` }, headers: { Authorization: 'Basic eDp5' } },
  me('token'),
  ...[
    setting('/set', SET_AT_LOGIN),
    { ...setting('/shop/set', SET_LATER), capture: { near: { cookie: 'near' } } },
    { route: '/shop/show', query: { near: '{{near}}' } },
    { route: '/shopping' },
  ].map((step) => ({ ...step, headers: { Cookie: 'consent=yes' } })),
];

/** One flow for each rule, so that one run holds them all. */
const flowsAt = (elsewhere) => ({
  Redirects: [
    {
      ...{ name: 'Post', route: '/shop/cart/moved', query: { to: '../a b?x=1#part', set: 'hop=1' }, form: { a: 'b' } },
      ...{ capture: { hop: { cookie: 'hop' } }, expect: { '$.path': '/shop/a%20b' } },
    },
    { route: '/moved', method: 'PUT', query: { status: 307, to: '/kept' }, body: 'hop {{hop}}' },
    { route: '/moved', query: { to: '/accepted' }, expect: { status: 302 } },
    { route: '/moved', query: { to: '/accepted' }, okStatuses: [302], followRedirects: false },
    { name: 'Away', route: '/away', query: { to: `${elsewhere}/stolen` }, think: '300ms' },
    { route: '/skipped', think: '300ms' },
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
  Exact: [
    { route: '/a//b//' },
    { route: '//c' },
    ...['POST', 'PUT', 'PATCH', 'DELETE'].map((method) => ({ method, route: '/empty' })),
  ],
  Poll: [
    startJob('Start'),
    {
      name: 'Wait',
      route: '/job?id={{id}}',
      think: '100ms',
      until: { '$.state': 'done' },
      expect: { contains: 'done' },
    },
  ],
  // The third try of this one would hold, and the reply to the second of the next does. Both are too late.
  Stuck: [startJob('Start stuck'), waitFor('Stuck', '/stuck?id={{id}}'), { route: '/unstuck' }],
  Late: [startJob('Start late'), waitFor('Late', '/late?id={{id}}'), { route: '/unstuck' }],
  Loop: [{ name: 'Loop', route: '/loop' }],
  Body: [{ name: 'Body', route: '/drip-body', timeout: '3s' }],
  Headers: [{ name: 'Headers', route: '/drip-headers', timeout: '3s' }],
});

for (const engine of ['k6', 'jmeter', 'locust']) {
  test(`the rules of flows, on ${engine}`, async (t) => {
    const { authority, trusted, client } = await certificatesIn(workFolder(t));
    const site = await siteServer(t, { tls: { ...trusted, ca: readFileSync(authority), requestCert: true } });
    const auth = await siteServer(t, { tokens: site.tokens, host: 'localhost' });
    const flows = Object.entries(flowsAt(auth.url)).map(([name, steps]) => ({
      ...{ name, steps, headers: { 'X-User': '{{user}}' } },
      weight: name === 'Values' ? 4 : 1,
    }));
    const { run, all } = await outcomeOf(
      t,
      {
        ...{ engine, url: site.url, ready: '/ready', ...(await client()), followRedirects: true },
        ...{ headers: { 'X-Api-Key': 'for-the-target' }, query: { v: 1 }, data: 'users.csv', users: USERS, loops: 2 },
        ...{ loginEvery: '2s', login: loginAt(auth.url, site.url), flows },
      },
      {
        files: { 'users.csv': ['user', ...Array(USERS).keys()].join('\n') },
        env: { SSL_CERT_FILE: authority, AUTH_URL: auth.url },
      },
    );
    assert.equal(run?.status, 'complete', all);
    // The first of each is the trial's.
    const count = (path) => site.seen(path).length - 1;
    const failed = (name) => labelOf(run, name).failed;
    const assertAll = (requests, pick, expected) => assert.deepEqual(distinct(requests, pick), expected);
    const cookieOf = ({ headers }) => headers.cookie;

    await t.test('each request shows the client certificate', () => {
      assertAll(site.received, ({ client }) => client, ['client']);
    });

    await t.test("another server gets the logins alone, and neither gets what is the other's", () => {
      assertAll(auth.received, ({ path }) => path, ['/token', '/set', '/moved']);
      assertAll(auth.seen('/token'), ({ url, headers }) => url + headers['x-api-key'], ['/tokenundefined']);
      assertAll(site.seen('/callback'), ({ headers }) => headers.authorization ?? headers.cookie, [undefined]);
    });

    await t.test('after a long journey, a user logs in afresh', () => {
      const logins = labelOf(run, 'Token');
      assert.ok(logins.kind === 'setup' && logins.requests > USERS, JSON.stringify(logins));
      assertAll(auth.seen('/token'), cookieOf, [undefined]);
    });

    await t.test('cookies go back as they were set, after those of a header; a secure one only over HTTPS', () => {
      assertAll(site.seen('/shop/set'), cookieOf, [`consent=yes; ${KEPT}; changed=old; aged=1; dated=1`]);
      assertAll(site.seen('/shop/show'), cookieOf, [`consent=yes; near="1"; ${KEPT}; changed=new`]);
      assertAll(site.seen('/shopping'), cookieOf, [`consent=yes; ${KEPT}; changed=new`]);
      assertAll(site.seen('/shop/show'), ({ query }) => query.get('near'), ['1']);
      for (const request of auth.seen('/moved')) assert.match(cookieOf(request), /^session=\w+$/);
    });

    await t.test('a path keeps its "//", and a request without a body has no type', () => {
      assert.ok(count('/a//b//') > 0 && count('//c') > 0);
      assertAll(site.seen('/empty'), ({ headers, body }) => headers['content-type'] ?? body, ['']);
      assertAll(site.seen('/jobs'), ({ headers }) => headers['content-length'], ['0']);
    });

    await t.test('`until` tries again after its pause, and fails once its time is up', () => {
      assert.equal(labelOf(run, 'Wait').succeeded, 3 * labelOf(run, 'Start').succeeded);
      assert.ok(gapsOf(site.seen('/job').filter(({ query }) => query.get('id') === '0')).every((gap) => gap > 80));
      assert.equal(labelOf(run, 'Stuck').requests, count('/stuck'));
      const started = ['Start stuck', 'Start late'].map((name) => labelOf(run, name).requests);
      assert.deepEqual([failed('Stuck'), failed('Late')], started);
      assert.ok(count('/stuck') <= 2 * failed('Stuck'));
      assert.equal(site.seen('/unstuck').length, 2, "the trial's alone");
    });

    await t.test('a random item, decoded values and the time', () => {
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
    });

    await t.test('redirects are followed as by a browser, within the target', () => {
      const shown = ({ method, url, body, headers }) =>
        [method, url, body, headers['content-type'], /hop=1/.exec(headers.cookie), headers['x-api-key']].join();
      assertAll(site.seen('/shop/a%20b'), shown, ['GET,/shop/a%20b?x=1,,,hop=1,for-the-target']);
      assertAll(site.seen('/kept'), shown, ['PUT,/kept,hop 1,text/plain; charset=utf-8,hop=1,for-the-target']);
      assert.deepEqual(site.seen('/accepted'), []);
      assert.equal(labelOf(run, 'Post').succeeded, 2 * count('/kept'));
      assert.equal(count('/loop'), 11 * failed('Loop'));
    });

    await t.test('a failed step keeps its pause, and those of the steps that it skips', () => {
      const pauses = site
        .seen('/away')
        .slice(1)
        .flatMap((failure) => {
          const later = site.received.slice(site.received.indexOf(failure) + 1);
          const next = later.find(({ headers }) => headers['x-user'] === failure.headers['x-user']);
          return next ? next.timeMs - failure.timeMs : [];
        });
      assert.ok(pauses.length > 0 && pauses.every((pause) => pause > 550), `${pauses}`);
      assert.equal(count('/skipped'), 0);
    });

    await t.test('a reply that drips times out', () => {
      assertTimedOut(run, 'Body', site.seen('/drip-body').slice(1));
      assertTimedOut(run, 'Headers', site.seen('/drip-headers').slice(1));
    });

    await t.test('each failure has its cause, and a further try or a redirect begins no journey', () => {
      const causes = Object.entries(countsByCause(run)).filter(([cause]) => !cause.includes('request timeout'));
      assert.deepEqual(Object.fromEntries(causes), {
        'expected the status 200 within 3 s': failed('Stuck') + failed('Late'),
        'HTTP 302 to another server': count('/away'),
        'more than 10 redirects': failed('Loop'),
      });
      assert.equal(run.summary.journeys, 2 * USERS);
    });
  });
}
