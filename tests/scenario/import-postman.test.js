import assert from 'node:assert/strict';
import { test } from 'node:test';
import { imported } from './import-support.js';

const pairs = (values) => Object.entries(values).map(([key, value]) => ({ key, value }));
const collection = (item, rest) => ({ info: { name: 'Shop' }, item, ...rest });
const script = (listen, ...exec) => [{ listen, script: { exec } }];
const raw = (text) => ({ mode: 'raw', raw: text, options: { raw: { language: 'json' } } });

test("variables, a folder's auth, and the token that a script keeps", async (t) => {
  const login = {
    name: 'Log in',
    request: {
      method: 'POST',
      url: '{{api}}/login',
      body: raw('{"user":"{{user}}","secret":"{{password}}"// Mine\n}'),
    },
    event: script(
      'test',
      'const { a } = {}, b = 1;',
      'const reply = pm.response.json();',
      'pm.environment.set("jwt", reply.data.token);',
    ),
  };
  const order = {
    name: 'Order',
    event: script('prerequest', 'sign();'),
    request: {
      header: [...pairs({ 'X-At': '{{$timestamp}} {{$guid}}' }), { key: 'X-Off', value: '1', disabled: true }],
      url: {
        host: ['{{api}}'],
        path: ['orders', ':id'],
        variable: pairs({ id: '7' }),
        query: [...pairs({ q: 'a b' }), { key: 'off', disabled: true }],
      },
    },
  };
  const { url, text, comments, ...made } = await imported(
    t,
    collection(
      [login, { name: 'Mine', auth: { type: 'bearer', bearer: pairs({ token: '{{jwt}}' }) }, item: [order] }],
      {
        variable: pairs({ host: 'shop.example.com', api: 'https://{{host}}/v1', password: 'hidden' }),
        protocolProfileBehavior: { followRedirects: false },
      },
    ),
  );
  assert.equal(url, 'https://shop.example.com');
  assert.deepEqual(made.login, [
    {
      name: 'Log in',
      method: 'POST',
      route: '/v1/login',
      body: '{"user":"${API_USER}","secret":"${PASSWORD}"\n}',
      capture: { jwt: '$.data.token' },
    },
  ]);
  assert.deepEqual(made.steps, [
    {
      name: 'Order',
      route: '/v1/orders/7?q=a%20b',
      headers: { 'X-At': '{{timestamp(s)}} {{uuid}}', Authorization: 'Bearer {{jwt}}' },
    },
  ]);
  assert.doesNotMatch(text, /hidden/);
  assert.match(comments, /GET \/v1\/orders\/7: Its pre-request script is not run/);
});

test('each kind of body; what changes data, or needs what does, is switched off', async (t) => {
  const post = (body, event) => ({ request: { method: 'POST', url: '{{baseUrl}}/a', body }, event });
  const { url, steps, comments } = await imported(t, {
    collection: collection([
      post(
        { mode: 'urlencoded', urlencoded: pairs({ a: 'b&c' }) },
        script('test', 'pm.globals.set("id", pm.response.json().id)'),
      ),
      post({
        mode: 'formdata',
        formdata: [...pairs({ a: 'b' }), { key: 'f', type: 'file', src: '/home/ada/cat.png' }],
      }),
      post({ mode: 'graphql', graphql: { query: '{ a }', variables: '{"n": 1}' } }),
      { request: '{{baseUrl}}/a/{{id}}' },
      { request: { url: '{{baseUrl}}/b', auth: { type: 'digest' } } },
      {
        request: {
          url: '{{baseUrl}}/c',
          body: raw('{}'),
          auth: { type: 'apikey', apikey: pairs({ key: 'client', value: 'hidden', in: 'query' }) },
        },
      },
      { request: 'https://other.example.com/' },
    ]),
  });
  assert.equal(url, '${BASE_URL}');
  assert.deepEqual(
    steps.map(({ enabled = true, form, body, route }) => [enabled, form ?? body ?? route]),
    [
      [false, { a: 'b&c' }],
      [false, { a: 'b', f: { file: 'cat.png' } }],
      [false, '{"query":"{ a }","variables":{"n": 1}}'],
      [false, '/a/{{id}}'],
      [false, '/'],
      [true, '/c?client=${CLIENT}'],
    ],
  );
  assert.match(comments, /1 request to other servers.*It needs \{\{id\}\}.*cannot log in by digest/);
});

test('a variable may be the scheme alone', async (t) => {
  const { url, steps } = await imported(t, collection([{ request: '{{protocol}}://example.com/a' }]));
  assert.deepEqual([url, steps[0].route], ['${PROTOCOL}://example.com', '/a']);
});

test('a variable that holds itself, an environment and an empty collection are refused', async (t) => {
  const looping = collection([{ request: 'example.com/{{a}}' }], { variable: pairs({ a: '{{a}}' }) });
  await assert.rejects(imported(t, looping), /holds itself/);
  await assert.rejects(imported(t, { values: [], _postman_variable_scope: 'environment' }), /Postman environment/);
  await assert.rejects(imported(t, collection([])), /no request to send/);
});

test("inherited auth, OAuth 2's places for a token, and a password in the URL", async (t) => {
  const oauth = (settings) => ({ type: 'oauth2', oauth2: pairs(settings) });
  const { steps, text } = await imported(
    t,
    collection(
      [
        { request: { url: 'example.com/a', auth: { type: 'inherit' } } },
        { request: { url: 'example.com/b', auth: oauth({ addTokenTo: 'queryParams', accessToken: 'hidden1' }) } },
        { request: { url: 'http://ada:hidden2@example.com/c', auth: { type: 'noauth' } } },
      ],
      { auth: oauth({ headerPrefix: 'Token ' }) },
    ),
  );
  assert.deepEqual(
    steps.map(({ route, headers }) => [route, headers?.Authorization]),
    [
      ['/a', 'Token ${TOKEN}'],
      ['/b?access_token=${ACCESS_TOKEN}', undefined],
      ['/c', 'Basic ${BASIC_AUTH}'],
    ],
  );
  assert.doesNotMatch(text, /hidden/);
});

test('what a script does beyond a capture is told', async (t) => {
  const event = script(
    'test',
    '/* pm.environment.set("old", pm.response.json().old) */',
    'pm.environment.set("page", pm.response.json().items.length);',
    'pm.environment.set("id", pm.response.json().id);',
    'pm.execution.setNextRequest("Other");',
  );
  const items = [{ request: 'example.com/a/{{page}}', event }, { request: 'example.com/b/{{id}}?page={{page}}' }];
  const { steps, comments } = await imported(t, collection(items, { variable: pairs({ page: '1' }) }));
  assert.deepEqual([steps[0].capture, steps[1].route], [{ id: '$.id' }, '/b/{{id}}?page=1']);
  assert.match(comments, /GET \/a\/1: Its script sends or chooses .* GET \/b\/\{\{id\}\}: \{\{page\}\} is not what/);
  assert.doesNotMatch(comments, /\{\{id\}\} is not/);
});
