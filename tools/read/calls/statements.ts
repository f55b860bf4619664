// Takes the values out of a statement, so that none is stored and two that differ only in them count as one.

const MOST_CHARACTERS = 2000;

/** A string may have been cut off with its statement. */
const quoted = (quote: string, hasEscapes: boolean): string =>
  `${quote}(?:[^${quote}${hasEscapes ? '\\\\]|\\\\[^]?' : ']'}|${quote}${quote})*(?:${quote}|$)`;

const COMMENT = String.raw`--.*|/\*[^]*?(?:\*/|$)`;
const NUMBER = String.raw`(?:0[xb][\da-f_]+|(?:\d[\d_]*\.?\d*|\.\d+)(?:e[+-]?\d+)?)(?![\p{L}\d_])`;
const PARAMETER = String.raw`\$\d+|\?\d*|%(?:\([^()]*\))?[sbt]|(?<!:):\w+|(?<!@)@p?\w+`;
const WORD = String.raw`[\p{L}\d_][\p{L}\d_$]*`;

/** Each system's ways to write a string, a quoted name and a comment. */
const STANDARD = {
  strings: [
    `e${quoted("'", true)}`,
    `(?:[bxn]|u&)?${quoted("'", false)}`,
    String.raw`\$(?<tag>[\p{L}_]\w*|)\$[^]*?(?:\$\k<tag>\$|$)`,
  ],
  names: [quoted('"', false), quoted('`', false)],
  comment: COMMENT,
};
const MYSQL = {
  strings: [`[bxn]?${quoted("'", true)}`, quoted('"', true)],
  names: [quoted('`', false)],
  comment: `${COMMENT}|#.*`,
};
// SQLite takes a quoted name that it does not know for a string. Nearly all such stand after a comparison, or as a row.
const SQLITE = {
  ...STANDARD,
  strings: [
    ...STANDARD.strings,
    String.raw`(?=")(?<=(?:[=<>]|\blike|\b(?:in|values) ?\([^()]{0,500})\s{0,20})"[^"]*(?:"(?!\.)|$)`,
  ],
};

const tokensBy = ({ strings, names, comment }: typeof STANDARD): RegExp =>
  new RegExp(
    `(?<comment>${comment})|(?<value>${[...strings, NUMBER, PARAMETER, '(?:true|false)\\b'].join('|')})|${[...names, WORD].join('|')}`,
    'giu',
  );
const [IN_STANDARD, IN_MYSQL, IN_SQLITE] = [STANDARD, MYSQL, SQLITE].map(tokensBy) as [RegExp, RegExp, RegExp];

export function stripSql(text: string, system: string): string {
  const tokens = /mysql|maria/.test(system) ? IN_MYSQL : system === 'sqlite' ? IN_SQLITE : IN_STANDARD;
  const stripped = text
    .replace(tokens, (token, ...rest) => {
      const { comment, value } = rest.at(-1) as Record<string, string | undefined>;
      return comment === undefined ? (value === undefined ? token : '?') : ' ';
    })
    .replace(/\s+/g, ' ')
    .replace(/(?<=[=<>(,[] ?)-\?/g, '?')
    .replace(/(?<=\?)::\w+/g, '')
    .replace(/\?(?: ?, ?\?)+/g, '?')
    .replace(/(\([^()]*\))(?: ?, ?\1)+/g, '$1')
    // ORMs number them.
    .replace(/\b(savepoint|declare) \S+/gi, '$1 ?')
    .replace(/^ | ?;? ?$/g, '');
  return stripped.length > MOST_CHARACTERS
    ? `${stripped.slice(0, MOST_CHARACTERS / 2)} … ${stripped.slice(-MOST_CHARACTERS / 2)}`
    : stripped;
}

const LOOPBACK = /^(localhost|127\.[\d.]+|\[::1\])$/;
/** Letters in random case are a key, and capitals alone a code. */
const isWord = (segment: string): boolean =>
  segment.length <= 24 && /^([vV]\d+|[a-z._-]*([A-Z][a-z._-]+)*)$/.test(segment);

/** The method, host and path. A server on this machine has another port in each run, so that is left out. */
export function stripUrl(method: string, address: string): string {
  if (!URL.canParse(address)) return method;
  const { hostname, host, pathname } = new URL(address);
  const path = pathname.split('/').map((segment) => (isWord(segment) ? segment : ':id'));
  return `${method} ${LOOPBACK.test(hostname) ? hostname : host}${path.join('/')}`;
}
