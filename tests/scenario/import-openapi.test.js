import assert from 'node:assert/strict';
import { test } from 'node:test';
import { parse } from 'yaml';
import { recordingServer } from '../run/support.js';
import { fixture, imported } from './import-support.js';

const SHOP = `
openapi: 3.1.0
info:
  title: "Shop\\ncommand: echo"
  description: |
    curl https://example.com
servers:
  - url: https://api.example.com/v1
  - { url: 'http://localhost:{port}/v1/', variables: { port: { default: 8080 } } }
security: [{ bearer: [] }]
paths:
  /products:
    get:
      operationId: listProducts
      security: []
      parameters:
        - { name: tag, in: query, example: [a b, '{{c}}'] }
        - { name: size, in: query, required: true, schema: { type: integer, minimum: 5 } }
        - { name: sort, in: query, schema: { type: string } }
    post:
      requestBody:
        content:
          application/json: { schema: { $ref: '#/components/schemas/Product' } }
  /products/{id}:
    parameters: [{ $ref: '#/components/parameters/id' }]
    get: { security: [{ key: [] }] }
    delete: {}
  /orders/{id}:
    get:
      parameters: [{ name: id, in: path, required: true, schema: { type: string } }]
components:
  securitySchemes:
    bearer: { type: http, scheme: bearer }
    key: { type: apiKey, in: query, name: client }
  parameters:
    id: { name: id, in: path, required: true, examples: { tea: { value: 12345678901234567891 } } }
  schemas:
    Product:
      properties:
        id: { type: integer, readOnly: true }
        name: { type: string, example: Tea }
        parent: { $ref: '#/components/schemas/Product' }
`;

test('examples are used, and what changes data or has no example is switched off', async (t) => {
  const { url, flows, steps, comments, command } = await imported(t, SHOP);
  const headers = { Authorization: 'Bearer ${TOKEN}' };
  assert.deepEqual([url, flows[0].name, command], ['http://localhost:8080', 'listProducts', undefined]);
  assert.deepEqual(steps, [
    { route: '/v1/products?tag=a%20b&tag=%7B%7Bc%7D%7D&size=5' },
    { method: 'POST', route: '/v1/products', headers, body: '{"name":"Tea","parent":{}}', enabled: false },
    { name: 'GET /v1/products/{id}', route: '/v1/products/12345678901234567891?client=${CLIENT}' },
    {
      name: 'DELETE /v1/products/{id}',
      method: 'DELETE',
      route: '/v1/products/12345678901234567891',
      headers,
      enabled: false,
    },
    { name: 'GET /v1/orders/{id}', route: '/v1/orders/string', headers, enabled: false },
  ]);
  assert.match(
    comments,
    /Switched off: 3 of 5.* Set CLIENT in the environment.*It changes data.*no example for \{id\}/,
  );
});

test('JSON gives the same as YAML', async (t) => {
  const json = JSON.stringify(parse(SHOP)).replace(/1234567890\d+/, '12345678901234567891');
  assert.equal((await imported(t, json)).text, (await imported(t, SHOP)).text);
});

test('without a whole address, the server is a variable and never the bundled API', async (t) => {
  const paths = { '/': { get: {} } };
  assert.equal((await imported(t, { openapi: '3.0.0', paths })).url, '${BASE_URL}');
  const { url, steps } = await imported(t, { openapi: '3.0.0', paths, servers: [{ url: '/api' }] });
  assert.deepEqual([url, steps], ['${BASE_URL}', [{ route: '/api/' }]]);
});

test('an operation has its own base path, but no other server', async (t) => {
  const at = (url) => ({ get: { servers: [{ url }] } });
  const paths = { '/a': at('https://api.example.com/v2'), '/b': at('/'), '/c': at('https://example.org/v1') };
  assert.deepEqual((await imported(t, api(paths, V1))).steps, [
    { route: '/v2/a' },
    { route: '/b' },
    { route: '/v1/c', enabled: false },
  ]);
});

test('nothing that the document refers to is fetched', async (t) => {
  const server = await recordingServer(t);
  const $ref = `${server.url}/other.json#/components/schemas/A`;
  const query = (schema) => ({ get: { parameters: [{ name: 'q', in: 'query', required: true, schema }] } });
  const { steps, comments } = await imported(t, {
    openapi: '3.0.3',
    paths: { '/': { get: {} }, '/a': { $ref }, '/b': query({ $ref }), '/c': query({ type: 'array', items: { $ref } }) },
    components: { schemas: { A: { example: 'of another file' } } },
  });
  assert.deepEqual(steps, [{ route: '/' }, { route: '/b', enabled: false }, { route: '/c', enabled: false }]);
  assert.match(comments, /Left out, .*: \/a\..*refers to another file/);
  assert.deepEqual(server.received, []);
});

