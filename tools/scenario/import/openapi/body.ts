// An operation's body, by its media type and its encodings.
import { writeJson, writeText } from '../document.js';
import type { Part } from '../draft.js';
import { FORM, type Request } from '../request.js';
import { bodySchema, fieldOf, findGivenExample, isObject, read, resolved } from './document.js';
import type { Api, Encoding, Media, Operation } from './document.js';
import { findKeyword, listFacets, makeSample, readSchema } from './schema.js';
import { writePairs } from './styles.js';

const LONGEST_LINE = 90;

const hasStyle = ({ style, explode, allowReserved }: Encoding): boolean =>
  (style ?? explode ?? allowReserved) !== undefined;
/** A list is sent item by item, unless it is to be one JSON text. */
const listItems = (value: unknown, { contentType = '' }: Encoding): unknown[] =>
  Array.isArray(value) && !(/json/.test(contentType) && !value.some(isObject)) ? value : [value];

/** Without a style, an object is JSON. */
function writeField(name: string, value: unknown, encoding: Encoding): string[] {
  if (hasStyle(encoding)) return [writePairs(name, value, encoding)];
  const write = /json/.test(encoding.contentType ?? '') ? writeJson : writeText;
  return listItems(value, encoding).map((item) => writePairs(name, write(item), {}));
}

function isFile(schema: unknown): boolean {
  const own = findKeyword(schema, 'items') ?? schema;
  const isRaw = findKeyword(own, 'contentMediaType') && !findKeyword(own, 'contentEncoding');
  return findKeyword(own, 'format') === 'binary' || findKeyword(own, 'type') === 'file' || Boolean(isRaw);
}

function makeParts(name: string, value: unknown, encoding: Encoding, schema: unknown): [string, Part][] {
  const property = listFacets(schema)
    .map(({ properties }) => fieldOf(properties, name))
    .find(Boolean);
  const given = encoding.contentType?.split(',')[0]?.trim() ?? findKeyword(property, 'contentMediaType');
  const named = typeof given === 'string' && !given.includes('*') ? given : undefined;
  if (isFile(property)) return [[name, { file: 'upload.bin', ...(named && { type: named }) }]];
  if (hasStyle(encoding)) return [...new URLSearchParams(writePairs(name, value, encoding))];
  return listItems(value, encoding).map((item) => {
    const type = named ?? (isObject(item) ? 'application/json' : undefined);
    return [name, type ? { text: writeText(item), type } : writeText(item)];
  });
}

function writeWhole(value: unknown, type: string): string {
  if (typeof value === 'string' && (!/json/.test(type) || /^\s*[[{"]/.test(value))) return writeText(value);
  const line = writeJson(value);
  return line.length <= LONGEST_LINE ? line : writeJson(value, 2);
}

function fillMedia(type: string, media: Media, api: Api): Request['body'] {
  if (!/json|xml|^text\/|form|^multipart/.test(type)) return { file: 'body.bin' };
  const [example, isXml, isMultipart] = [findGivenExample(media, api), /xml/.test(type), type.startsWith('multipart/')];
  const hasExample = isXml ? typeof example === 'string' : example !== undefined;
  const schema =
    hasExample && !isMultipart
      ? {}
      : readSchema(media.schema ?? { type: isXml || /^text/.test(type) ? 'string' : 'object' }, api);
  const value = hasExample ? example : makeSample(schema, isXml ? 'xml' : 'json');
  if (!isObject(value) || !(isMultipart || type.startsWith(FORM))) return { text: writeWhole(value, type) };
  const fields = Object.entries(value).map(([name, item]) => [name, item, media.encoding?.[name] ?? {}] as const);
  return isMultipart
    ? { parts: fields.flatMap((field) => makeParts(...field, schema)) }
    : {
        text: fields
          .flatMap((field) => writeField(...field))
          .filter(Boolean)
          .join('&'),
      };
}

export function makeBody({ requestBody }: Operation, api: Api): { type: string; body: Request['body'] } | undefined {
  const choices = Object.entries(read(bodySchema, resolved(requestBody ?? {}, api)).content ?? {});
  const [given, media] = choices.find(([type]) => /^[^*]*json/.test(type)) ?? choices[0] ?? [];
  if (!given || !media) return undefined;
  const type = /^\*|\*\+json/.test(given) ? 'application/json' : given;
  return { type, body: fillMedia(type, media, api) };
}
