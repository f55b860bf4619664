import { basename, extname } from 'node:path';
import mime from 'mime/lite';
import { isJson } from '../plan/request.js';
import type { Body, Escape, Template } from './journeys.js';
import { mistakeAt, readNamedFile, type Place } from './place.js';
import type { StepSettings } from './schema.js';
import { joined, pairsOf, separated, templateOf, type Scope } from './template.js';

const FORM = 'application/x-www-form-urlencoded';
const BOUNDARY = 'loadlab-5c1f0e7a9b3d48c2a6e4f8017d2b9c35';

const typeOfFile = (name: string) => mime.getType(extname(name)) ?? 'application/octet-stream';

function filePiece(name: string, { files, folder }: Scope, place: Place): Body[number] {
  return { file: files.push(readNamedFile(name, folder, place)) - 1 };
}

function jsonOf(value: unknown, scope: Scope, place: Place): Template {
  const quoted = (text: string) => [
    '"',
    ...templateOf(text, 'json', scope, place, (part) => JSON.stringify(part).slice(1, -1)),
    '"',
  ];
  if (typeof value === 'string') {
    const pieces = quoted(value);
    const [, only] = pieces;
    return pieces.length === 3 && typeof only === 'object' ? [{ ...only, as: 'json-value' }] : pieces;
  }
  if (Array.isArray(value)) {
    return [
      '[',
      ...separated(
        value.map((item, index) => jsonOf(item, scope, [...place, index])),
        ',',
      ),
      ']',
    ];
  }
  if (typeof value !== 'object' || value === null) return [JSON.stringify(value)];
  const members = Object.entries(value).map(([key, item]) => [
    ...quoted(key),
    ':',
    ...jsonOf(item, scope, [...place, key]),
  ]);
  return ['{', ...separated(members, ','), '}'];
}

/** In JSON that is given as text, a value stands either inside a string or in the place of one. */
function jsonTextOf(text: string, scope: Scope, place: Place): Template {
  let isInString = false;
  return templateOf(text, 'json', scope, place).map((piece) => {
    if (typeof piece !== 'string') return isInString ? piece : { ...piece, as: 'json-bare' };
    if (piece.replace(/\\./gs, '').split('"').length % 2 === 0) isInString = !isInString;
    return piece;
  });
}

function textOf(text: string, givenType: string | undefined, scope: Scope, place: Place) {
  const startsWithName = scope.fillsNames && /^\s*\\?\{\{/.test(text);
  const type = givenType ?? (isJson(text) && !startsWithName ? 'application/json' : 'text/plain; charset=utf-8');
  if (/json/i.test(type)) return { type, body: jsonTextOf(text, scope, place) };
  const as: Escape = type.toLowerCase().startsWith(FORM) ? 'url' : /xml|html/i.test(type) ? 'xml' : 'text';
  return { type, body: templateOf(text, as, scope, place) };
}

function formOf(form: NonNullable<StepSettings['form']>, givenType: string | undefined, scope: Scope, place: Place) {
  const fields = Object.entries(form).flatMap(([name, given]) => [given].flat().map((value) => [name, value] as const));
  if (fields.every(([, value]) => typeof value === 'string') && !/^multipart\//i.test(givenType ?? '')) {
    const pairs = fields.map(([name, value]) => pairsOf({ [name]: value as string }, scope, place));
    return { type: givenType ?? FORM, body: separated(pairs, '&') };
  }
  const quoted = (text: string) => `"${text.replace(/["\r\n]/g, encodeURIComponent)}"`;
  const parts = fields.flatMap(([name, value]): Body => {
    const [part, at] = [typeof value === 'string' ? { text: value } : value, [...place, name] as Place];
    const { filename, type }: { filename?: string | undefined; type?: string | undefined } =
      'file' in part
        ? { filename: basename(part.file), type: typeOfFile(part.file), ...part }
        : { type: undefined, ...part };
    return [
      `--${BOUNDARY}\r\nContent-Disposition: form-data; name=${quoted(name)}`,
      filename === undefined ? '' : `; filename=${quoted(filename)}`,
      type ? `\r\nContent-Type: ${type}\r\n\r\n` : '\r\n\r\n',
      ...('file' in part ? [filePiece(part.file, scope, at)] : templateOf(part.text, 'text', scope, at)),
      '\r\n',
    ];
  });
  return { type: `multipart/form-data; boundary=${BOUNDARY}`, body: [...parts, `--${BOUNDARY}--\r\n`] };
}

/** A step's body and its Content-Type, or null if it has none. */
export function bodyOf(
  step: StepSettings,
  givenType: string | undefined,
  scope: Scope,
  place: Place,
): { type: string; body: Body } | null {
  const [key, second] = (['body', 'form', 'bodyFile'] as const).filter((each) => step[each] !== undefined);
  if (!key) return null;
  if (second) throw mistakeAt([...place, second], `Give \`${key}\` or \`${second}\`, not both.`);
  const at: Place = [...place, key];
  if (step.method === 'HEAD' || step.method === 'OPTIONS') throw mistakeAt(at, `A ${step.method} request has no body.`);

  const made = (): { type: string; body: Body } => {
    if (step.form) return formOf(step.form, givenType, scope, at);
    if (step.bodyFile)
      return { type: givenType ?? typeOfFile(step.bodyFile), body: [filePiece(step.bodyFile, scope, at)] };
    if (typeof step.body === 'string') return textOf(step.body, givenType, scope, at);
    return { type: givenType ?? 'application/json', body: jsonOf(step.body, scope, at) };
  };
  const { type, body } = made();
  return { type, body: joined(body) };
}
