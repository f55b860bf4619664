// The request that Postman would send for an item.
import { basename } from 'node:path/win32';
import { unescape } from 'node:querystring';
import { stripComments } from 'jsonc-parser';
import type { Item, RequestBodyDefinition } from 'postman-collection';
import { InputError } from '../../../errors.js';
import { asUrlText } from '../../plan/request.js';
import { addQuery, basicAuth, readAddress, removeDotSegments } from '../address.js';
import { findMarks, variableMark, type Pair, type Part } from '../draft.js';
import { FORM, encoded, headerIn, isSupported, type Request } from '../request.js';
import { variableNameOf } from '../secrets.js';

type Fill = (text: unknown) => string;
interface Field {
  key?: string;
  value?: string;
  disabled?: boolean;
  type?: string;
  src?: string | string[];
  contentType?: string;
}
type Body = Omit<RequestBodyDefinition, 'urlencoded' | 'formdata' | 'file'> & {
  urlencoded?: Field[];
  formdata?: Field[];
  file?: { src?: string };
  graphql?: { query?: string; variables?: unknown; operationName?: string };
  options?: { raw?: { language?: string } };
};

const RAW_TYPES: Record<string, string> = {
  json: 'application/json',
  xml: 'application/xml',
  html: 'text/html',
  javascript: 'application/javascript',
};

const enabled = (fields: Field[] = []): Field[] => fields.filter(({ disabled, key }) => !disabled && key);
/** Only its name, so that a collection cannot choose a file of this machine. */
const nameFile = (path: unknown): string => (typeof path === 'string' && basename(path)) || 'upload.bin';

function makeParts({ key, value, type: kind, src, contentType }: Field, fill: Fill): [string, Part][] {
  const type = contentType ? { type: contentType } : undefined;
  if (kind === 'file') return [src].flat().map((path) => [fill(key), { file: nameFile(path), ...type }]);
  return [[fill(key), type ? { text: fill(value), ...type } : fill(value)]];
}

function makeBody(body: Body, fill: Fill): { type?: string; body?: Request['body'] } {
  if (body.mode === 'file') return { body: { file: nameFile(body.file?.src) } };
  if (body.mode === 'formdata')
    return { body: { parts: enabled(body.formdata).flatMap((field) => makeParts(field, fill)) } };
  if (body.mode === 'urlencoded') {
    const pairs = enabled(body.urlencoded).map(({ key, value }) => `${encoded(fill(key))}=${encoded(fill(value))}`);
    return { type: FORM, body: { text: pairs.join('&') } };
  }
  if (body.mode === 'graphql') {
    const { query, operationName, variables } = body.graphql ?? {};
    const start = JSON.stringify({ query: fill(query), operationName });
    const given = fill(typeof variables === 'string' ? variables : JSON.stringify(variables)).trim();
    return { type: 'application/json', body: { text: given ? `${start.slice(0, -1)},"variables":${given}}` : start } };
  }
  const language = body.options?.raw?.language ?? '';
  const text = language === 'json' ? stripComments(fill(body.raw)) : fill(body.raw);
  return { type: RAW_TYPES[language] ?? 'text/plain', body: { text } };
}

function makeCredentials(item: Item, fill: Fill): { header?: Pair; query?: string } {
  const auth = item.getAuth() as ReturnType<Item['getAuth']> | undefined;
  const { type = 'noauth' } = auth ?? {};
  const get = (key: string) => fill(auth?.parameters()?.get(key));
  if (type === 'noauth') return {};
  if (type === 'basic') return { header: ['Authorization', basicAuth(`${get('username')}:${get('password')}`)] };
  if (type === 'bearer' || type === 'oauth2') {
    const token = get('token') || get('accessToken') || variableMark('TOKEN');
    if (get('addTokenTo') === 'queryParams') return { query: `access_token=${encoded(token)}` };
    return { header: ['Authorization', `${get('headerPrefix').trim() || 'Bearer'} ${token}`] };
  }
  if (type !== 'apikey') throw new InputError(`A scenario cannot log in by ${type}.`);
  // The key may go by a harmless name.
  const [name, value] = [
    get('key'),
    /^~loadlab/.test(get('value')) ? get('value') : variableMark(variableNameOf(get('key'))),
  ];
  return get('in') === 'query' ? { query: `${encoded(name)}=${value}` } : { header: [name, value] };
}

export function makeRequest(item: Item, fill: Fill): Request & { origin: string } {
  const { method, url, headers: listed, body: given } = item.request;
  if (!isSupported(method)) throw new InputError(`A scenario cannot send the method ${method}.`);
  const { origin, target, credentials } = readAddress(fill(url.toString()));
  if (findMarks(origin, 'value').length > 0)
    throw new InputError('Its server comes from a reply, and a scenario has one `url`.');
  const { disableBodyPruning } = readBehavior(item);
  const sendsBody =
    given &&
    !Reflect.get(given, 'disabled') &&
    !given.isEmpty() &&
    (disableBodyPruning || !/^(GET|HEAD)$/.test(method));
  const { type, body } = sendsBody ? makeBody(given.toJSON() as unknown as Body, fill) : {};
  const { header, query = '' } = makeCredentials(item, fill);
  const headers = enabled(listed.all())
    .map(({ key, value }): Pair => [fill(key), fill(value)])
    .filter(([name]) => name.toLowerCase() !== header?.[0].toLowerCase());
  if (header) headers.push(header);
  if (credentials && headerIn(headers, 'authorization') === undefined)
    headers.push(['Authorization', basicAuth(unescape(credentials))]);
  if (type && headerIn(headers, 'content-type') === undefined) headers.push(['Content-Type', type]);
  return { method, origin, target: asUrlText(addQuery(removeDotSegments(target), query)), headers, body };
}

/** The library's types lack this method. */
export function readBehavior(item: Item): { disableBodyPruning?: boolean; followRedirects?: boolean } {
  return (item as Item & { getProtocolProfileBehaviorResolved(): object }).getProtocolProfileBehaviorResolved();
}
