// Reads what `init --from` names, and hands it to the importer of its format.
import { isUtf8 } from 'node:buffer';
import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { basename } from 'node:path';
import { InputError } from '../../errors.js';
import { fromCurl } from './curl/draft.js';
import { readDocument } from './document.js';
import type { Draft, ImportOptions } from './draft.js';
import { fromHar } from './har/draft.js';
import { checkSize } from './limits.js';
import { fromOpenApi } from './openapi/draft.js';
import { makeRunnable } from './runnable.js';

/** At the start of a line, or after a prompt. */
const CURL = /^[ \t]*(?:[$>&] +|(?:PS )?(?:[A-Z]:\\|\/)[^>\n]*> *)?(?=curl(?:\.exe)?\s)/gm;
const FORMATS = 'a curl command, a HAR file, an OpenAPI or Swagger document or a Postman collection';

async function readBytes(from: string): Promise<Buffer> {
  if (from !== '-') checkSize((await stat(from)).size, 'JSON');
  const chunks: Buffer[] = [];
  let length = 0;
  // A pipe has no size until it is read.
  for await (const chunk of (from === '-' ? process.stdin : createReadStream(from)) as AsyncIterable<Buffer>) {
    checkSize((length += chunk.length), 'JSON');
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

async function readText(from: string): Promise<string> {
  const bytes = await readBytes(from).catch((error: NodeJS.ErrnoException) => {
    if (error instanceof InputError) throw error;
    if (/^\w+:\/\//.test(from)) throw new InputError('loadlab fetches nothing. Save it as a file, and name that.');
    throw new InputError(
      error.code === 'ENOENT'
        ? `There is no such file. Name one with ${FORMATS}.`
        : `It cannot be read (${error.code}).`,
    );
  });
  // As Windows PowerShell's ">" writes it.
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return new TextDecoder('utf-16le').decode(bytes);
  if (!isUtf8(bytes) || bytes.includes(0))
    throw new InputError('It is not UTF-8 text. Unpack it, or save it as UTF-8.');
  return new TextDecoder().decode(bytes);
}

async function makeDraft(text: string, options: ImportOptions): Promise<Draft> {
  // A document's descriptions may show curl commands.
  const isDocument = /^\s*\{|(^|\n|\r)["']?(openapi|swagger)["']?\s*:/.test(text);
  const document = isDocument ? readDocument(text) : {};
  if (options.writes && (!isDocument || 'log' in document))
    throw new InputError(
      '--writes is for OpenAPI, Swagger and Postman. From curl or a HAR file, writes are always sent.',
    );
  if ('log' in document) return fromHar(document, options);
  if (options.origin) throw new InputError('--origin chooses among the servers of a HAR file, which this is not.');
  if ('openapi' in document) return fromOpenApi(document, options);
  // The libraries of these two are slow to load.
  if ('swagger' in document) return fromOpenApi((await import('./openapi/swagger.js')).upgrade(document), options);
  if ('item' in document || 'collection' in document)
    return (await import('./postman/draft.js')).fromPostman(document, options);
  if ('requests' in document || '_postman_variable_scope' in document)
    throw new InputError(
      "It is a Postman environment, or a collection in Postman's first format. Export the collection as v2.1.",
    );
  const start = isDocument ? -1 : text.search(CURL);
  if (start >= 0)
    return fromCurl(
      text
        .slice(start)
        .split(/^[ \t]*```/m, 1)[0]!
        .replace(CURL, ''),
      options,
    );
  if (!isDocument && /"(openapi|swagger|log|item)"\s*:/.test(text))
    throw new InputError('Remove the text around its JSON.');
  if (/Invoke-(WebRequest|RestMethod)/.test(text))
    throw new InputError(
      'It is PowerShell\'s own request, and not curl. In the browser, choose "Copy as cURL (bash)".',
    );
  const hint = /^[ \t]*(await )?fetch\(/m.test(text) ? ' In the browser, choose "Copy as cURL".' : '';
  throw new InputError(`It is not ${FORMATS}.${hint}`);
}

/** `from` is a file, "-" for standard input, or a curl command itself. */
export async function importFrom(from: string, options: ImportOptions): Promise<{ draft: Draft; source: string }> {
  const isCommand = from.search(CURL) >= 0 && /\s-|\/\/|:\d/.test(from);
  const shown = isCommand ? 'a curl command' : from === '-' ? 'standard input' : from;
  try {
    const draft = await makeDraft(isCommand ? from : await readText(from), options);
    makeRunnable(draft, options.folder);
    return { draft, source: basename(shown) };
  } catch (error) {
    if (error instanceof InputError) throw new InputError(`Cannot import ${shown}: ${error.message}`);
    throw error;
  }
}
