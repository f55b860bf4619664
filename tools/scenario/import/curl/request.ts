// The requests that curl would send for these options.
import { unescape } from 'node:querystring';
import { InputError } from '../../../errors.js';
import { addQuery, basicAuth, readAddress, removeDotSegments } from '../address.js';
import { hasMark, variableMark, type Pair } from '../draft.js';
import { FORM, headerIn, isSupported, splitAt, type Request } from '../request.js';
import { encodeField, escapeAsCurl, makeBody, refuseFile } from './body.js';
import { expandGlobs } from './globs.js';
import { findAll, findLast, has } from './options.js';

export interface CurlRequest extends Request {
  origin: string;
  options: Pair[];
}

function makeHeaders(options: Pair[], credentials: string | undefined, sendsData: boolean): Pair[] {
  const given = findAll(options, 'header').map(([, line]) => {
    if (line.startsWith('@')) throw refuseFile('-H @');
    const [name, value] = splitAt(line, ':');
    if (hasMark(name) || (value === undefined && !name.endsWith(';')))
      throw new InputError("One -H is not a header. Write 'Name: value'.");
    // "Name:" takes a header away, and "Name;" sends it empty.
    return { pair: [name.replace(/;$/, '').trim(), value ?? ''] satisfies Pair, isSent: value?.trim() !== '' };
  });
  const cookies = findAll(options, 'cookie').flatMap(([, value]) => value || []);
  if (cookies.some((value) => !value.includes('=') && !hasMark(value))) throw refuseFile('-b');
  const [isJson, bearer, range] = [
    has(options, 'json'),
    findLast(options, 'oauth2-bearer'),
    findLast(options, 'range'),
  ];
  const implied = Object.entries({
    Authorization: bearer ? `Bearer ${bearer}` : credentials && basicAuth(credentials),
    Cookie: cookies.join('; '),
    'User-Agent': findLast(options, 'user-agent'),
    Referer: findLast(options, 'referer')?.replace(/;auto$/, ''),
    Range: range && `bytes=${range}`,
    Accept: isJson && 'application/json',
    'Accept-Encoding': has(options, 'compressed') && 'gzip',
    'Content-Type': isJson ? 'application/json' : sendsData && FORM,
  });
  const named = given.map(({ pair }) => pair);
  return [
    ...given.flatMap(({ pair, isSent }) => (isSent ? [pair] : [])),
    ...implied.flatMap(([name, value]): Pair[] =>
      value && headerIn(named, name.toLowerCase()) === undefined ? [[name, value]] : [],
    ),
  ];
}

function makeRequest(options: Pair[], address: string, folder: string): CurlRequest {
  // No host has a "$", so it is a variable even between single quotes.
  const withVariables = address.replace(/^(\w+:\/\/)?([^/?#@]*)(?=[/?#]|$)/, (start) =>
    start.replace(/\$([A-Za-z_]\w*)/g, (_, name: string) => variableMark(name)),
  );
  const { origin, target: typed, credentials } = readAddress(withVariables);
  const content = makeBody(options, folder);
  const inQuery = has(options, 'get') && content.body && 'text' in content.body ? content.body.text : undefined;
  const body = inQuery === undefined ? content.body : undefined;
  const added = findAll(options, 'url-query').map(([, value]) =>
    value.startsWith('+') ? value.slice(1) : encodeField(value),
  );
  const upload = findLast(options, 'upload-file');
  const squashed = removeDotSegments(typed);
  const target = upload
    ? squashed.replace(/^[^?]*\/(?=\?|$)/, (path) => path + escapeAsCurl(upload.split(/[\\/]/).at(-1)!))
    : squashed;

  const method =
    findLast(options, 'request') ?? (has(options, 'head') ? 'HEAD' : upload ? 'PUT' : body ? 'POST' : 'GET');
  if (!isSupported(method.toUpperCase())) throw new InputError(`A scenario cannot send the method ${method}.`);
  if (body && has(options, 'range')) throw new InputError('With a body, -r is a Content-Range. Give that with -H.');
  const user = findLast(options, 'user') ?? (credentials && unescape(credentials));
  const headers = makeHeaders(options, user, body !== undefined && !upload && !('parts' in body));
  const takesAgentAway =
    findLast(options, 'user-agent') === '' ||
    findAll(options, 'header').some(([, line]) => /^user-agent:\s*$/i.test(line));
  const differs = [
    method !== method.toUpperCase() && 'The method is sent in capitals.',
    has(options, 'path-as-is') && squashed !== typed && 'The path is sent without its "." and "..".',
    has(options, 'location') &&
      has(options, 'request') &&
      !/^(GET|HEAD)$/i.test(method) &&
      'A redirect is followed as by a browser, where curl would keep the method of -X.',
    !Number.isInteger(Number(findLast(options, 'max-time') ?? 0)) && 'Its time-out is rounded up to whole seconds.',
    takesAgentAway && "The engine's own User-Agent is sent.",
  ].filter((sentence) => sentence !== false);
  return {
    options,
    origin,
    method: method.toUpperCase(),
    // With -G, curl passes over --url-query.
    target: addQuery(target, inQuery ?? added.join('&')),
    headers,
    body,
    differs: [...(content.differs ?? []), ...differs],
  };
}

export function makeRequests(options: Pair[], folder: string): CurlRequest[] {
  const addresses = findAll(options, 'url').map(([, address]) => address);
  // A word that lost its quotes would pass for a second address.
  const isEachWhole = addresses.every((address) => /^(https?:\/\/|~loadlab)/i.test(address));
  if (addresses.length === 0 || (addresses.length > 1 && !isEachWhole))
    throw new InputError(
      `A command needs one URL, and this has ${addresses.length || 'none'}. Check its quotes and line ends.`,
    );
  const uploads = findAll(options, 'upload-file');
  if (uploads.length > 0 && (addresses.length > 1 || uploads.length > 1))
    throw new InputError('Give each -T a command of its own, with one URL.');
  return (has(options, 'globoff') ? addresses : addresses.flatMap(expandGlobs)).map((address) =>
    makeRequest(options, address, folder),
  );
}
