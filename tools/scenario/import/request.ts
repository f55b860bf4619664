// Turns a request into a step, and offers each of its values to be replaced on the way.
import { isSecretName } from '../../text/secret-names.js';
import { asUrlText } from '../plan/request.js';
import { HEADER_NAME, requestKeys } from '../values.js';
import { isMark, type DraftStep, type ImportOptions, type Pair, type Part } from './draft.js';
import { keysOf, looksLikeJson, replaceLeaves } from './json-leaves.js';

export interface Request {
  method: string;
  /** The path and the query, encoded. */
  target: string;
  headers: Pair[];
  /** A form that `isExact` keeps its every byte, and any other may get "%20" for "+". */
  body?: { text: string; isExact?: boolean } | { file: string } | { parts: [name: string, part: Part][] } | undefined;
  /** How this already differs from what its source sends, a sentence each. */
  differs?: string[];
  /** The headers that were already taken out. */
  leftOut?: string[];
}

export interface SentValue {
  place: 'path' | 'query' | 'header' | 'field' | 'number' | 'text';
  /** In a path, the segment before it. */
  name: string;
  value: string;
  /** The key or the path segment that it stands under. */
  owner: string;
}

/** Gives the text to send in its place. */
export type Replace = (sent: SentValue) => string;

export const FORM = 'application/x-www-form-urlencoded';
/** Each engine sets these itself. A name with a colon is HTTP/2's form of the request line. */
const OF_THE_CONNECTION = /^(content-length|connection|keep-alive|:.*)$/i;
/** An engine's business too, or a browser's; a condition would be answered with 304. */
const NOT_REPLAYED =
  /^(transfer-encoding|expect|te|priority|proxy-.*|sec-(ch|fetch|gpc).*|if-none-match|if-modified-since)$/i;
const NOT_ASCII = /[^\t -~]+/g;

export const isSupported = (method: string): boolean => requestKeys.method.safeParse(method).success;

export const mayWrite = (method: string): boolean => !/^(GET|HEAD|OPTIONS)$/.test(method);
export const CHANGES_DATA = 'It changes data.';

export const refuseLogout = (path: string): string | undefined =>
  /(log|sign)[_-]?(out|off)\b/i.test(path) ? "It would end the session that the user's next journey needs." : undefined;

/** Why a request that was never seen to be harmless is not sent until the user says so. */
export const refuseWrites = (method: string, path: string, { writes }: ImportOptions): string | undefined =>
  refuseLogout(path) ?? (mayWrite(method) && !writes ? CHANGES_DATA : undefined);

export function headerIn(headers: Pair[], wanted: string): string | undefined {
  return headers.find(([name]) => name.toLowerCase() === wanted)?.[1].trim();
}

export const encoded = (text: string): string => encodeURIComponent(Buffer.from(text).toString());

export function decoded(text: string): string | undefined {
  if (!text.includes('%')) return text;
  try {
    return decodeURIComponent(text);
  } catch {
    return undefined;
  }
}

export function splitAt(text: string, separator: string): [before: string, after?: string] {
  const at = text.indexOf(separator);
  return at < 0 ? [text] : [text.slice(0, at), text.slice(at + separator.length)];
}

/** The last segment of a path that is a word, as "orders" in /orders/7. */
export function subjectOf(target: string): string {
  return (
    splitAt(target, '?')[0]
      .split('/')
      .findLast((segment) => /^[a-z_-]+$/i.test(segment)) ?? ''
  );
}

/** What stays keeps the encoding that it came in. */
function replaceEncoded(raw: string, sent: Omit<SentValue, 'value'>, replace: Replace): string {
  const value = decoded(sent.place === 'path' ? raw : raw.replaceAll('+', ' ')) ?? raw;
  const replaced = replace({ ...sent, value });
  return replaced === value ? raw : encoded(replaced);
}

function replacePairs(text: string, place: SentValue['place'], owner: string, replace: Replace): string {
  const replacePair = (_: string, name: string, raw: string) =>
    `${name}=${replaceEncoded(raw, { place, name: decoded(name) ?? name, owner }, replace)}`;
  return text.replace(/(?<=^|&)([^&=]*)=([^&]*)/g, replacePair);
}

