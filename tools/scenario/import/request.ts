// Turns a request into a step, and offers each of its values to be replaced on the way.
import { isSecretName } from '../../text/secret-names.js';
import { requestKeys } from '../values.js';
import type { DraftStep, Pair, Upload } from './draft.js';
import { keysOf, leavesOf, looksLikeJson } from './json-leaves.js';

export interface Request {
  method: string;
  /** The path and the query, encoded. */
  target: string;
  headers: Pair[];
  body?: { text: string } | { file: string } | { parts: [name: string, value: string | Upload][] } | undefined;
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
/** The engine's own business, or a browser's; a condition would be answered with 304. */
const NOT_REPLAYED =
  /^(content-length|connection|keep-alive|transfer-encoding|expect|te|priority|proxy-.*|sec-(ch|fetch|gpc).*|if-none-match|if-modified-since)$/i;

export const isSupported = (method: string): boolean => requestKeys.method.safeParse(method).success;

export const isLogout = (path: string): boolean => /(log|sign)[_-]?(out|off)\b/i.test(path);

export function headerIn(headers: Pair[], wanted: string): string | undefined {
  return headers.find(([name]) => name.toLowerCase() === wanted)?.[1].trim();
}

export const encoded = (text: string): string => encodeURIComponent(Buffer.from(text).toString());

function decoded(text: string): string | undefined {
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
  const segments = path
    .split('/')
    .map((raw, index, all) => replaceEncoded(raw, { place: 'path', name: all[index - 1] ?? '', owner: '' }, replace));
  const search = query === undefined ? '' : `?${replacePairs(query, 'query', subjectOf(path), replace)}`;
  return (segments.join('/') || '/') + search;
}

function replaceInJson(text: string, subject: string, replace: Replace): string {
  let [result, from] = ['', 0];
  for (const leaf of leavesOf(text)) {
    const [name = '', owner = subject] = keysOf(leaf);
    const replaced = replace({ place: leaf.isString ? 'field' : 'number', name, owner, value: leaf.value });
    if (replaced === leaf.value) continue;
    result += text.slice(from, leaf.start) + (leaf.isString ? JSON.stringify(replaced) : replaced);
    from = leaf.end;
  }
  return result + text.slice(from);
}

/** Undefined where a map would change the form: a name that comes twice, is a number, or has no value. */
function fieldsOf(text: string): Record<string, string> | undefined {
  const pairs = text.split('&').map((pair) => splitAt(pair.replaceAll('+', ' '), '=').map((part) => decoded(part!)));
  const fields = Object.fromEntries(pairs) as Record<string, string>;
  const isWhole = pairs.every((pair) => pair.length === 2 && !pair.includes(undefined));
  return isWhole && Object.keys(fields).join() === pairs.map(([name]) => name).join() ? fields : undefined;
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

function contentOf({ body, target, headers }: Request, replace: Replace): Partial<DraftStep> {
  if (!body) return {};
  if ('file' in body) return { bodyFile: body.file };
  const owner = subjectOf(target);
  if ('parts' in body) {
    const parts = body.parts.map(([name, value]) => [
      name,
      typeof value === 'string' ? replace({ place: 'field', name, owner, value }) : value,
    ]);
    const form = Object.fromEntries(parts) as NonNullable<DraftStep['form']>;
    const hasRepeats = Object.keys(form).length < parts.length;
    return { form, ...(hasRepeats && { off: 'It has several parts of one name, and `form` holds only the last.' }) };
  }
  if (/^multipart\//i.test(headerIn(headers, 'content-type') ?? ''))
    return { body: replaceInParts(body.text, owner, replace) };
  if (looksLikeJson(body.text)) return { body: replaceInJson(body.text, owner, replace) };
  if (!headerIn(headers, 'content-type')?.toLowerCase().startsWith(FORM) || /^\s*</.test(body.text))
    return { body: replace({ place: 'text', name: '', owner, value: body.text }) };
  const text = replacePairs(body.text, 'field', owner, replace);
  const form = fieldsOf(text);
  return form ? { form } : { body: text };
}

function headersOf({ headers, body }: Request, content: Partial<DraftStep>, replace: Replace): Record<string, string> {
  const byName = new Map<string, Pair>();
  for (const [name, value] of headers) {
    if (NOT_REPLAYED.test(name) || !requestKeys.headers.safeParse({ [name]: '' }).success) continue;
    const key = name.toLowerCase();
    const values = [byName.get(key)?.[1] ?? [], value.trim()].flat();
    byName.set(key, [name, values.join(key === 'cookie' ? '; ' : ', ')]);
  }
  const impliedType = content.form ? FORM : looksLikeJson(content.body ?? '') ? 'application/json' : undefined;
  if (body && 'parts' in body) byName.set('content-type', ['Content-Type', 'multipart/form-data']);
  else if (byName.get('content-type')?.[1] === impliedType) byName.delete('content-type');

  const replaced = [...byName].map(([key, [name, whole]]): Pair => {
    // Of a browser's encodings, every engine reads this one.
    if (key === 'accept-encoding' && whole.includes('gzip')) return [name, 'gzip'];
    if (/^(accept|content-type|origin|user-agent)/.test(key)) return [name, whole];
    const [scheme = ''] = (key.endsWith('authorization') && /^[a-z][\w-]* +(?=\S)/i.exec(whole)) || [];
    return [name, scheme + replace({ place: 'header', name, owner: scheme.trim(), value: whole.slice(scheme.length) })];
  });
  return Object.fromEntries(replaced.map(([name, value]) => [name, value.replace(/[^\t -~]+/g, encoded)]));
}

export function stepOf(request: Request, replace: Replace): DraftStep {
  const { method, target } = request;
  const route = routeOf(target, replace);
  const content = contentOf(request, replace);
  return { method, route, headers: headersOf(request, content, replace), ...content };
}
