// Splits text into commands and words as cmd or PowerShell would, and runs nothing.
import { InputError } from '../../../errors.js';
import { variableMark } from '../draft.js';
import { SUBSTITUTION } from './bash.js';

/** Browsers put a caret before every sign, older ones inside quotes too, and double every backslash. */
export const isFromBrowser = (text: string): boolean => /\s\^"|\^%\^|\^\\\^"|"\^[{[]\^|\^&[\w%^]+=/.test(text);

const REDIRECTION = String.raw`(?:(?<!\S)[12*])?>>?(?:&[12]| *(?:"[^"]*"|[^\s&|;]+))`;
const unclosed = (shell: string, quote: string) =>
  new InputError(`Read as ${shell}, a quote (${quote}) is never closed.`);

/** cmd's own part: variables, carets, redirections and the ends of commands. Gives what each program is started with. */
function splitCmdLines(text: string, isCopied: boolean): string[] {
  const lines = [''];
  const withVariables = text.replace(
    /(?<!\^)%(?![\da-f]{2}\w*%[\da-f]{2}|[\da-f]{2}%)([a-z_]\w*)%/gi,
    (whole, name: string) => (isCopied ? whole : variableMark(name)),
  );
  const token = new RegExp(String.raw`\^\n\n|\^ *\n|\^[^]|"[^"\n]*"?|${REDIRECTION}|[^]`, 'g');
  // A browser means each caret as an escape, though cmd takes none between quotes for one.
  const copiedToken = /\^\n\n|\^ *\n|\^[^]|[^]/g;
  for (const [piece] of withVariables.matchAll(isCopied ? copiedToken : token)) {
    const isEnd = piece === '\n' || (!isCopied && /^[&|]$/.test(piece));
    if (isEnd) lines.push('');
    else if (piece.startsWith('^'))
      lines.push(lines.pop() + (piece === '^\n\n' ? '\n' : piece.endsWith('\n') ? '' : piece.slice(1)));
    else if (isCopied || !/^[12*]?>/.test(piece)) lines.push(lines.pop() + piece);
  }
  return lines;
}

/** As the C runtime of Windows does it. */
function splitArguments(line: string, isCopied: boolean): string[] {
  const words: string[] = [];
  let word: string | undefined;
  let isQuoted = false;
  const token = /(\\*)"|\\+|[^]/y;
  for (let match; (match = token.exec(line));) {
    const [piece, backslashes] = match;
    if (!isQuoted && /^\s$/.test(piece)) {
      if (word !== undefined) words.push(word);
      word = undefined;
    } else if (backslashes === undefined) {
      if (piece === "'" && word === undefined)
        throw new InputError('It is written for cmd, where single quotes do not quote. Use double quotes.');
      word = (word ?? '') + (isCopied ? piece.replaceAll('\\\\', '\\') : piece);
    } else {
      word = (word ?? '') + '\\'.repeat(Math.floor(backslashes.length / 2));
      const isDoubled = backslashes.length % 2 === 0 && isQuoted && line[token.lastIndex] === '"';
      if (isDoubled) token.lastIndex++;
      if (isDoubled || backslashes.length % 2 === 1) word += '"';
      else isQuoted = !isQuoted;
    }
  }
  if (isQuoted) throw unclosed('cmd', '"');
  return word === undefined ? words : [...words, word];
}

export function splitCmd(text: string): string[][] {
  const isCopied = isFromBrowser(text);
  // "Copy all as cURL" ends each command with a sign.
  const lines = splitCmdLines(isCopied ? text.replace(/ [&;] *$/gm, '') : text, isCopied);
  if (lines.some((line) => /^[\w%.[\]-]+=/.test(line)))
    throw new InputError('An "&" outside quotes would end the command there. Put the URL in quotes.');
  return lines.filter((line) => !/^\s*@?(rem\b|::)/i.test(line)).map((line) => splitArguments(line, isCopied));
}

const ESCAPES: Record<string, string> = {
  0: '\0',
  a: '\x07',
  b: '\b',
  e: '\x1b',
  f: '\f',
  n: '\n',
  r: '\r',
  t: '\t',
  v: '\v',
};

/** What stands between double quotes, or without quotes. */
function expand(text: string, isQuoted: boolean): string {
  return text.replace(/`u\{[\da-f]{1,5}\}|`[^]|""|\$\(|\$\{(?:env:)?\w+\}|\$(?:env:)?\w+/gi, (piece) => {
    if (piece === '""') return isQuoted ? '"' : piece;
    if (piece === '$(') throw new InputError(SUBSTITUTION);
    if (piece.startsWith('$')) return variableMark(/(\w+)\}?$/.exec(piece)![1]!);
    return piece.length > 2 ? String.fromCodePoint(parseInt(piece.slice(3), 16)) : (ESCAPES[piece[1]!] ?? piece[1]!);
  });
}

const POWERSHELL_TOKEN = new RegExp(
  [
    String.raw`(?<space>\x60[ \t]*\n|[ \t]+|(?<!\S)#.*|${REDIRECTION})`,
    String.raw`(?<end>[\n;|]|&&)`,
    String.raw`@'\n(?<hereLiteral>[^]*?)\n'@|@"\n(?<here>[^]*?)\n"@`,
    String.raw`'(?<literal>[^']*(?:''[^']*)*)'`,
    String.raw`"(?<quoted>[^"\x60]*(?:(?:\x60[^]|"")[^"\x60]*)*)"`,
    String.raw`(?<bare>(?:\x60[^\n]|\$\{[\w:]+\}|[^\s'"\x60;|&(){}])+)`,
    String.raw`[^]`,
  ].join('|'),
  'g',
);

/** Before version 7.3, PowerShell passed a quote on only after a backslash. Where every quote has one, that is what it is for. */
const withoutOldEscapes = (word: string): string =>
  /(?<!\\)"/.test(word) ? word : word.replace(/(\\+)"/g, (_, run: string) => `${run.slice(0, run.length >> 1)}"`);

export function splitPowerShell(text: string): string[][] {
  const commands: string[][] = [[]];
  let isInWord = false;
  for (const { 0: piece, groups } of text.matchAll(POWERSHELL_TOKEN)) {
    const { space, end, hereLiteral, here, literal, quoted, bare } = groups!;
    const expandable = here ?? quoted ?? bare;
    const content =
      hereLiteral ?? literal?.replaceAll("''", "'") ?? (expandable && expand(expandable, quoted !== undefined));
    if (piece === '"' || piece === "'") throw unclosed('PowerShell', piece);
    if (piece === '(') throw new InputError(SUBSTITUTION);
    if (piece === '--%' || (content ?? space ?? end) === undefined)
      throw new InputError(
        `It is written for PowerShell, where ${piece} has a meaning that an import does not follow. Put each value in quotes.`,
      );
    const words = commands.at(-1)!;
    if (end) commands.push([]);
    if (content !== undefined) words.push((isInWord ? words.pop()! : '') + content);
    isInWord = content !== undefined;
  }
  return commands.map((words) => words.map(withoutOldEscapes));
}
