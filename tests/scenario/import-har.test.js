import assert from 'node:assert/strict';
import { test } from 'node:test';
import { fixture, importText, imported } from './import-support.js';

const listed = (headers) => Object.entries(headers).map(([name, value]) => ({ name, value }));
const typeOf = (body) =>
  typeof body !== 'string' || body.startsWith('{')
    ? 'application/json'
    : body.startsWith('<')
      ? 'text/html'
      : 'application/x-www-form-urlencoded';
const contentOf = (body) => ({ mimeType: typeOf(body), text: typeof body === 'string' ? body : JSON.stringify(body) });

/** Each request is "METHOD URL", and what else matters of it. */
function har(...requests) {
  const entries = requests.map(
    ([line, { sent, headers = {}, status = 200, reply = {}, set = {}, atMs } = {}], index) => {
      const [method, path] = line.split(' ');
      const url = new URL(path, 'https://shop.example.com').href;
      return {
        startedDateTime: new Date(atMs ?? index).toISOString(),
        time: 1,
        request: { method, url, headers: listed(headers), ...(sent && { postData: contentOf(sent) }) },
        response: { status, headers: listed(set), content: contentOf(reply) },
      };
    },
  );
  return { log: { entries } };
}

test('one server is kept, without its static files, and what is left out is said', async (t) => {
  const recording = har(
    ['GET https://www.example.com/', { reply: '<html>' }],
    ['GET /app.js?v=2', { reply: 'x' }],
    ['GET /avatar', { set: { 'Content-Type': 'image/png' } }],
    ['OPTIONS /orders', { headers: { 'Access-Control-Request-Method': 'GET' } }],
    ['GET /orders', { status: 304, headers: { ':path': '/orders', 'If-None-Match': 'a', 'User-Agent': 'b' } }],
    ['GET /blocked', { status: 0 }],
    ['GET data:text/plain,a'],
    ...Array(5).fill(['POST https://tracker.example.net/hit', { status: 204, reply: '' }]),
    ['GET /packages/chart.js', { atMs: 2000 }],
    ['GET /missing', { status: 404, atMs: 90_000 }],
    ['POST /logout', { atMs: 90_001 }],
  );
  const { url, steps, headers, comments } = await imported(t, recording);
  assert.deepEqual([url, headers], ['https://shop.example.com', undefined]);
  assert.deepEqual(steps, [
    { route: '/orders', think: '2s' },
    { route: '/packages/chart.js', think: '5s' },
    { route: '/missing', enabled: false },
    { method: 'POST', route: '/logout', enabled: false },
  ]);
  assert.match(comments, /2 static files, 1 CORS preflight and 1 unanswered request.* 6 requests to https:..www/);
  assert.equal((await imported(t, recording, { origin: 'www.example.com' })).url, 'https://www.example.com');
  await assert.rejects(imported(t, recording, { origin: 'example.org' }), /It has https:..www.example.com, /);
});

test('a small number is traced only where the names agree', async (t) => {
  const { steps } = await imported(
    t,
    har(
      ['GET /categories', { reply: { page: 1, data: [{ id: 1 }, { id: 2 }] } }],
      ['POST /carts', { sent: { categoryId: '2', count: 1 }, reply: { id: 1 } }],
      ['GET /carts/1?page=1'],
      ['GET /help/1'],
      ['POST /orders', { sent: { cart: { id: 1 } }, status: 201, set: { Location: '/orders/7' } }],
      ['GET /orders/7'],
    ),
  );
  assert.deepEqual(
    steps.map(({ route, body, capture }) => [route, body, capture]),
    [
      ['/categories', undefined, { categoryId: '$.data[1].id' }],
      ['/carts', '{"categoryId":"{{categoryId}}","count":1}', { cartId: '$.id' }],
      ['/carts/{{cartId}}?page=1', undefined, undefined],
      ['/help/1', undefined, undefined],
      [
        '/orders',
        '{"cart":{"id":{{cartId}}}}',
        { orderId: { header: 'Location', pattern: 'orders/([^\\s"\'<>&/?#;]+)' } },
      ],
      ['/orders/{{orderId}}', undefined, undefined],
    ],
  );
});

