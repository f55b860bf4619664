import assert from 'node:assert/strict';
import { createPrivateKey } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { readTable } from '../../dist/scenario/flows/data.js';
import { workFolder } from '../run/support.js';
import { certificatesIn } from '../run/trouble-server.js';
import { planOf, testRefusals } from './support.js';

/** The first step is on line 6. */
const flow = (...steps) =>
  `url: http://127.0.0.1:9\nstages: 1s:5\nflows:\n  - name: A\n    steps:\n${steps.map((step) => `      - ${step}\n`).join('')}`;
const cart = '{ route: /cart, capture: { cart: $.id } }';

testRefusals({
  'a misspelt key of a step': [
    flow(cart, '{ route: /, captur: {} }'),
    /:7: Unknown key "captur"\. Did you mean "capture"\?/,
  ],
  'a budget on a misspelt step': [
    `${flow('{ name: Checkout, route: / }')}budget:\n  - '*:p95<1s'\n  - Checkout:p95<1s\n  - Chekout:p95<1s`,
    /:10: `budget` limits "Chekout", but no step has that name\. Did you mean "Checkout"\?/,
  ],
  'a stop limit on a flow': [`${flow(cart)}stopUnless: ['A:p95<1s']`, /:7: `stopUnless` limits "A".* "GET \/cart"/],
  'a name that nothing gives': [
    flow(cart, "{ route: '/{{crat}}' }"),
    /:7: Nothing gives \{\{crat\}\} a value\. Did you mean \{\{cart\}\}\?/,
  ],
  'a name that is captured too late': [flow("{ route: '/{{cart}}' }", cart), /:6: Nothing gives \{\{cart\}\}/],
  'a name of another flow': [
    `${flow(cart)}  - { name: B, steps: [{ route: '/{{cart}}' }] }`,
    /:7: Nothing gives \{\{cart\}\}/,
  ],
  'a name whose step is off': [
    flow('{ route: /, capture: { a: $.a }, enabled: false }', "{ route: '/{{a}}' }"),
    /:7: .* is switched off/,
  ],
  'braces without quotes': [flow('{ route: /, body: { a: {{uuid}} } }'), /:6: Put quotes around/],
  'a step without a route': [flow('{ name: Home }'), /:6: route: Give each step a route/],
  'a path to many values': [flow("{ route: /, capture: { a: '$..a' } }"), /:6: .* is not a path to one JSON value/],
  'an expectation of a random item': [flow("{ route: /, until: { '$.a[*]': 1 } }"), /:6: .*only `capture` takes it/],
  'nothing to wait for': [flow('{ route: /, until: {} }'), /:6: Give what to wait for/],
  'no time for a second try': [
    flow('{ route: /, until: { status: 200 }, timeout: 1s }'),
    /:6: The pause between tries/,
  ],
  'an unknown decoding': [flow('{ route: /, capture: { a: { header: A, decode: xml } } }'), /:6: .*html/],
  'an unknown unit of time': [flow("{ route: '/{{timestamp(h)}}' }"), /:6: Write \{\{timestamp\}\} for/],
  'a step at another server': [flow("{ route: 'https://example.com/a' }"), /:6: .*Only a step of `login`/],
  'a login at a server that a reply names': [
    `${flow(cart)}login: [${cart}, { route: 'https://{{cart}}/a' }]`,
    /:7: A server cannot come from/,
  ],
  'a password in the URL of a login': [`${flow(cart)}login: [{ route: 'https://a:b@example.com' }]`, /:7: Send cred/],
  'loginEvery without a login': [`${flow(cart)}loginEvery: 1m`, /:7: `loginEvery` needs a `login`/],
  'redirects of a script': ['k6: own.js', /A script or plan decides that itself/, { followRedirects: true }],
  'a key without a certificate': [`${flow(cart)}key: own.js`, /:7: `key` needs the certificate/],
  'a certificate that is none': [`${flow(cart)}cert: own.js`, /:7: .*own\.js holds no PEM certificate/],
  'a bad pattern': [flow("{ route: /, capture: { a: { pattern: '(' } } }"), /:6: Invalid regular expression/],
  'a misspelt source': [flow('{ route: /, capture: { a: { haeder: X } } }'), /:6: .*header/],
  'a misspelt expectation': [
    flow('{ route: /, expect: { staus: 200 } }'),
    /:6: Unknown key "staus"\. Did you mean "status"\?/,
  ],
  'two bodies': [flow('{ route: /, body: a, form: { a: b } }'), /:6: Give `body` or `form`, not both/],
  'a missing file': [flow('{ route: /, bodyFile: none.bin }'), /:6: There is no file .*none\.bin/],
  'an unset variable': [flow("{ route: '/${LOADLAB_UNSET}' }"), /:6: .*LOADLAB_UNSET/],
  'a pause without a unit': [flow('{ route: /, think: 1 }'), /:6: think: Write a duration/],
  'a route beside flows': [`${flow(cart)}route: /`, /:7: With `flows`, `route` belongs in a step/],
  'a name outside flows': [`${flow(cart)}headers: { A: '{{cart}}' }`, /:7: \{\{name\}\} is filled in only inside/],
  'a login without flows': ['route: /\nstages: 1s:5\nlogin: [{ route: / }]', /:3: `login` needs `flows`/],
});