function routeOf(target: string, replace: Replace): string {
  const [path, query] = splitAt(target, '?');
  const segments = path.split('/').map((raw, index, all) => {
    // A segment may have parameters of its own, as in /cart;jsessionid=1A2B.
    const [own = '', ...parameters] = raw.split(/;(?=[^;=]+=)/);
    return [
      replaceEncoded(own, { place: 'path', name: all[index - 1] ?? '', owner: '' }, replace),
      ...parameters.map((pair) => replacePairs(pair, 'query', own, replace)),
    ].join(';');
  });
  const search = query === undefined ? '' : `?${replacePairs(query, 'query', subjectOf(path), replace)}`;
  return (segments.join('/') || '/') + search;
}

function replaceInJson(text: string, subject: string, replace: Replace): string {
  // In { "name": "password", "value": … } and "password": { "value": … }, a value's name stands elsewhere.
  const secretNames = new Map<string, string>();
  return replaceLeaves(text, (leaf) => {
    const [key = '', owner = subject] = keysOf(leaf);
    const parent = () => leaf.path.slice(0, -1).join();
    if (/^(name|key|type|id)$/i.test(key) && isSecretName(leaf.value)) secretNames.set(parent(), leaf.value);
    const isOwned = () => leaf.path.length > 1 && isSecretName(owner);
    const name = /^value$/i.test(key) ? (secretNames.get(parent()) ?? (isOwned() ? owner : key)) : key;
    const replaced = replace({ place: leaf.isString ? 'field' : 'number', name, owner, value: leaf.value });
    if (replaced === leaf.value) return undefined;
    return leaf.isString ? JSON.stringify(replaced) : replaced;
  });
}

/** Undefined where a map would send other bytes, as with a name that comes twice, is a number, or has no value. */
function readFields(text: string): Record<string, string> | undefined {
  const fields = Object.fromEntries(new URLSearchParams(text));
  const again = Object.entries(fields).map((pair) => pair.map(encoded).join('='));
  return text && again.join('&') === text && !/[{]|__proto__/.test(Object.keys(fields).join()) ? fields : undefined;
}

/** A multipart body as a browser copies it: whole, with its boundary. All but the values of its fields stays as it is. */
function replaceInParts(text: string, owner: string, replace: Replace): string {
  const delimiter = /^--[^\r\n]+/.exec(text.trimStart())?.[0];
  if (!delimiter) return replace({ place: 'text', name: '', owner, value: text });
  const replaceInPart = (part: string) =>
    part.replace(/^([^]*?\r?\n\r?\n)([^]*?)(\r?\n)?$/, (_, head: string, value: string, end = '') => {
      const name = /\bname="?([^";\r\n]*)/i.exec(head)?.[1] ?? '';
      if (looksLikeJson(value) && !isSecretName(name)) return head + replaceInJson(value, name, replace) + end;
      return head + replace({ place: /\bfilename\*?=/i.test(head) ? 'text' : 'field', name, owner, value }) + end;
    });
  return text.split(delimiter).map(replaceInPart).join(delimiter);
}

function groupParts(parts: [string, Part][], owner: string, replace: Replace): NonNullable<DraftStep['form']> {
  const byName = new Map<string, Part[]>();
  for (const [name, part] of parts) {
    const replaceIn = (value: string) =>
      looksLikeJson(value) && !isSecretName(name)
        ? replaceInJson(value, name, replace)
        : replace({ place: 'field', name, owner, value });
    if (!byName.has(name)) byName.set(name, []);
    byName
      .get(name)!
      .push(
        typeof part === 'string' ? replaceIn(part) : 'text' in part ? { ...part, text: replaceIn(part.text) } : part,
      );
  }
  return Object.fromEntries([...byName].map(([name, all]) => [name, all.length > 1 ? all : all[0]!]));
}

