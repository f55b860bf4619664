// OpenAPI's styles. All but the delimited and the deep are those of URI templates (RFC 6570).
import { parseTemplate } from 'url-template';
import { writeText } from '../document.js';
import { encoded } from '../request.js';
import { isObject, type Style } from './document.js';

const OPERATORS: Record<string, string> = { matrix: ';', label: '.', simple: '' };
const DELIMITERS: Record<string, string> = { spaceDelimited: '%20', pipeDelimited: '%7C', tabDelimited: '%09' };
/** A template's own names cannot hold every sign. */
const NAME = 'loadlab_name';

/** Half of a surrogate pair cannot be encoded. */
const write = (value: unknown): string => Buffer.from(writeText(value)).toString();

function flatten(value: unknown): string | string[] | Record<string, string> {
  if (Array.isArray(value)) return value.map(write);
  if (!isObject(value)) return value === null ? '' : write(value);
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [write(key), write(item)]));
}

function expand(operator: string, name: string, value: unknown, explode: boolean): string {
  const template = parseTemplate(`{${operator}${NAME}${explode ? '*' : ''}}`);
  return template.expand({ [NAME]: flatten(value) }).replaceAll(NAME, encoded(name));
}

function writeDeep(name: string, value: unknown): string[] {
  if (!isObject(value)) return [`${encoded(name)}=${encoded(writeText(value))}`];
  return Object.entries(value).flatMap(([key, item]) => writeDeep(`${name}[${key}]`, item));
}

/** For a path, and once decoded for a header. */
export const writeSegment = (name: string, value: unknown, { style = 'simple', explode = false }: Style): string =>
  expand(OPERATORS[style] ?? '', name, value, explode).replaceAll(',', DELIMITERS[style] ?? ',');

/** For a query or a form. */
export function writePairs(
  name: string,
  value: unknown,
  { style = 'form', explode = style === 'form', allowReserved }: Style,
): string {
  const pairs =
    style === 'deepObject'
      ? writeDeep(name, value).join('&')
      : expand('?', name, value, explode)
          .slice(1)
          .replaceAll(',', DELIMITERS[style] ?? ',');
  // The other reserved signs would end the value, or are not allowed in a query.
  return allowReserved ? pairs.replace(/%(2[14789ACF]|3[ABF]|40)/gi, decodeURIComponent) : pairs;
}
