import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { Secrets, withSecrets } from '../../dist/process/secrets.js';
import { firstReplies } from '../../dist/run/replies.js';
import { batchSecrets } from '../../dist/run/secrets.js';
import { secretsOf } from '../../dist/scenario/plan/secrets.js';
import { Masker, masker } from '../../dist/text/masks.js';
import { isSecretName } from '../../dist/text/secret-names.js';

test('no secret is left, wherever a text is cut, and all else stays', () => {
  const word = (minLength, maxLength) => fc.string({ unit: fc.constantFrom('a', 'b', '.'), minLength, maxLength });
  const check = (secrets, parts) => {
    const masks = new Masker(secrets.map((text, index) => ({ text, shown: `<${index}>` })));
    const text = parts.map((part) => (typeof part === 'number' ? secrets[part % secrets.length] : part)).join('');
    const masked = masks.mask(text);
    assert.ok(secrets.every((secret) => !masked.includes(secret)));
    const kept = masked.split(/<\d>/);
    assert.ok(text.startsWith(kept[0]) && text.endsWith(kept.at(-1)) && kept.every((piece) => text.includes(piece)));
    const [first, rest] = masks.maskBytes(text.slice(0, 150), true);
    const inPieces = first + masks.maskBytes(rest + text.slice(150))[0];
    assert.ok(secrets.every((secret) => !inPieces.includes(secret)));
  };
  const parts = fc.array(fc.oneof(word(0, 30), fc.nat(2)), { maxLength: 30, size: 'max' });
  fc.assert(fc.property(fc.uniqueArray(word(8, 10), { minLength: 1, maxLength: 3 }), parts, check), {
    seed: 1,
    numRuns: 300,
  });
});

test('a short secret is masked where it stands as a word, and an ordinary word is no secret in a label', () => {
  const settings = { headers: { 'X-Pin': '48213', 'X-Key': 'admin' }, env: { USE_TOKEN: 'false' } };
  const text = 'pin=48213, not 148213 or 482130; /admin/users; false';
  assert.equal(masker(secretsOf(settings, []))(text), 'pin=${X_Pin}, not 148213 or 482130; /admin/users; false');
  assert.equal(secretsFor(settings).mask(text), 'pin=${X_Pin}, not 148213 or 482130; /${X_Key}/users; false');
});

test('the password inside Basic, an address or a connection string, and each line of a key, are secrets too', () => {
  const env = {
    DATABASE_URL: 'postgres://app:first%2Fone@example.com/shop',
    SHOP: 'Host=example.com;Password=second-one',
    SIGNING_KEY: 'third-one\nfourth-one',
  };
  const { mask } = secretsFor({ env, headers: { Authorization: `Basic ${btoa('ann:fifth-one')}` } });
  assert.doesNotMatch(mask('first/one second-one fourth-one third-one ann:fifth-one'), /one/);
  assert.equal(mask('example.com/shop'), 'example.com/shop');
});

test('each of 200,000 users has their password masked', () => {
  const rows = Array.from({ length: 200_000 }, (_, index) => ({ word: `Wombat-${index * 7919}-pw` }));
  const flows = { journeys: { secretColumns: ['word'] }, data: { rows } };
  const { mask } = batchSecrets({ variants: [{ settings: {}, secrets: [], flows }] });
  assert.equal(mask(rows.map(({ word }) => word).join(' ')), rows.map(() => '{{word}}').join(' '));
  assert.equal(mask('Wombat-1-pw'), 'Wombat-1-pw');
});

test("one list says what a secret's name is", () => {
  const secret =
    'password PIN x-pin userPin otp_code NPM_TOKEN SECRET_KEY_BASE apiKey X-Api-Key pwd pass2 sessionId cvv XSRF card_number';
  const plain = 'author keyword shipping bypass passenger name cardinality SSH_AUTH_SOCK session_count';
  assert.deepEqual(`${secret} ${plain}`.split(' ').filter(isSecretName), secret.split(' '));
});

test('two secrets of one name get two replacements', () => {
  const mask = masker(secretsOf({ headers: { Cookie: 'shop=north-1; other=south-2' } }, []));
  assert.match(mask('/north-1 /south-2'), /^\/\$\{(Cookie\w*)\} \/\$\{(?!\1\})Cookie\w*\}$/);
});

