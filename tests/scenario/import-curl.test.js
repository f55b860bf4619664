import assert from 'node:assert/strict';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { test } from 'node:test';
import fc from 'fast-check';
import { splitCommands } from '../../dist/scenario/import/curl/shell.js';
import { generateCommands, writeAsBrowserForCmd } from './import-commands.js';
import { fixture, fixturePath, imported } from './import-support.js';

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
  'typed for cmd':
    'curl.exe "https://shop.example.com/cart?a=1&b=2" -H Content-Type:application/json -d "{\\"note\\":\\"it\'s 5$\\"}" 2>nul',
  'typed for PowerShell': `PS C:\\shop> curl.exe 'https://shop.example.com/cart?a=1&b=2' --json '{"note":"it''s 5$"}' -H Accept: | jq`,
  'typed for PowerShell 5': `curl.exe 'https://shop.example.com/cart?a=1&b=2' \`\r\n -H "Content-Type: application/json" -d '{\\"note\\":\\"it''s 5$\\"}'`,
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
  const piece = fc.constantFrom(
    '{{a}}',
    '${A}',
    '$',
    '\\',
    '{',
    '}',
    ' ',
    '\n',
    "'",
    '"',
    '#',
    ': ',
    'é',
    '007',
    '&',
    '\uFFFD',
  );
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
  'curl https://example.com -H "A: `id`"': /value from another command/,
  'curl https://example.com -d {"a":1,"b":2}': /braces with a comma/,
  'curl https://example.com -d "${A:-b}"': /only a shell can fill in/,
  "curl https://example.com -d $'\\xff'": /not text/,
  'curl https://example.com/[1-5000]': /from 1 to 1000 requests/,
  'curl https://example.com --cert a.pem:hidden': /PEM file without a password/,
  "curl https://example.com -F 'a=1;headers=X: 1'": /nothing for -F's headers/,
  "curl https://example.com ^\n -d '{}'": /for cmd, where single quotes/,
  'curl.exe https://example.com/?a=1&b=2': /Put the URL in quotes/,
  'curl.exe --% https://example.com `\n -v': /for PowerShell, where --%/,
  'curl.exe https://example.com `\n -d (Get-Content a)': /value from another command/,
  'curl -v -s': /needs one URL/,
  'Invoke-WebRequest -Uri https://example.com': /PowerShell's own request.*Copy as cURL/,
  '': /is not a curl command, a HAR file, an OpenAPI/,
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

const CASES = {
  'curl-chrome-brackets.txt': [{ route: '/orders?filter[state]=open&ids[]=7&q={a}' }],
  'curl-cmd-one-line-carets.txt': [{ method: 'POST', route: '/search?q=red%20hat&page=2', body: '{"size":3}' }],
  'curl-cmd-doubled-quotes.txt': [{ method: 'POST', route: '/orders', body: '{"item":"hat","count":2}' }],
};

for (const [name, expected] of Object.entries(CASES)) {
  test(name, async (t) => assert.deepEqual((await imported(t, fixture(name))).steps, expected));
}

test('curl-multipart-raw.txt', async (t) => {
  const { steps } = await imported(t, fixture('curl-multipart-raw.txt'));
  assert.match(steps[0].body, /name="password"\r\n\r\n\$\{PASSWORD\}\r\n/);
});

test("PowerShell's and cmd's variables stay variables", async (t) => {
  const cmd = 'curl "http://shop.example/caf%C3%A9" -H "Authorization: Bearer %API_TOKEN%"';
  for (const command of [fixture('curl-powershell-env.txt'), cmd])
    assert.deepEqual((await imported(t, command)).headers, { Authorization: 'Bearer ${API_TOKEN}' });
  assert.equal((await imported(t, cmd)).steps[0].route, '/caf%C3%A9');
});

