import assert from 'node:assert/strict';
import { test } from 'node:test';
import { redact, redactLabel } from '../../dist/text/redact.js';

const secret = 'Zq7xW2kfP9';

test('secrets are masked, and what surrounds them stays', () => {
  const templates = [
    'https://user:§@example.com/a',
    'postgres://app:§@example.com:5432/db',
    'GET /a?page=2&access_token=§&sort=name',
    '/blob?sv=1&sig=§',
    '/a?apiKey=§',
    '/a;jsessionid=§',
    '/a?user[password]=§',
    'sent Bearer § twice',
    'Basic §',
    `-H 'Authorization: §' -v`,
    'Cookie: §',
    'X-Api-Key: §',
    '{"password":"§","user":"a"}',
    'Host=example.com;Password=§;Pooling=true',
    'DB_PASSWORD=§ dotnet run',
    'AWS_SECRET_ACCESS_KEY=§',
    'run --api-token § --full',
    '<password>§</password>',
    '<wsse:Password Type="x">§</wsse:Password>',
    '&lt;apiKey&gt;§&lt;/apiKey&gt;',
    'Ocp-Apim-Subscription-Key: §',
    'PRIVATE-TOKEN: §',
    'token: §',
    'client_secret: §',
    'Password = §',
    'map[password:§ user:a]',
    '/r?next=%2Fa%3Ftoken%3D§%26page%3D2',
    '{&quot;access_token&quot;:&quot;§&quot;}',
    '<input name="__RequestVerificationToken" type="hidden" value="§">',
    '<input value="§" name="csrf_token">',
    '{"token":["§"]}',
    'curl -u admin:§ https://example.com',
  ];
  for (const template of templates) {
    const masked = template.replace('§', '***');
    assert.equal(redact(template.replace('§', secret)), masked);
    assert.equal(redact(masked), masked);
  }
  assert.equal(redact(`{password: '${secret} b'}`), '{password: ***}');
  for (const name of ['password', '  password', 'DB_PASSWORD', 'set api_key', 'clientSecret'])
    assert.equal(redact(`${name}: hunter`), `${name}: ***`);
  assert.equal(redact('https://user:p/#@ss@example.com/'), 'https://user:***@example.com/');
  assert.equal(redact(`/reset/eyJhbGciOiJub25lIn0.eyJzdWIiOiIxIn0.${secret}/done`), '/reset/***/done');
});

test('ordinary text is left alone', () => {
  const texts = [
    'Basic search',
    'Bearer token check',
    'Get token: step 2',
    'POST /oauth/token',
    'Invalid token: expired',
    'Auth: step-1',
    '/reset/<token>/done',
    'POST /oauth/token: 200',
    '<input name="city" value="Oslo">',
    'Change password:p95<500ms',
    'https://example.com:8080/users/a@example.com?author=ann&keyword=x&bypass=1&zipcode=12345',
    'Non HTTP response code: java.net.SocketTimeoutException',
    'HTTP 401 Authorization Required',
    "loadlab report sync=a.json async=results/b.jtl --budget 'p95<500ms'",
    'http://[::1]:8080/a@b',
  ];
  for (const text of texts) assert.equal(redact(text), text);
});

test('words after a colon are a label, and a credential is masked there too', () => {
  const words = 'submit|Form|ändern|step-2|e-mail|提交|OAuth2|fetch_page|POST /form|submitForm|2'.split('|');
  for (const name of ['Change password', '01_Change_Password', 'Authorization', 'Cookie', 'Refresh token', 'CSRF']) {
    for (const label of words.map((word) => `${name}: ${word}`)) assert.equal(redactLabel(label), label);
    assert.equal(redactLabel(`${name}: ${secret}`), `${name}: ***`);
  }
  assert.equal(redactLabel('/products?card=visa'), '/products?card=visa');
  assert.equal(redact('Wrong password: sunshine'), 'Wrong password: ***');
});
