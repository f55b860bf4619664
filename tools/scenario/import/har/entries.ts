// The requests of a HAR file, with their replies.
import { z } from 'zod';
import { InputError } from '../../../errors.js';
import type { Pair } from '../draft.js';
import { FORM, headerIn, type Request } from '../request.js';
import { decodeContent, findLack, readBody } from './body.js';

export interface Exchange extends Request {
  origin: string;
  startMs: number;
  endMs: number;
  /** As Chromium names it: document, fetch, script and so on. */
  kind: string;
  /** The browser answered it by itself. */
  isFromCache: boolean;
  /** Why it cannot be replayed as it stands. */
  lacks?: string | undefined;
  /** The status is undefined in a file that holds only requests. */
  reply: { status: number | undefined; type: string; headers: Pair[]; text: string };
}

const text = z.string().catch('');
const pairs = z.array(z.object({ name: z.string(), value: z.coerce.string() })).nullish();
const parameter = z.object({ name: text, value: text, fileName: text, contentType: text });
const entrySchema = z.object({
  startedDateTime: text,
  time: z.number().catch(0),
  _resourceType: text,
  _fromCache: z.unknown().optional(),
  _fetchType: text,
  request: z.object({
    method: z.string(),
    url: z.string(),
    headers: pairs,
    bodySize: z.number().catch(0),
    postData: z.object({ mimeType: text, text, encoding: text, params: z.array(parameter).catch([]) }).nullish(),
  }),
  response: z
    .object({
      status: z.coerce.number().optional(),
      _serviceWorkerResponseSource: text,
      _transferSize: z.number().catch(-1),
      headers: pairs,
      content: z.object({ mimeType: text, text, encoding: text }).nullish(),
    })
    .nullish(),
});
type Entry = z.output<typeof entrySchema>;

const pairsOf = (given: z.output<typeof pairs>): Pair[] => (given ?? []).map(({ name, value }) => [name, value]);

/** Chrome and Safari say so. Playwright shows it by a reply of which no byte was transferred. */
function isFromCache({ _fromCache, _fetchType, request, response }: Entry, countsBytes: boolean): boolean {
  const isNamedSo = /cache/i.test(_fetchType + (response?._serviceWorkerResponseSource ?? ''));
  const tookNoBytes =
    countsBytes && response?._transferSize === 0 && request.method === 'GET' && response.status === 200;
  return Boolean(_fromCache) || isNamedSo || tookNoBytes;
}

async function exchangeOf(entry: Entry, url: URL, countsBytes: boolean): Promise<Exchange> {
  const { request, response, startedDateTime, time, _resourceType } = entry;
  const headers = pairsOf(request.headers);
  const givenType = headerIn(headers, 'content-type');
  const type = givenType ?? (request.postData?.mimeType || (request.postData?.params.length ? FORM : ''));
  const statedLength = Number(headerIn(headers, 'content-length')) || 0;
  const body = await readBody(request.postData, type, statedLength || request.bodySize);
  const isChunked = headerIn(headers, 'transfer-encoding') !== undefined;
  // Tools differ in what `bodySize` counts, so it only says that there was a body.
  const length = body
    ? request.postData?.text
      ? statedLength
      : 0
    : Math.max(statedLength, request.bodySize, Number(isChunked));
  if (body && type && !givenType) headers.push(['Content-Type', type]);
  const lacks = findLack(body, length);
  const content = response?.content ?? { mimeType: '', text: '', encoding: '' };
  const replyHeaders = pairsOf(response?.headers);
  const startMs = Date.parse(startedDateTime) || 0;
  return {
    method: request.method.toUpperCase(),
    origin: url.origin,
    target: url.pathname + url.search,
    headers,
    // What is left of a lost body would only be in the way of its `bodyFile`.
    body: lacks && body && 'text' in body ? undefined : body,
    startMs,
    endMs: startMs + time,
    kind: _resourceType,
    isFromCache: isFromCache(entry, countsBytes),
    lacks,
    reply: {
      status: response?.status,
      type: headerIn(replyHeaders, 'content-type') ?? content.mimeType,
      headers: replyHeaders,
      text: decodeContent(content),
    },
  };
}

/** Those over HTTP, in the order in which they were sent. */
export async function exchangesIn(document: object): Promise<Exchange[]> {
  const parsed = z.object({ log: z.object({ entries: z.array(entrySchema) }) }).safeParse(document);
  if (!parsed.success) {
    const place = z.core.toDotPath(parsed.error.issues[0]?.path ?? []);
    throw new InputError(`It is not a whole HAR file: ${place} is missing or of the wrong kind.`);
  }
  const { entries } = parsed.data.log;
  const countsBytes = entries.some(({ response }) => (response?._transferSize ?? 0) > 0);
  const exchanges = entries.flatMap((entry) => {
    const url = URL.parse(entry.request.url);
    return url && /^https?:$/.test(url.protocol) ? exchangeOf(entry, url, countsBytes) : [];
  });
  return (await Promise.all(exchanges)).sort((a, b) => a.startMs - b.startMs);
}