test('a rate counts journeys, and a step that is off needs nothing', async (t) => {
  const { variants } = await planOf(t, flow(cart, "{ route: '/{{none}}/${LOADLAB_UNSET}', enabled: false }"));
  assert.match(variants[0].load.facts.description, /counting journeys/);
  assert.deepEqual(
    variants[0].flows.journeys.flows[0].steps.map(({ name }) => name),
    ['GET /cart'],
  );
});

test('a client certificate needs its own key, without a passphrase, and HTTPS', async (t) => {
  const folder = workFolder(t);
  const { trusted } = await certificatesIn(folder);
  const locked = { type: 'pkcs8', format: 'pem', cipher: 'aes-128-cbc', passphrase: 'open sesame' };
  writeFileSync(join(folder, 'locked.key'), createPrivateKey(trusted.key).export(locked));
  writeFileSync(join(folder, 'both.pem'), trusted.key + trusted.cert);
  const plan = (cert, key, scheme = 'https') =>
    planOf(t, flow(cart).replace('http', scheme), { cert: join(folder, cert), key: key && join(folder, key) });
  await plan('both.pem');
  await assert.rejects(plan('trusted.pem'), /holds no PEM private key/);
  await assert.rejects(plan('trusted.pem', 'own.key'), /does not belong/);
  await assert.rejects(plan('trusted.pem', 'locked.key'), /has a passphrase/);
  await assert.rejects(plan('trusted.pem', 'trusted.key', 'http'), /--cert cannot take effect without HTTPS/);
});

test('data is read alike however a spreadsheet saved it', (t) => {
  const folder = workFolder(t);
  const read = (bytes) => (writeFileSync(join(folder, 'u.csv'), bytes), readTable('u.csv', folder).rows);
  for (const bytes of [
    'name,password\nzoë,"007,€"',
    'name, password\nzoë, "007,€"',
    '\uFEFFname;password\r\nzoë;007,€\r\n;\r\n',
    'sep=;\r\n name ; password;\rzoë;007,€;\r',
    Buffer.from('\uFEFFname\tpassword\r\nzoë\t007,€\r\n', 'utf16le'),
    Buffer.from('name;password\r\nzo\xeb;007,\x80\r\n', 'latin1'),
  ]) {
    assert.deepEqual(read(bytes), [{ name: 'zoë', password: '007,€' }]);
  }
  assert.throws(() => read('name,password\na,b\nc,d,e\n'), /u\.csv:3: This row has 3 values, and the header 2/);
  assert.throws(() => read('name,password\n'), /has no rows/);
});
