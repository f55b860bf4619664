// Tells which shell a text was written for, and has it split into commands and words.
import { InputError } from '../../../errors.js';
import { QUOTED, splitBash } from './bash.js';
import { isFromBrowser, splitCmd, splitPowerShell } from './windows.js';

/** `%C3%A9` is no variable. */
const CMD_VARIABLE = /%(?![\dA-F]{2}\w*%[\dA-F]{2})[A-Z_][A-Z\d_]{2,}%/;
const DOUBLED_QUOTE = /[{[,:] *""\w/;
const WINDOWS_PATH = /[@ "](?:[A-Za-z]:|\.)\\\w/;

export function splitCommands(source: string): string[][] {
  const text = source.replace(/\r\n?/g, '\n');
  if (/curl(\.exe)?( +[\w-]+)* +\^"/.test(text)) return splitCmd(text);
  const bare = text.replace(new RegExp(QUOTED, 'g'), (quoted) => (quoted.startsWith('"') ? '"' : "'"));
  const expanded = text.replace(new RegExp(QUOTED, 'g'), (quoted) => (quoted.startsWith('"') ? quoted : ''));
  if (/(^|\s)[“‘]|\s[–—]\w|\u00A0-/.test(bare))
    throw new InputError(
      'It has typographic quotes, dashes or spaces, as a word processor makes them. Type plain ones.',
    );

  if (/ \^ *\n/.test(bare)) return splitCmd(text);
  if (/\s`[ \t]*\n|\s@["']\s/.test(bare) || /\$\{?env:\w|[{:,]`"/i.test(expanded)) return splitPowerShell(text);
  if (/\\[ \t]*\n/.test(bare)) return splitBash(text);
  const isExe = /^curl\.exe/m.test(text);
  if (bare.includes("'")) return isExe ? splitPowerShell(text) : splitBash(text);
  const signs = [CMD_VARIABLE, DOUBLED_QUOTE, WINDOWS_PATH];
  const isForCmd = isExe || isFromBrowser(text) || signs.some((sign) => sign.test(text.replace(/\\"/g, '_')));
  return isForCmd ? splitCmd(text) : splitBash(text);
}