test('other documents are refused by name', async (t) => {
  await assert.rejects(imported(t, 'swagger: "1.2"'), /only Swagger 2/);
  await assert.rejects(imported(t, 'openapi: 3.1.0\nwebhooks: {}'), /no operation/);
  await assert.rejects(imported(t, 'openapi: 3.1.0\npaths:\n\t/a: 1'), /not valid YAML at line 3/);
});

const api = (paths, rest) => ({ openapi: '3.0.3', servers: [{ url: 'https://api.example.com' }], paths, ...rest });
const V1 = { servers: [{ url: 'https://api.example.com/v1' }] };

test('a list and an object in each style', async (t) => {
  const STYLES = [
    ['path', 'simple', false, '/a,b', '/r,1,g,2'],
    ['path', 'simple', true, '/a,b', '/r=1,g=2'],
    ['path', 'label', false, '/.a,b', '/.r,1,g,2'],
    ['path', 'label', true, '/.a.b', '/.r=1.g=2'],
    ['path', 'matrix', false, '/;c=a,b', '/;c=r,1,g,2'],
    ['path', 'matrix', true, '/;c=a;c=b', '/;r=1;g=2'],
    ['query', 'form', false, '/?c=a,b', '/?c=r,1,g,2'],
    ['query', 'form', true, '/?c=a&c=b', '/?r=1&g=2'],
    ['query', 'spaceDelimited', false, '/?c=a%20b', '/?c=r%201%20g%202'],
    ['query', 'pipeDelimited', false, '/?c=a%7Cb', '/?c=r%7C1%7Cg%7C2'],
    ['query', 'deepObject', true, '/?c%5B0%5D=a&c%5B1%5D=b', '/?c%5Br%5D=1&c%5Bg%5D=2'],
  ];
  for (const [place, style, explode, ...expected] of STYLES) {
    const [get, head] = [['a', 'b'], { r: 1, g: 2 }].map((example) => ({
      parameters: [{ name: 'c', in: place, style, explode, example }],
    }));
    const { steps } = await imported(t, api({ [place === 'path' ? '/{c}' : '/']: { get, head } }));
    assert.deepEqual(
      steps.map(({ route }) => route),
      expected,
    );
  }
});

test('reserved signs, a parameter in JSON, and the parts of a form', async (t) => {
  const example = { tags: ['a', 'b'], meta: { n: 1 }, note: 'hi' };
  const post = (type) => ({
    requestBody: { content: { [type]: { example, encoding: { note: { contentType: 'text/markdown' } } } } },
  });
  const parameters = [
    { name: 'a', in: 'query', example: 'x/y,z' },
    { name: 'b', in: 'query', example: 'x/y,z&', allowReserved: true },
    { name: 'c', in: 'query', content: { 'application/json': { example: { n: 1 } } } },
  ];
  const { steps } = await imported(
    t,
    api({
      '/': { get: { parameters }, post: post('multipart/form-data'), put: post('application/x-www-form-urlencoded') },
    }),
  );
  assert.equal(steps[0].route, '/?a=x%2Fy%2Cz&b=x/y,z%26&c=%7B%22n%22%3A1%7D');
  assert.deepEqual(steps[1].form, {
    tags: ['a', 'b'],
    meta: { text: '{"n":1}', type: 'application/json' },
    note: { text: 'hi', type: 'text/markdown' },
  });
  assert.equal(steps[2].body, 'tags=a&tags=b&meta=%7B%22n%22%3A1%7D&note=hi');
});

const withFlow = (flows) =>
  api(
    { '/orders': { get: { security: [{ oauth: ['read'] }] }, delete: { security: [{ oauth: ['admin'] }] } } },
    { ...V1, components: { securitySchemes: { oauth: { type: 'oauth2', flows } } } },
  );

test('a password flow becomes a login, with the scopes of the steps that are on', async (t) => {
  const { url, login, steps } = await imported(t, withFlow({ password: { tokenUrl: 'token' } }));
  const form = { grant_type: 'password', username: '${API_USERNAME}', password: '${PASSWORD}', scope: 'read' };
  assert.equal(url, 'https://api.example.com');
  assert.deepEqual(login, [
    { name: 'Login', method: 'POST', route: '/v1/token', form, capture: { token: '$.access_token' } },
  ]);
  assert.deepEqual(steps[0], { route: '/v1/orders', headers: { Authorization: 'Bearer {{token}}' } });
});

