// Splits text into commands and words as bash would, and runs nothing.
import { isUtf8 } from 'node:buffer';
import { parse } from 'shell-quote';
import { InputError } from '../../../errors.js';
import { variableMark } from '../draft.js';

export const QUOTED = String.raw`\$'[^'\\]*(?:\\[^][^'\\]*)*'|'[^']*'|"[^"\\]*(?:\\[^][^"\\]*)*"`;
/** What shell-quote leaves to its caller: lines, a comment's end, a "#" inside a word, braces, and a quote left open. */
const UNHANDLED = new RegExp(
  String.raw`${QUOTED}|\\\n|\\[ \t]+\n(?=[ \t-])|\\[^]|(?<!\S)#.*|[#\n'"\x60]|\$\(|\{(?=[^\s{},]*,[^\s{}]*\})|(?<=\S)&(?=[\w%.[\]-]+=)`,
  'g',
);
export const SUBSTITUTION = 'It takes a value from another command. Put a variable such as $TOKEN in its place.';
const ONLY_A_SHELL = 'It has a "$" that only a shell can fill in. Write $NAME, or put the text in single quotes.';

/** In $'…' these stand for bytes, which shell-quote would take for characters. */
function decodeBytes(token: string): string {
  return token.replace(/(?:\\x[89a-f][\da-f]|\\[23][0-7]{2})+|\\[^]/gi, (run) => {
    if (run.length === 2) return run;
    const bytes = Buffer.from(
      run
        .split('\\')
        .slice(1)
        .map((code) => (code.startsWith('x') ? Number(`0${code}`) : parseInt(code, 8))),
    );
    if (isUtf8(bytes)) return bytes.toString();
    throw new InputError(
      'It holds bytes that are not text. Put them in a file, and send that with --data-binary @FILE.',
    );
  });
}

function tidy(token: string): string {
  if (token === '\n') return ' ; ';
  if (token === '#') return "'#'";
  if (token === '&') throw new InputError('An "&" outside quotes would end the command there. Put the URL in quotes.');
  if (token === '"' || token === "'") throw new InputError(`A quote (${token}) is never closed.`);
  if (token === '`' || token === '$(') throw new InputError(SUBSTITUTION);
  if (token === '{') throw new InputError('A shell splits braces with a comma into several words. Put them in quotes.');
  if (token.startsWith("$'")) return decodeBytes(token);
  if (token.startsWith('#') || token.endsWith('\n')) return '';
  if (!token.startsWith('"')) return token;
  if (/\$\(|`/.test(token.replace(/\\[^]/g, ''))) throw new InputError(SUBSTITUTION);
  return token.replace(/\\[^]/g, (escape) => (escape === '\\\n' ? '' : escape === '\\`' ? '`' : escape));
}

function variable(name: string): string | undefined {
  if (name === '') return undefined;
  if (/^[A-Za-z_]\w*$/.test(name)) return variableMark(name);
  throw new InputError(ONLY_A_SHELL);
}

function parseWords(text: string): ReturnType<typeof parse> {
  const tidied = text.replace(UNHANDLED, tidy);
  try {
    return parse(tidied, variable);
  } catch {
    throw new InputError(ONLY_A_SHELL);
  }
}

/** Redirections are left out. */
export function splitBash(text: string): string[][] {
  const commands: string[][] = [[]];
  let isTarget = false;
  for (const entry of parseWords(text)) {
    const words = commands.at(-1)!;
    const word = typeof entry === 'string' ? entry : 'pattern' in entry ? entry.pattern : undefined;
    const operator = typeof entry === 'object' && 'op' in entry ? entry.op : '';
    if (word !== undefined && !isTarget) words.push(word);
    isTarget = /[<>]/.test(operator);
    if (isTarget && /^[12]$/.test(words.at(-1) ?? '')) words.pop();
    if (word === undefined && !isTarget) commands.push([]);
    if (operator === '>' && words.length === 0) isTarget = false;
  }
  return commands;
}
