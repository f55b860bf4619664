// The body that curl would send for -d, -F or -T.
import { homedir } from 'node:os';
import { isAbsolute, relative, sep } from 'node:path';
import mime from 'mime/lite';
import { InputError } from '../../../errors.js';
import type { Pair, Part } from '../draft.js';
import { encoded, splitAt, type Request } from '../request.js';
import { findAll, findLast, has } from './options.js';

export const refuseFile = (flag: string): InputError =>
  new InputError(`${flag} reads a file, which an import does not. Put its content in the command.`);

const HOME = /^~(loadlab-variable~(HOME|USERPROFILE)~)?(?=[\\/])/;

/** curl reads it from the current folder, and a scenario from its own. */
export function pathFrom(folder: string, typed: string): string {
  // A scenario fills in no variable of a file's name, so the commonest one is filled in here.
  const file = typed.replace(HOME, () => homedir());
  if (file === '-') throw new InputError('Its body comes from standard input. Put it in the command, or in a file.');
  return isAbsolute(file) ? file : relative(folder, file).replaceAll(sep, '/');
}

export const escapeAsCurl = (text: string): string =>
  encoded(text).replace(/[!'()*]/g, (sign) => `%${sign.charCodeAt(0).toString(16).toUpperCase()}`);

export function encodeField(given: string): string {
  const [name, value] = splitAt(given, '=');
  if (value === undefined && name.includes('@')) throw refuseFile('--data-urlencode');
  const text = escapeAsCurl(value ?? name).replaceAll('%20', '+');
  return name && value !== undefined ? `${name}=${text}` : text;
}

/** curl knows only these endings. */
const guessType = (name = ''): string | undefined =>
  (/\.(gif|jpe?g|png|svg|txt|html?|pdf|xml)$/i.test(name) && mime.getType(name)) || undefined;

/** A value of -F is words between semicolons, each of which may stand in quotes. */
const WORD = /(?:^|;)\s*((?:filename=\s*)?)(?:"((?:[^"\\]|\\[^])*)"[^;]*|([^;]*))/gi;

function readPart(given: string, folder: string): Part {
  const isFile = given.startsWith('@');
  const [first, ...rest] = [
    ...given
      .slice(isFile ? 1 : 0)
      .replace(/^;/, '"";')
      .matchAll(WORD),
  ].map(([whole, key, quoted, bare = '']) => ({
    whole,
    key,
    bare,
    word: quoted?.replace(/\\(["\\])/g, '$1') ?? bare.trimEnd(),
  }));
  if (
    rest.some(({ bare }) => /^(headers|encoder)=/i.test(bare)) ||
    /^\(/.test(given) ||
    (isFile && first!.bare.includes(','))
  )
    throw new InputError(
      "A scenario has nothing for -F's headers, encoders or nested parts. Give each part its own -F.",
    );
  const filename = rest.findLast(({ key }) => key)?.word;
  // A type goes on over its own parameters, such as a charset.
  const start = rest.findIndex(({ bare }) => /^type=/i.test(bare));
  const end = rest.findIndex(({ key }, index) => key && index > start);
  const givenType =
    start < 0
      ? undefined
      : rest
          .slice(start, end < 0 ? undefined : end)
          .map(({ whole }) => whole)
          .join('')
          .replace(/^;\s*type=/i, '')
          .trim();
  const content = first!.key + first!.word;
  const type =
    givenType ?? guessType(filename) ?? (isFile ? (guessType(content) ?? 'application/octet-stream') : undefined);
  const about = { ...(type && { type }), ...(filename !== undefined && { filename }) };
  if (isFile) return { file: pathFrom(folder, content), ...about };
  return Object.keys(about).length > 0 ? { text: content, ...about } : content;
}

function readField([option, given]: Pair, folder: string): [string, Part] {
  const [name, value] = splitAt(given, '=');
  if (!name || value === undefined) throw new InputError('One -F is not a field. Write NAME=VALUE.');
  if (option === 'form-string') return [name, value];
  if (value.startsWith('<')) throw refuseFile(`-F ${name}=<`);
  return [name, readPart(value, folder)];
}

export function makeBody(options: Pair[], folder: string): Pick<Request, 'body' | 'differs'> {
  const data = findAll(options, 'data', 'data-raw', 'data-ascii', 'data-binary', 'data-urlencode', 'json');
  const parts = findAll(options, 'form', 'form-string');
  const upload = findLast(options, 'upload-file');
  if ([data[0], parts[0], upload].filter(Boolean).length > 1)
    throw new InputError('It mixes -d, -F and -T, which curl refuses too.');
  if (upload) return { body: { file: pathFrom(folder, upload) } };
  if (parts.length > 0) return { body: { parts: parts.map((part) => readField(part, folder)) } };
  const [option, file] = data.find(([name, value]) => value.startsWith('@') && !/raw|urlencode/.test(name)) ?? [];
  if (file && (data.length > 1 || has(options, 'get'))) throw refuseFile(`--${option}`);
  if (file) {
    const differs = /binary|json/.test(option!) ? [] : ["The file's line breaks are sent, which curl's -d leaves out."];
    return { body: { file: pathFrom(folder, file.slice(1)) }, differs };
  }
  const texts = data.map(
    ([name, value], index) =>
      (index && name !== 'json' ? '&' : '') + (name === 'data-urlencode' ? encodeField(value) : value),
  );
  return data.length > 0 ? { body: { text: texts.join(''), isExact: true } } : {};
}