function makeContent({ body, target, headers }: Request, replace: Replace): Partial<DraftStep> {
  if (!body) return {};
  if ('file' in body) return { bodyFile: body.file };
  const owner = subjectOf(target);
  if ('parts' in body) return { form: groupParts(body.parts, owner, replace) };
  const type = headerIn(headers, 'content-type')?.toLowerCase() ?? '';
  if (type.startsWith('multipart/')) return { body: replaceInParts(body.text, owner, replace) };
  if (looksLikeJson(body.text)) return { body: replaceInJson(body.text, owner, replace) };
  if (!type.startsWith(FORM) || /^\s*</.test(body.text))
    return { body: replace({ place: 'text', name: '', owner, value: body.text }) };
  const text = replacePairs(body.text, 'field', owner, replace);
  const form = readFields(body.isExact ? text : text.replaceAll('+', '%20'));
  return form ? { form } : { body: text };
}

const isReplayed = (name: string): boolean => HEADER_NAME.test(name) && !NOT_REPLAYED.test(name);

function makeHeaders({ headers, body }: Request, content: Partial<DraftStep>, replace: Replace): Pair[] {
  const byName = new Map<string, Pair>();
  for (const [name, value] of headers) {
    if (OF_THE_CONNECTION.test(name) || !isReplayed(name)) continue;
    const key = name.toLowerCase();
    const values = [byName.get(key)?.[1] ?? [], value.trim()].flat();
    byName.set(key, [name, values.join(key === 'cookie' ? '; ' : ', ')]);
  }
  const impliedType = content.form ? FORM : looksLikeJson(content.body ?? '') ? 'application/json' : undefined;
  if (body && 'parts' in body) byName.set('content-type', ['Content-Type', 'multipart/form-data']);
  else if (byName.get('content-type')?.[1] === impliedType) byName.delete('content-type');

  return [...byName].map(([key, [name, whole]]): Pair => {
    // Of a browser's encodings, every engine reads this one.
    if (key === 'accept-encoding' && whole.includes('gzip')) return [name, 'gzip'];
    if (/^(accept|content-type|origin|user-agent)/.test(key)) return [name, whole];
    const [scheme = ''] = (key.endsWith('authorization') && /^[a-z][\w-]* +(?=\S)/i.exec(whole)) || [];
    return [name, scheme + replace({ place: 'header', name, owner: scheme.trim(), value: whole.slice(scheme.length) })];
  });
}

/** What a scenario cannot say as the request has it. */
function findDifferences({ headers, body, target }: Request, sentHeaders: Pair[]): string[] {
  const type = headerIn(headers, 'content-type');
  const isMultipart = body && 'parts' in body;
  return [
    asUrlText(target) !== target && 'Signs that a URL cannot hold, such as brackets, are sent percent-encoded.',
    sentHeaders.some(([, value]) => value.search(NOT_ASCII) >= 0) &&
      'What is not ASCII in a header is sent percent-encoded.',
    headerIn(headers, 'accept-encoding') !== headerIn(sentHeaders, 'accept-encoding') &&
      'Accept-Encoding is gzip alone.',
    body && !isMultipart && type === undefined && 'The body had no Content-Type, and is sent with one.',
    isMultipart && type && !/^multipart\/form-data/i.test(type) && 'The parts are sent as multipart/form-data.',
    body &&
      'text' in body &&
      isMark(body.text) &&
      'The body is one variable, which is sent as one value, escaped. For a whole body, give a `bodyFile`.',
  ].filter((sentence) => typeof sentence === 'string');
}

export function visitValues(request: Request, visit: (sent: SentValue) => void): void {
  const keep: Replace = (sent) => (visit(sent), sent.value);
  routeOf(request.target, keep);
  makeHeaders(request, makeContent(request, keep), keep);
}

export function stepOf(request: Request, replace: Replace): DraftStep {
  const route = routeOf(request.target, replace);
  const content = makeContent(request, replace);
  const headers = makeHeaders(request, content, replace);
  return {
    method: request.method,
    route,
    headers: Object.fromEntries(headers.map(([name, value]) => [name, value.replace(NOT_ASCII, encoded)])),
    ...content,
    differs: [...(request.differs ?? []), ...findDifferences(request, headers)],
    leftOut: [
      ...(request.leftOut ?? []),
      ...request.headers.flatMap(([name]) => (OF_THE_CONNECTION.test(name) || isReplayed(name) ? [] : name)),
    ],
  };
}
