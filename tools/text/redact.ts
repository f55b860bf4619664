import { isSecretName, namePatterns } from './secret-names.js';

const mask = '***';

const { any: secretName, certain: plainSecretName, inUrl: secretParameter } = namePatterns;
const switchWord = String.raw`(?:on|off|true|false|yes|no|none),?(?![^\s&;"'])`;
const quoted = String.raw`\\"[^"]*\\"|"(?:[^"\\]|\\.)*"|'[^']*'`;

const escapedQuote = '(?:&quot;|&#34;|&#x22;|%22)';
const attributeValue = String.raw`(\\?["']|&quot;)(?:(?!&quot;)[^"'<>]){1,4000}?(?=\\?["']|&quot;|$)`;
const namedAsSecret = String.raw`\b(?:name|id|key)=(?:\\?["']|&quot;)[\w.:$-]{0,60}${secretName}(?:\\?["']|&quot;)`;

const rules: [RegExp, string][] = [
  [/-----BEGIN [A-Z ]*PRIVATE KEY-----[^]*?(?:-----END [A-Z ]*PRIVATE KEY-----|$)/g, mask],
  // Digits and then a path are a port. Anything else up to an @ is a password, even with signs that should be escaped.
  [/(:\/\/[^\s/:@?#[]*:)(?!\d*[/?#])[^\s@]{0,200}(?:@[^\s/@]{0,200})*@/g, `$1${mask}@`],
  [/(:\/\/)[^\s/:@?#]{16,}@/g, `$1${mask}@`],
  [/\b((?:authorization|cookie):[ \t]*)[^\s"'][^\r\n"']*/gi, `$1${mask}`],
  // "Basic search" and "Bearer token check" are labels; a credential has a digit, a sign or a capital inside it.
  [
    /\b([Bb]earer|BEARER|[Bb]asic|BASIC) +(?=[\w.~+/-]{20}|[\w.~+/-]*[\d=]|\w*[a-z][A-Z]\w*[A-Z])[\w.~+/-]{6,}=*/g,
    `$1 ${mask}`,
  ],
  [/(?<![\w-])eyJ[\w-]{4,}\.[\w-]{4,}\.[\w-]*/g, mask],
  [/\b(?:gh[pousr]_|github_pat_|glpat-|xox[abprs]-|[sr]k_(?:live|test)_|sk-|AIza)(?=[\w-]{0,40}\d)[\w-]{16,}/g, mask],
  [/\b(?:AKIA|ASIA)[A-Z\d]{16}\b/g, mask],
  [new RegExp(`([?&;](?:${secretParameter})=)[^\\s&#;"']{4,}`, 'gi'), `$1${mask}`],
  [new RegExp(`(${secretName}(?:\\]|%5D)?=)(?!${switchWord})(?:${quoted}|[^\\s&;"']+)`, 'gi'), `$1${mask}`],
  [new RegExp(`(${secretName}\\\\?["']\\s*:\\s*)(?:${quoted}|\\d+)`, 'gi'), `$1"${mask}"`],
  [
    new RegExp(`((?:\\bx-[a-z-]{0,30}${secretName}|api[_-]?key|password): +)(?:${quoted}|[^\\s"',;]+)`, 'gi'),
    `$1${mask}`,
  ],
  [new RegExp(`((?<!\\S)--[a-z-]{0,30}${secretName} +)(?:${quoted}|[^\\s-]\\S*)`, 'gi'), `$1${mask}`],
  [/(hooks\.slack\.com\/services\/\w+\/\w+\/)\w+/g, `$1${mask}`],
  [new RegExp(`((?:${secretName}|%(?:3F|26)(?:${secretParameter}))%3D)(?:(?!%26)[^\\s&;"'])+`, 'gi'), `$1${mask}`],
  [
    new RegExp(`(${secretName}${escapedQuote}\\s*(?::|%3A)\\s*${escapedQuote})(?:(?!${escapedQuote}).)+`, 'gi'),
    `$1${mask}`,
  ],
  [new RegExp(`(${secretName}\\\\?["']\\s*:\\s*\\[\\s*)(?:${quoted})[^\\]]*`, 'gi'), `$1"${mask}"`],
  // An element with text in it. Without an end tag it is a placeholder, as in /reset/<token>/done.
  [
    new RegExp(
      `((?:<|&lt;)[\\w:.-]{0,60}${secretName}(?: [^<>]{0,300}?)?(?:>|&gt;))(?:<!\\[CDATA\\[[^]*?(?:\\]\\]>|$)|(?:(?!&lt;)[^<])+(?=(?:<|&lt;)/)|[^\\s/<&](?:(?!&lt;)[^\\s<])*$)`,
      'gi',
    ),
    `$1${mask}`,
  ],
  [new RegExp(`(${namedAsSecret}[^<>]{0,200}?\\b(?:value|content)=)${attributeValue}`, 'gi'), `$1$2${mask}`],
  [new RegExp(`(\\bvalue=)${attributeValue}(?=[^<>]{0,200}?${namedAsSecret})`, 'gi'), `$1$2${mask}`],
  // A budget's metric also follows a colon without a space.
  [new RegExp(`(passw(?:or)?d:)(?![\\w-]{1,12}[<>]|[/*])(?:${quoted}|[^\\s"',;@\\]}]+)`, 'gi'), `$1${mask}`],
  // One ordinary word after a name that stands alone is prose, as in "Invalid token: expired".
  [
    new RegExp(`(?<!\\S)(${plainSecretName}: +)(?![a-z]{1,12}(?![^\\s,.;)]))(?:${quoted}|[^\\s"',;}]+)`, 'gi'),
    `$1${mask}`,
  ],
  [
    new RegExp(
      `((?:(?<=[^\\s/])${plainSecretName}:|[-_]key:|${plainSecretName} +=) +)(?:${quoted}|[^\\s"',;}]+)`,
      'gi',
    ),
    `$1${mask}`,
  ],
  [/((?<!\S)(?:-u|--user) +["']?[^\s:]+:)[^\s"']+/g, `$1${mask}`],
];

/** Masks what looks like a password, token or key. Reports are shared, so all text from outside passes through here. */
export function redact(text: string): string {
  return rules.reduce((result, [pattern, replacement]) => result.replace(pattern, replacement), text);
}

/** Words in ordinary case, a short name such as "OAuth2", or a small number. A credential is longer, and mixes them. */
const WORD = String.raw`(?:\p{Lu}?[\p{Ll}\p{M}]{1,15}(?:\p{Lu}[\p{Ll}\p{M}]{3,15}){0,3}|[\p{Lo}\p{M}]+|\p{Lu}{1,10}|\p{L}[\p{L}\d]{0,5}|\d{1,3})`;
const BEFORE_WORDS = new RegExp(`:(?= +[(/]?${WORD}(?:[-_/.]${WORD}){0,5}[,.:)]?(?: |$))`, 'gu');
const SPARED_COLON = '\ue000';

/** People write labels, so words after a colon are no secret there: "Change password: submit". */
export function redactLabel(label: string): string {
  return redact(label.replace(BEFORE_WORDS, SPARED_COLON)).replaceAll(SPARED_COLON, ':');
}

/** Also masks a whole value whose name says that it is a secret. */
export function redactValues<Value>(values: Record<string, Value>): Record<string, Value | string> {
  const clean = (name: string, value: Value) => {
    if (typeof value !== 'string') return value;
    return isSecretName(name) ? mask : redact(value);
  };
  return Object.fromEntries(Object.entries(values).map(([name, value]) => [name, clean(name, value)]));
}
