// The body of a recorded request, as far as the recording holds it.
import type { Part } from '../draft.js';
import { encoded, type Request } from '../request.js';

interface PostData {
  text: string;
  encoding: string;
  params: { name: string; value: string; fileName: string; contentType: string }[];
}

const NOT_TEXT = /[\0\uFFFD]/;
const ENCODED = /^(?:[\w.~*!'()+-]|%[\da-f]{2})*$/i;

export const decodeContent = ({ text, encoding }: Pick<PostData, 'text' | 'encoding'>): string =>
  encoding === 'base64' ? Buffer.from(text, 'base64').toString() : text;

/** A browser seldom saves an uploaded file. Then it is only a name, so that a recording cannot choose a file of this machine. */
function makeUpload(filename: string, type: string, text: string): Part {
  const about = type ? { type } : {};
  // A form sends a file input that was left empty as a file without a name.
  if (!filename || (text && !NOT_TEXT.test(text))) return { text, filename, ...about };
  return { file: filename.split(/[\\/]/).at(-1) || 'file', ...about };
}

/** Chrome lists a form's fields as they were sent, and Firefox lists them decoded. */
function joinFields(params: PostData['params'], length: number): string {
  const pairs = params.map(({ name, value }) => [name, value]);
  const asListed = pairs.map((pair) => pair.join('=')).join('&');
  const isEncoded =
    pairs.flat().every((text) => ENCODED.test(text)) && (asListed.includes('%') || asListed.length === length);
  return isEncoded ? asListed : pairs.map((pair) => pair.map(encoded).join('=')).join('&');
}

async function readParts(text: string, params: PostData['params'], type: string): Promise<Request['body']> {
  const form = await new Response(text, { headers: { 'Content-Type': type } }).formData().catch(() => undefined);
  if (!form && params.length === 0) return { text };
  const listed = params.map(({ name, value, fileName, contentType }): [string, Part] => [
    name,
    fileName || value === '(binary)' ? makeUpload(fileName || 'file', contentType, '') : value,
  ]);
  const entries: [string, string | File][] = [];
  form?.forEach((part, name) => entries.push([name, part as string | File]));
  const read = entries.map(async ([name, part]): Promise<[string, Part]> => [
    name,
    typeof part === 'string' ? part : makeUpload(part.name, part.type, await part.text()),
  ]);
  return { parts: form ? await Promise.all(read) : listed };
}

/** `length` is how many bytes the request is known to have had. */
export async function readBody(
  data: PostData | null | undefined,
  type: string,
  length: number,
): Promise<Request['body']> {
  if (!data || (!data.text && data.params.length === 0)) return undefined;
  const text = decodeContent(data);
  if (/^multipart\/form-data/i.test(type)) return readParts(text, data.params, type);
  return { text: text || joinFields(data.params, length) };
}

/** Why it cannot be replayed as it stands. */
export function findLack(body: Request['body'], length: number): string | undefined {
  if (body && 'parts' in body && body.parts.some(([, part]) => typeof part === 'object' && 'file' in part))
    return 'A recording does not hold an uploaded file, so it needs one beside the scenario.';
  if (body && !('text' in body)) return undefined;
  if (body && NOT_TEXT.test(body.text)) return 'Its body is not text, so it needs a `bodyFile`.';
  const isLost = Buffer.byteLength(body?.text ?? '') < length;
  return isLost ? 'The recording does not hold its body whole, so it needs a `bodyFile`.' : undefined;
}