test('a login beside the base path, or at another server', async (t) => {
  const beside = await imported(
    t,
    withFlow({ clientCredentials: { tokenUrl: 'https://api.example.com/oauth/token' } }),
  );
  assert.deepEqual(
    [beside.url, beside.login[0].route, beside.steps[0].route],
    ['https://api.example.com', '/oauth/token', '/v1/orders'],
  );
  const { login, comments } = await imported(
    t,
    withFlow({ clientCredentials: { tokenUrl: 'https://auth.example.com/token' } }),
  );
  assert.deepEqual(
    [login[0].route, login[0].form.client_secret],
    ['https://auth.example.com/token', '${CLIENT_SECRET}'],
  );
  assert.match(comments, /logs in at https:..auth.example.com/);
});

test("Swagger 2's lists, bodies, forms and logins", async (t) => {
  const list = (name, collectionFormat) => ({
    name,
    in: 'query',
    required: true,
    type: 'array',
    items: { type: 'string' },
    default: ['a', 'b'],
    collectionFormat,
  });
  const { url, login, steps } = await imported(t, {
    swagger: '2.0',
    basePath: '/api',
    securityDefinitions: { oauth: { type: 'oauth2', flow: 'application', tokenUrl: '/api/token', scopes: {} } },
    security: [{ oauth: [] }],
    parameters: { id: { name: 'id', in: 'path', required: true, type: 'integer', 'x-example': 7 } },
    definitions: { Pet: { properties: { name: { type: 'string', example: 'Rex' } } } },
    paths: {
      '/pets/{id}': {
        parameters: [{ $ref: '#/parameters/id' }],
        get: {
          parameters: [
            list('c'),
            list('m', 'multi'),
            list('p', 'pipes'),
            list('t', 'tsv'),
            { ...list('h', 'pipes'), in: 'header' },
          ],
        },
        put: { parameters: [{ name: 'pet', in: 'body', schema: { $ref: '#/definitions/Pet' } }] },
        post: { consumes: ['multipart/form-data'], parameters: [{ name: 'photo', in: 'formData', type: 'file' }] },
        patch: {
          consumes: ['application/x-www-form-urlencoded'],
          parameters: [{ name: 'age', in: 'formData', type: 'integer', default: 3 }],
        },
      },
    },
  });
  assert.deepEqual(
    [url, login[0].route, login[0].form.grant_type],
    ['${BASE_URL}', '/api/token', 'client_credentials'],
  );
  assert.deepEqual(
    steps.map(({ route, body, form }) => body ?? form ?? route),
    ['/api/pets/7?c=a,b&m=a&m=b&p=a%7Cb&t=a%09b', '{"name":"Rex"}', { photo: { file: 'upload.bin' } }, { age: '3' }],
  );
  assert.equal(steps[0].headers.h, 'a|b');
});

for (const name of ['allof.json', 'minitems6.json']) {
  test(`${name}: a schema that stands for too much costs only its own step`, async (t) => {
    const { steps, comments } = await imported(t, fixture(name));
    assert.deepEqual(steps, [{ method: 'POST', route: '/a', enabled: false }, { route: '/b' }]);
    assert.match(comments, /more than 2000 values/);
  });
}

test('a document past the limits is refused', async (t) => {
  const deep = `${'['.repeat(500_000)}${']'.repeat(500_000)}`;
  const laughs = Array.from({ length: 8 }, (_, index) => `a${index + 1}: &a${index + 1} [*a${index}, *a${index}]`);
  await assert.rejects(imported(t, `{"openapi":${deep}}`), /more than 200 levels deep/);
  await assert.rejects(imported(t, `openapi: ${deep}`), /more than 200 levels deep/);
  await assert.rejects(imported(t, 'openapi: &a [*a]'), /more than 200 levels deep/);
  await assert.rejects(
    imported(t, `openapi: &a0 ${'a'.repeat(90_000)}\n${laughs.join('\n')}`),
    /more than 20 MB of YAML/,
  );
  await assert.rejects(imported(t, `curl example.com -d ${'a'.repeat(6e6)}`), /more than 5 MB of curl commands/);
});

test('Swagger 2 without a scheme is HTTPS, except on this machine', async (t) => {
  const urlFor = async (host) => (await imported(t, { swagger: '2.0', host, paths: { '/a': { get: {} } } })).url;
  assert.deepEqual(
    [await urlFor('api.example.com'), await urlFor('localhost:8080')],
    ['https://api.example.com', 'http://localhost:8080'],
  );
});