const inJson = (text) => JSON.stringify(text).slice(1, -1);
const inAscii = (text) =>
  inJson(text).replace(/[^ -~]/g, (sign) => `\\u${sign.charCodeAt(0).toString(16).padStart(4, '0')}`);
const inForm = (text) => new URLSearchParams({ '': text }).toString().slice(1);

const secretsFor = (settings) => batchSecrets({ variants: [{ settings, secrets: secretsOf(settings, []) }] });

function replyWith(body, secrets, known = new Secrets()) {
  const failure = { label: 'Pay', cause: 'HTTP 500', reply: { status: 500, body }, secrets };
  return withSecrets(known, () => firstReplies([failure], { name: String, failure: String })[0].body);
}

test('a secret that a reply repeats is masked however it was escaped, also twice', () => {
  const inHtml = (text) => text.replace(/[&"<é]/g, (sign) => `&#${sign.charCodeAt(0)};`);
  const inPhp = (text) => inAscii(text).replaceAll('/', '\\/');
  const ways = [String, inJson, inAscii, inPhp, inForm, encodeURIComponent, inHtml].map((way) => [way]);
  ways.push([inJson, inJson], [inAscii, inJson], [encodeURIComponent, encodeURIComponent], [inForm, inJson]);
  const signs = fc.string({ unit: fc.constantFrom(...'a7"\\/ +&<é😀%'), minLength: 1, maxLength: 8 });
  const check = (middle, steps) => {
    const secret = `Sec${middle}ret`;
    const escaped = steps.reduce((text, way) => way(text), secret);
    assert.equal(replyWith(`no ${escaped} here`, [['{{word}}', secret]]), 'no {{word}} here');
  };
  fc.assert(fc.property(signs, fc.constantFrom(...ways), check), { seed: 1, numRuns: 300 });
  const long = 'ab/c'.repeat(1500);
  assert.equal(replyWith(`no ${inPhp(long)}`, [['{{key}}', long]]), 'no {{key}}');
});

test('a secret that a request spells out is masked in replies and logs', () => {
  const step = { route: '/a?api_key=first-one&city=Lisbon', form: { password: 'sé cond+one' } };
  const flows = [{ headers: { Authorization: 'Bearer third-one' }, steps: [step] }];
  const settings = { flows, login: [{ route: '/', body: '{"user":{"password":"fourth-one"}}' }] };
  const said = `first-one ${inForm('sé cond+one')} ${inAscii('sé cond+one')} third-one fourth-one Lisbon`;
  const masked = '*** *** *** *** *** Lisbon';
  assert.equal(replyWith(said, [], secretsFor(settings)), masked);
  assert.equal(secretsFor(settings).mask(said), masked);
});

test('a secret is found without its outer spaces, in colour, and beside a captured value', () => {
  const flows = [
    { steps: [{ route: '/', headers: { 'X-Api-Key': 'written-{{name}}', Authorization: 'Bearer {{token}}' } }] },
  ];
  const secrets = secretsFor({ flows, env: { PIN: '48213', DB_PASSWORD: 'password' } });
  secrets.add({ text: ' spaced-key ', shown: '{{key}}' });
  assert.equal(secrets.mask('Bearer:spaced-key,written-ann \x1b[33m48213'), 'Bearer:{{key}},***ann \x1b[33m${PIN}');
  assert.equal(masker(secretsOf({ env: { DB_PASSWORD: 'password' } }, []))('Change password'), 'Change password');
});

test("endless new cookies fill no memory, and the logins' tokens and the newest stay masked", () => {
  const secrets = new Secrets([{ text: 'cookie-500', shown: '${KNOWN}' }]);
  for (let count = 0; count < 5000; count++)
    secrets.capture({ text: `cookie-${count}.`.replace('500.', '500'), shown: '***' }, 2000);
  assert.ok(secrets.size < 250);
  assert.equal(secrets.mask('cookie-0. cookie-4999. cookie-500'), '*** *** ${KNOWN}');
});
