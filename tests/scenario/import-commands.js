// Seeded curl commands, as lists of words, and the ways in which each shell writes them.
import fc from 'fast-check';

export const FILES = { 'a.txt': 'a=1', 'rows 2.csv': 'a,b\r\n1,2\r\n', 'cat.png': 'not a cat' };
export const ENVIRONMENT = { BASIC_AUTH: btoa('ada:open:sesame'), TOKEN: 'made-up-1815', COOKIE: 'visit=1; tea=2' };

const one = fc.constantFrom;
const join = (piece, most = 4) => fc.array(piece, { minLength: 1, maxLength: most }).map((pieces) => pieces.join(''));
const SIGNS = [...'ab7 "\'\\$&%+=^!`#;,|<>(){}[]*?~', '%20', '${A}', '{{b}}', '%PATH%', '\\n'];
const ascii = join(one(...SIGNS), 6).map((text) => `x${text}y`);
const text = join(fc.oneof(ascii, one('é', '茶', '\n', '\t', ' ')), 3);
const json = fc.dictionary(one('a', 'b c'), fc.oneof(text, fc.integer())).map((value) => JSON.stringify(value));
const name = one('a', 'b', 'n[]');
const option = (...words) => fc.tuple(...words.map((word) => (typeof word === 'string' ? fc.constant(word) : word)));
const field = (value) => fc.tuple(name, value).map((pair) => pair.join('='));
const several = (each, least = 0) => fc.array(each, { minLength: least, maxLength: 3 }).map((all) => all.flat());

const segment = one(
  '/a',
  '/b.c',
  '/..',
  '/.',
  '/',
  '/%2F',
  '/a;v=1',
  '/é',
  '/{x,y}',
  '/[1-2]',
  '/[08-10:2]',
  '/\\[k\\]',
);
const query = one('', '?', '?a=1&a=2&e', '?q=a+b%20c', '?ids[]=7', '?f\\[s\\]=\\{a\\}', '?u=/a/../b', '?a=1#top');
const header = fc.oneof(
  option(
    one('-H', '--header'),
    ascii.map((value) => `X-Note: ${value}`),
  ),
  option('-H', one('X-Empty;', 'X-Gone:', 'Accept: text/csv', 'X-Tight:1')),
  option(one('-A', '--user-agent'), ascii),
  option('-e', one('http://example.com/', 'http://example.com/a;auto')),
  one(['--compressed'], ['--fail'], ['--retry', '0'], ['-m', '30'], ['-b', ENVIRONMENT.COOKIE], ['-L']),
);
const credentials = one([], [], ['-u', 'ada:open:sesame'], ['--oauth2-bearer', ENVIRONMENT.TOKEN]);
const fields = several(
  fc.oneof(
    option(one('-d', '--data', '--data-raw'), one('a=1', 'b=c+d', 'e=%40', 'f=x@y', 'flag', '2=b&1=a')),
    option(
      '--data-urlencode',
      fc.oneof(
        field(text),
        text.map((value) => `=${value}`),
      ),
    ),
  ),
  1,
);
const part = fc.oneof(
  option(
    '-F',
    one('a=1', 'a=x;y', 'a= spaced ', 'a="q;\\"x"', 'a={"n":1};type=application/json', 'a=hi;filename=hi.html'),
  ),
  option(
    '-F',
    one('a=@a.txt', 'a=@rows 2.csv', 'a=@cat.png;type=text/plain; charset=utf-8', 'a=@a.txt;filename=report.pdf'),
  ),
  option(
    '--form-string',
    text.map((value) => `a=${value}`),
  ),
);
const typed = (type, ...words) => option('-H', `Content-Type: ${type}`, ...words);
const method = one([], [], ['-X', 'PUT'], ['-XPATCH'], ['--request', 'DELETE']);
const withMethod = (body) => fc.tuple(method, body).map((words) => words.flat());
const content = fc.oneof(
  one([], ['-r', '0-99'], ['-I'], ['-X', 'OPTIONS'], ['-X', 'POST'], ['-X', 'DELETE']),
  several(option('--url-query', fc.oneof(field(text), one('+q=a%20b')))),
  fields.map((words) => ['-G', ...words]),
  option('-T', one('a.txt', 'rows 2.csv')),
  ...[
    fields,
    several(part, 1),
    option('--json', json),
    option(one('-d', '--data-binary'), '@a.txt'),
    typed('text/csv', '--data-binary', '@rows 2.csv'),
    typed('application/json', '--data-raw', json),
    typed('text/plain', '--data-raw', text),
  ].map(withMethod),
);

/** Each tells its number in the header X-Case. */
export function generateCommands(url, count, seed) {
  const headers = fc.uniqueArray(header, { maxLength: 3, selector: String }).map((all) => all.flat());
  const command = fc.tuple(join(segment, 3), query, headers, credentials, content);
  return fc
    .sample(command, { seed, numRuns: count })
    .map(([path, search, ...options], index) => [
      `${url}/s${path}${search}`,
      '-sS',
      '-H',
      `X-Case: ${index}`,
      ...options.flat(),
    ]);
}

const hex = (sign) => [...Buffer.from(sign)].map((byte) => `\\x${byte.toString(16).padStart(2, '0')}`).join('');
const BASH = [
  (word) => `'${word.replaceAll("'", "'\\''")}'`,
  (word) => `"${word.replace(/["\\$`]/g, '\\$&')}"`,
  (word) => `$'${word.replace(/[\\']/g, '\\$&').replace(/[^ -~]|!/gu, hex)}'`,
  (word) => word.replace(/[^\w\n/.=:-]/gu, '\\$&').replaceAll('\n', "'\n'"),
];
const POWERSHELL = [
  (word) => `'${word.replaceAll("'", "''")}'`,
  (word) => `"${word.replace(/["$`]/g, '`$&').replaceAll('\n', '`n')}"`,
];
const mix = (quotes, separator) => (words, start) =>
  words
    .map((word, index) => (/^-[\w-]+$/.test(word) ? word : quotes[(start + index) % quotes.length](word)))
    .join(separator);

export const writeForBash = (words, index) => `curl ${mix(BASH, index % 2 ? ' ' : ' \\\n  ')(words, index)}`;
export const writeForPowerShell = (words, index) => `curl.exe ${mix(POWERSHELL, ' `\n  ')(words, index)}`;

/** As Chrome and Firefox copy it for cmd. */
export function writeAsBrowserForCmd(words) {
  const quote = (word) =>
    word
      .replace(/[\\"]/g, '\\$&')
      .replace(/[^\w\s.,:;=+~'/?()*`-]/gu, '^$&')
      .replace(/%(?=\w)/g, '%^')
      .replaceAll('\n', '^\r\n\r\n');
  return `curl ${words.map((word) => `^"${quote(word)}^"`).join(' ^\r\n  ')}`;
}