test('one endpoint has one label, and a pattern holds no value of the recording', async (t) => {
  const { steps, journeys, text } = await imported(
    t,
    har(
      ['GET /', { reply: '<a data-id="hidden-12" href="/files/ab12cd34">', set: { Location: '/items/5' } }],
      ['GET /items/5', { reply: { id: 6 } }],
      ['GET /items/6?id=ab12cd34'],
    ),
  );
  const names = journeys.flows[0].steps.map(({ name }) => name);
  assert.deepEqual(names, ['GET /', 'GET /items/{{itemId}}', 'GET /items/{{itemId}}']);
  assert.match(steps[2].route, /^\/items\/\{\{itemId2\}\}\?id=\{\{/);
  assert.doesNotMatch(text, /hidden/);
});

test('a long id keeps its digits, and a value that the reply only repeats is not captured', async (t) => {
  const { steps } = await imported(
    t,
    har(
      ['POST /posts', { sent: { day: '2030-01-02' }, reply: '{"day":"2030-01-02","a b":{"n":12345678901234567891}}' }],
      ['GET /x/12345678901234567891/12345678901234567892?day=2030-01-02'],
    ),
  );
  assert.deepEqual(steps[0].capture, { n: "$['a b'].n" });
  assert.equal(steps[1].route, '/x/{{n}}/12345678901234567892?day=2030-01-02');
});

test("a form's login: the hidden field, the redirect, the cookie's echo and the password", async (t) => {
  const page =
    '<input name="q" value="x"><input name="__RequestVerificationToken" type="hidden" value="CfD+hidden/1=">';
  const { login, steps, text } = await imported(
    t,
    har(
      ['GET /account/login', { reply: page, headers: { Cookie: 'old=hidden0' } }],
      [
        'POST /account/login',
        {
          sent: 'user=ada+l&Password=hidden2&__RequestVerificationToken=CfD%2Bhidden%2F1%3D',
          status: 302,
          set: { 'Set-Cookie': 'id=hidden3; Path=/\nXSRF-TOKEN=hidden-four; Path=/' },
        },
      ],
      ['DELETE /basket', { headers: { Cookie: 'id=hidden3', 'X-XSRF-TOKEN': 'hidden-four' } }],
    ),
  );
  assert.doesNotMatch(text, /hidden[\d/%-]/);
  assert.equal(
    new RegExp(login[0].capture.requestVerificationToken.pattern).exec(page.replace('CfD', 'new'))[1],
    'new+hidden/1=',
  );
  assert.deepEqual(login[1], {
    method: 'POST',
    route: '/account/login',
    form: { user: 'ada l', Password: '${PASSWORD}', __RequestVerificationToken: '{{requestVerificationToken}}' },
    expect: { status: 302 },
    capture: { xsrfToken: { cookie: 'XSRF-TOKEN' } },
  });
  assert.deepEqual(steps, [{ method: 'DELETE', route: '/basket', headers: { 'X-XSRF-TOKEN': '{{xsrfToken}}' } }]);
});

test('a session from before the recording comes from the environment', async (t) => {
  const request = ['GET /me', { headers: { cookie: '_ga=1; visit=hidden1', authorization: 'Bearer hidden2' } }];
  const { headers } = await imported(t, har(request, request));
  assert.deepEqual(headers, { authorization: 'Bearer ${TOKEN}', Cookie: '${COOKIE}' });
});

test("Chrome's export without sensitive data is recognised", async (t) => {
  const login = ['POST /login', { sent: { password: 'a' }, reply: { access_token: 'abcdef123456' } }];
  assert.match((await imported(t, har(login, ['GET /me']))).comments, /with sensitive data/);
});

test('an upload is switched off, and names no path of this machine', async (t) => {
  const recording = har(['GET /'], ['POST /photos']);
  recording.log.entries[1].request.postData = {
    mimeType: 'multipart/form-data; boundary=b',
    text: '--b\r\nContent-Disposition: form-data; name="f"; filename="../../cat.png"\r\nContent-Type: image/png\r\n\r\n\r\n--b--\r\n',
  };
  const { form, enabled } = (await imported(t, recording)).steps[1];
  assert.deepEqual([form, enabled], [{ f: { file: 'cat.png', type: 'image/png' } }, false]);
});

test('a broken or empty recording is refused, and is not quoted', async (t) => {
  await assert.rejects(
    imported(t, '{"log":\n{"token": hidden'),
    ({ message }) => /not valid JSON/.test(message) && !/hidden/.test(message),
  );
  await assert.rejects(
    imported(t, { log: { entries: [{ request: {} }] } }),
    /log.entries\[0\].request.method is missing/,
  );
  await assert.rejects(
    imported(t, har(['GET /a.css', { reply: 'x' }])),
    /no request to replay. Left out: 1 static file/,
  );
});

const CASES = {
  'har-base64-body.har': [{ method: 'POST', route: '/orders', body: '{"item":"hat","count":2}' }],
  'har-encoded-params.har': [
    { method: 'POST', route: '/profile', form: { 'user[mail]': 'ann@shop.example', city: 'New York' } },
  ],
  'har-from-cache.har': [{ route: '/catalog' }, { route: '/cart' }],
  'har-lost-body.har': [
    {
      method: 'POST',
      route: '/orders',
      headers: { 'Content-Type': 'application/x-www-form-urlencoded' },
      expect: { status: 303 },
      enabled: false,
    },
    { route: '/orders' },
  ],
  'har-xsrf-cookie.har': [
    { route: '/csrf-cookie', capture: { xsrfToken: { cookie: 'XSRF-TOKEN', decode: 'url' } } },
    { method: 'POST', route: '/notes', headers: { 'X-XSRF-TOKEN': '{{xsrfToken}}' }, body: '{"text":"hi"}' },
  ],
  'har-html-escaped.har': [
    { route: '/form', capture: { state: { pattern: 'state"\\s+value="([^"]+)', decode: 'html' } } },
    { method: 'POST', route: '/form', form: { state: '{{state}}' } },
  ],
};

for (const [name, expected] of Object.entries(CASES)) {
  test(name, async (t) => assert.deepEqual((await imported(t, fixture(name))).steps, expected));
}

test('har-header-braces.har', async (t) => {
  const { journeys } = await imported(t, fixture('har-header-braces.har'));
  assert.deepEqual(journeys.flows[0].steps[0].headers, [['X-Template', ['Hi {{first}}']]]);
});

test("a page's value is decoded for its place, also where this one had no escape", async (t) => {
  const { steps } = await imported(
    t,
    har(
      ['GET /', { reply: `<meta content='abcd1234efgh'><a href="/next?page=2&amp;after=ab%2B12cd34">` }],
      ['GET /next?after=ab%2B12cd34', { headers: { 'X-Proof': 'abcd1234efgh' } }],
    ),
  );
  assert.deepEqual(
    Object.entries(steps[0].capture).map(([name, { decode }]) => [name, decode]),
    [
      ['after', 'url'],
      ['proof', 'html'],
    ],
  );
});

test('a body that was cut short is switched off', async (t) => {
  const recording = har(['GET /'], ['POST /a', { sent: '{"a":', headers: { 'Content-Length': '900' } }]);
  assert.match((await imported(t, recording)).comments, /does not hold its body whole/);
});

test('each of 6,000 requests takes its id from the reply before it', async (t) => {
  const requests = Array.from({ length: 6000 }, (_, index) => [
    `GET /pages/page${index}x${index}end`,
    {
      headers: { 'X-Api-Key': `key-of-request-${index}` },
      reply: `<a href="/pages/page${index + 1}x${index + 1}end">`,
    },
  ]);
  const { text } = await importText(t, har(...requests));
  assert.match(text, /route: .?\/pages\/\{\{pageId5999\}\}[^]*\$\{API_KEY_6000\}/);
});
