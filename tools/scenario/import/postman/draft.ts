import postman from 'postman-collection';
import { InputError } from '../../../errors.js';
import { isSecretName } from '../../../text/secret-names.js';
import { counted, list } from '../../../text/words.js';
import {
  GENERATED,
  asTemplate,
  findMarks,
  orIfRefused,
  uniqueNames,
  type Draft,
  type DraftStep,
  type ImportOptions,
} from '../draft.js';
import { limitRequests } from '../limits.js';
import { asOneLine } from '../notes.js';
import { isSupported, refuseWrites, stepOf, type Request } from '../request.js';
import { secretsIn } from '../secrets.js';
import { makeRequest, readBehavior } from './request.js';
import { findCaptures, findSetVariables, readScript, steersRun } from './scripts.js';
import { Variables } from './variables.js';

interface Entry {
  request: Request & { origin?: string };
  keys: Partial<DraftStep>;
  isLogin?: boolean;
}

/** The library passes over a URL that has only `raw`, and takes "inherit" for a kind of auth. */
function mendForLibrary(key: string, value: unknown): unknown {
  if (typeof value !== 'object' || !value) return value;
  if (key === 'auth' && 'type' in value && value.type === 'inherit') return undefined;
  return key === 'url' && 'raw' in value && !('host' in value)
    ? { ...postman.Url.parse(String(value.raw)), ...value }
    : value;
}

function readCollection(document: object): postman.Collection {
  const mended = JSON.stringify('collection' in document ? document.collection : document, mendForLibrary);
  try {
    return new postman.Collection(JSON.parse(mended) as postman.CollectionDefinition);
  } catch {
    throw new InputError('It is not a whole Postman collection. Export it again, as v2.1.');
  }
}

function readEntries(collection: postman.Collection, variables: Variables, options: ImportOptions): Entry[] {
  const entries: Entry[] = [];
  const [limit, unusedName] = [limitRequests(), uniqueNames('', GENERATED.keys())];
  const ofLogin = new Set(GENERATED.keys());
  collection.forEachItem((item) => {
    const fill = (text: unknown) =>
      variables.fill(typeof text === 'string' ? text : (JSON.stringify(text ?? undefined) ?? ''), item);
    const method = isSupported(item.request.method) ? item.request.method : 'GET';
    const [before, after] = [readScript(item, 'prerequest'), readScript(item, 'test')];
    for (const variable of findSetVariables(before)) variables.computed.add(variable);
    variables.usedComputed.clear();
    const entry = orIfRefused<Entry>(
      () => ({ request: makeRequest(item, fill), keys: {} }),
      (off) => ({ request: { method, target: '/', headers: [] }, keys: { off } }),
    );
    const { request, keys } = limit(entry);
    for (const variable of findSetVariables(after)) variables.computed.add(variable);
    for (const [variable, path] of findCaptures(after)) {
      variables.computed.delete(variable);
      variables.captured.set(variable, unusedName(variable.replace(/\W/g, '_')));
      (keys.capture ??= {})[variables.captured.get(variable)!] = path;
    }
    const captured = Object.keys(keys.capture ?? {});
    const isLogin =
      captured.some(isSecretName) &&
      /log_?-?in|sign_?-?in|auth|token|session/i.test(request.target) &&
      findMarks(JSON.stringify(request), 'value').every((name) => ofLogin.has(name));
    if (isLogin) for (const name of captured) ofLogin.add(name);
    else keys.off ??= refuseWrites(method, request.target, options);
    request.differs = [
      before !== '' && 'Its pre-request script is not run.',
      steersRun(after) && 'Its script sends or chooses further requests, and is not run.',
      ...[...variables.usedComputed].map((name) => `{{${name}}} is not what a script would have set it to.`),
    ].filter((sentence) => sentence !== false);
    const followRedirects = readBehavior(item).followRedirects ?? true;
    entries.push({ request, isLogin, keys: { name: item.name, ...keys, ...(followRedirects && { followRedirects }) } });
  });
  return entries;
}

function findBusiest(entries: Entry[]): string | undefined {
  const counts = new Map<string, number>();
  for (const { origin } of entries.map(({ request }) => request))
    if (origin) counts.set(origin, (counts.get(origin) ?? 0) + 1);
  return [...counts].sort(([, a], [, b]) => b - a)[0]?.[0];
}

/** One flow, in the order of Postman's collection runner. */
export function fromPostman(document: object, options: ImportOptions): Draft {
  const collection = readCollection(document);
  const variables = new Variables();
  const entries = readEntries(collection, variables, options);
  const work = entries.filter(({ isLogin }) => !isLogin);
  const url = findBusiest(work);
  if (!url)
    throw new InputError(['It holds no request to send, but for a login.', work[0]?.keys.off ?? []].flat().join(' '));
  const kept = work.filter(({ request }) => (request.origin ?? url) === url);
  const replace = secretsIn(entries.map(({ request }) => request));
  // Two requests of one name would be one label.
  const unusedName = uniqueNames(' ');
  const makeStep = ({ request, keys }: Entry): DraftStep => {
    const step = {
      ...stepOf(request, replace),
      ...keys,
      ...(keys.name && { name: unusedName(asOneLine(String(keys.name))) }),
    };
    return (request.origin ?? url) === url ? step : { ...step, route: request.origin + step.route };
  };
  const login = entries.filter(({ isLogin }) => isLogin);
  const elsewhere = new Set(
    login.flatMap(({ request: { origin = url } }) => (origin === url ? [] : asTemplate(origin))),
  );
  const notes = [
    kept.length < work.length && `Left out: ${counted(work.length - kept.length, 'request')} to other servers.`,
    elsewhere.size > 0 && `Each user logs in at ${list([...elsewhere])}, also under another \`url\`.`,
    variables.drawnOnce.size > 0 && `Drawn once, and the same in every journey: ${list([...variables.drawnOnce], 10)}.`,
  ];
  return {
    title: String(collection.name ?? ''),
    url,
    login: login.map(makeStep),
    flows: [{ name: 'Collection', steps: kept.map(makeStep) }],
    notes: notes.filter((note) => note !== false),
  };
}
