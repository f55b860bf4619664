import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { imported } from './import-support.js';

const SPELLINGS = {
  'one line': `curl -sS -XPOST "https://shop.example.com/cart?a=1&b=2#top" -H 'Content-Type: application/json' -d "{\\"note\\":\\"it's 5$\\"}"`,
  "Chrome's for bash": `curl 'https://shop.example.com/cart?a=1&b=2' \\
  -H 'content-type: application/json' \\
  -H 'sec-fetch-mode: cors' \\
  -H 'if-none-match: W/"1"' \\
  --data-raw $'{"note":"it\\'s 5$"}'`,
  "Chrome's for cmd": [
    'curl ^"https://shop.example.com/cart?a=1^&b=2^" ^',
    '  -H ^"content-type: application/json^" ^',
    '  --data-raw ^"^{^\\^"note^\\^":^\\^"it\'s 5^$^\\^"^}^"',
  ].join('\r\n'),
  'a saved script': `\uFEFF#!/bin/sh\r\n# Don't forget\r\ncurl --request POST \\ \r\n --url https://shop.example.com/cart?a=1\\&b=2 \\\r\n --header Content-Type:application/json --data '{"note":"it'\\''s 5$"}' 2>/dev/null | jq .\r\n`,
  'a manual': `Try it:\n\n\`\`\`sh\n$ curl 'https://shop.example.com/cart?a=1&b=2' -H 'Content-Type: application/json' -d '{"note":"it'"'"'s 5$"}'\n\`\`\`\nThat's all.\n`,
};

for (const [name, command] of Object.entries(SPELLINGS)) {
  test(`curl, as ${name}`, async (t) => {
    const { url, headers, steps } = await imported(t, command);
    assert.deepEqual([url, headers], ['https://shop.example.com', undefined]);
    assert.deepEqual(steps, [{ method: 'POST', route: '/cart?a=1&b=2', body: `{"note":"it's 5$"}` }]);
  });
}

test('secrets become variables wherever they stand, and ordinary values stay', async (t) => {
  const { text, steps, comments } = await imported(
    t,
    `curl 'https://example.com/a?api_key=hidden1&author=ada&t=hidden2-long-enough' -H 'Authorization: Bearer hidden2-long-enough' -b 'visit=hidden3' \\
       --json '{"user":{"password":"hidden4"},"pin":9876,"max_tokens":50}' -H 'Idempotency-Key: 1'
     curl https://ada:hidden5@example.com/b -H 'Content-Type: text/xml' -d '<a><password>hidden6</password></a>'
     curl https://example.com/c -u ada:hidden7 -d user=ada -d pwd=hidden8
     curl https://other.example.com/`,
  );
  assert.doesNotMatch(text, /hidden|9876|other\./);
  assert.equal(steps[0].route, '/a?api_key=${API_KEY}&author=ada&t=${TOKEN}');
  assert.equal(steps[0].body, '{"user":{"password":"${PASSWORD}"},"pin":${PIN},"max_tokens":50}');
  assert.equal(steps[0].headers['Idempotency-Key'], '{{uuid}}');
  assert.equal(steps[1].body, '<a><password>${SECRET}</password></a>');
  assert.deepEqual(steps[2].form, { user: 'ada', pwd: '${PASSWORD_2}' });
  assert.match(comments, /1 command to other servers.*Set API_KEY, TOKEN, COOKIE, .*BASIC_AUTH is user:password/);
});

test("the shell's variables stay variables", async (t) => {
  const { url, headers, steps } = await imported(t, 'curl "$BASE/orders/${ID}" -H "Authorization: Bearer $JWT" -m 2.5');
  assert.deepEqual([url, headers], ['${BASE}', { Authorization: 'Bearer ${JWT}' }]);
  assert.deepEqual(steps, [{ route: '/orders/${ID}', timeout: '3s' }]);
});

test('any body is planned as the text that was given, and is never a template', async (t) => {
  const piece = fc.constantFrom('{{a}}', '${A}', '$', '\\', '{', '}', ' ', '\n', "'", '"', '#', ': ', 'é', '007', '&');
  const body = fc.array(piece, { minLength: 1, maxLength: 8 }).map((pieces) => pieces.join(''));
  const property = fc.asyncProperty(body, async (text) => {
    const quoted = `'${text.replaceAll("'", "'\\''")}'`;
    const { journeys } = await imported(t, `curl example.com -H 'Content-Type: text/plain' --data-raw ${quoted}`);
    assert.deepEqual(journeys.flows[0].steps[0].body, [text]);
  });
  await fc.assert(property, { seed: 12, numRuns: 150 });
});

const MISTAKES = {
  'curl --resolve example.com:443:10.0.0.1 https://example.com': /nothing for curl's --resolve/,
  'curl https://example.com -H "Authorization: $(cat token)"': /value from another command/,
  "curl https://example.com -d '{": /never closed/,
  'curl https://example.com/?a=1&b=2': /Put the URL in quotes/,
  'curl https://example.com\n  -H "A: b"': /End the line before it with a backslash/,
  'curl https://example.com -H “A: b”': /typographic/,
  'curl https://example.com -H @headers.txt': /reads a file/,
  'curl -X PURGE https://example.com': /cannot send the method PURGE/,
  'curl ftp://example.com': /not an HTTP URL/,
  'curl -v -s': /needs one URL/,
  'Invoke-WebRequest -Uri https://example.com': /Copy as cURL/,
  '': /is not a curl command, a HAR file or an OpenAPI 3 document/,
};

for (const [command, message] of Object.entries(MISTAKES)) {
  test(`refused: ${JSON.stringify(command)}`, (t) => assert.rejects(imported(t, command), { exitCode: 2, message }));
}

test('a password in a multipart body becomes a variable, and the rest stays byte for byte', async (t) => {
  const part = (name, value) => `------B7\r\nContent-Disposition: form-data; name="${name}"\r\n\r\n${value}\r\n`;
  const bodyWith = (password, pin) =>
    `${part('user', 'ann')}${part('password', password)}${part('more', `{"pin":"${pin}"}`)}------B7--\r\n`;
  const raw = bodyWith('hidden words', '4821').replaceAll('\r\n', '\\r\\n');
  const { text, steps } = await imported(
    t,
    `curl https://example.com/session -H 'Content-Type: multipart/form-data; boundary=----B7' --data-raw $'${raw}'
     curl https://example.com/again -F user=ann -F 'pwd=hidden too'`,
  );
  assert.doesNotMatch(text, /hidden|4821/);
  assert.equal(steps[0].body, bodyWith('${PASSWORD}', '${PIN}'));
});