test('curl-options.txt', async (t) => {
  const file = fixturePath('a.txt').replaceAll('\\', '/');
  const { url, steps, comments } = await imported(t, fixture('curl-options.txt').replaceAll('a.txt', file));
  assert.equal(url, 'http://127.0.0.1:${PORT}');
  assert.deepEqual(
    steps.map(({ method = 'GET', route, form, body, bodyFile }) => [`${method} ${route}`, form ?? body ?? bodyFile]),
    [
      ['POST /part', { meta: { text: '{"a":1}', type: 'application/json' } }],
      ['POST /named', { f: { file, type: 'application/pdf', filename: 'report.pdf' } }],
      ['PUT /dir/a.txt', file],
      ['GET /plus?q=a%20b', undefined],
      ['GET /items/1', undefined],
      ['GET /items/2', undefined],
      ['POST /lines', file],
      ['POST /ansi', '{"a":"it\'s!\\n"}'],
      ['POST /noct', '{"a":1}'],
      ['GET /search', '{"a":1}'],
      ['GET /up', undefined],
    ],
  );
  assert.match(
    comments,
    /PUT \/dir\/a.txt and 1 more step: The body had no Content-Type.*POST \/lines: The file's line breaks/,
  );
});

test("a browser's command for cmd gives back the words that it was made of", () => {
  const commands = generateCommands('http://example.com', 300, 22);
  const text = commands.map(writeAsBrowserForCmd).join(' &\r\n');
  assert.deepEqual(
    splitCommands(text),
    commands.map((words) => ['curl', ...words]),
  );
});

test('a step that `run` would refuse is switched off, with the reason', async (t) => {
  const { steps, comments } = await imported(
    t,
    `curl example.com/a -X OPTIONS -d a=1
     curl example.com/b --data-binary @missing.bin
     curl example.com/c -H 'Idempotency-Key: 1' -H 'If-None-Match: "1"' -L`,
  );
  assert.deepEqual(
    steps.map(({ enabled }) => enabled),
    [false, false, undefined],
  );
  assert.equal(steps[2].followRedirects, true);
  assert.match(comments, /not sent: if-none-match.*Switched off: 2 of 3.*request has no body.*There is no file/);
});

test('a file under the home folder is looked for there', async (t) => {
  const { steps } = await imported(
    t,
    'curl example.com\ncurl example.com -T ~/a.bin\ncurl example.com -T "$HOME/a.bin"',
  );
  assert.deepEqual(
    steps.slice(1).map(({ bodyFile }) => resolve(bodyFile)),
    Array(2).fill(join(homedir(), 'a.bin')),
  );
});

test("each login of -u has its own variable, and a cookie jar is the engine's", async (t) => {
  const { steps } = await imported(t, 'curl example.com/a -u ada:1 -c jar\ncurl example.com/b -u lin:2 -b jar');
  assert.deepEqual(
    steps.map(({ headers }) => headers),
    [{ Authorization: 'Basic ${BASIC_AUTH}' }, { Authorization: 'Basic ${BASIC_AUTH_2}' }],
  );
});

test('a redirect under -X and a part of a second are told', async (t) => {
  const { comments } = await imported(t, 'curl -L -X POST -m 0.5 example.com/a\ncurl -L -d a=1 -m 2 example.com/b');
  assert.match(comments, /POST \/a: A redirect is followed as by a browser.* POST \/a: Its time-out is rounded up/);
});

test("a file that PowerShell's > wrote is read", async (t) => {
  const { steps } = await imported(t, Buffer.from('\uFEFFcurl example.com/a -d b=é\r\n', 'utf16le'));
  assert.equal(steps[0].body, 'b=é');
});

test("a session id in a path's parameter becomes a variable, and the path stays", async (t) => {
  const { steps } = await imported(t, "curl 'example.com/shop/cart;jsessionid=A1B2C3D4E5F6A7B8;v=1?a=b'");
  assert.equal(steps[0].route, '/shop/cart;jsessionid=${JSESSIONID};v=1?a=b');
});

test('a secret whose name stands beside or above its value becomes a variable', async (t) => {
  const fields = (password) => [
    { name: 'password', value: password },
    { name: 'size', value: 'large' },
  ];
  const body = (password, key) => JSON.stringify({ fields: fields(password), apiKey: { value: key } });
  const { steps } = await imported(t, `curl example.com --json '${body('hidden', 'covered')}'`);
  assert.equal(steps[0].body, body('${PASSWORD}', '${API_KEY}'));
});

test('a secret that is joined to a variable leaves the file too', async (t) => {
  const { text, headers } = await imported(t, 'curl https://example.com/ -H "Authorization: Bearer k7f3hidden$REST"');
  assert.doesNotMatch(text, /hidden/);
  assert.match(headers.Authorization, /^Bearer \$\{\w+\}\$\{REST\}$/);
});
