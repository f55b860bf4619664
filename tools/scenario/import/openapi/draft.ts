import { InputError } from '../../../errors.js';
import { list } from '../../../text/words.js';
import { findMarks, orIfRefused, uniqueNames, type Draft, type DraftStep, type ImportOptions } from '../draft.js';
import { limitRequests } from '../limits.js';
import { asOneLine } from '../notes.js';
import { refuseWrites, stepOf, type Request } from '../request.js';
import { secretsIn } from '../secrets.js';
import {
  METHOD,
  documentSchema,
  fieldOf,
  operationSchema,
  parameterSchema,
  pathSchema,
  read,
  resolved,
} from './document.js';
import type { Api, Operation } from './document.js';
import { makeRequest } from './request.js';
import { Security } from './security.js';
import { chooseServer, placeLogins } from './servers.js';

function readOperation(given: unknown, item: Pick<Operation, 'parameters' | 'servers'>, api: Api): Operation {
  const { parameters, servers, ...own } = read(operationSchema, resolved(given, api));
  return { ...own, servers: servers ?? item.servers, parameters: [...(item.parameters ?? []), ...(parameters ?? [])] };
}

function describeRequest(
  place: { method: string; path: string; operation: Operation },
  security: Security,
  api: Api,
  options: ImportOptions,
): { request: Request } & Partial<DraftStep> {
  const { method, operation } = place;
  const [server, own] = [chooseServer(api.servers), chooseServer(operation.servers)];
  const isRelative = operation.servers?.every(({ url }) => /^\/(?!\/)/.test(url));
  const path = (operation.servers?.length ? own : server).basePath + place.path;
  const all = (operation.parameters ?? []).map((node) => read(parameterSchema, resolved(node, api)));
  const parameters = [...new Map(all.map((each) => [`${each.in} ${each.name}`, each])).values()];
  const writes = refuseWrites(method, path, options);
  const credentials = security.listCredentials(operation, !writes);
  const { request, unknown } = makeRequest({ method, path, operation }, parameters, credentials, api);
  const statuses = Object.keys(operation.responses ?? {});
  const redirect = statuses.some((status) => status.startsWith('2'))
    ? undefined
    : statuses.find((status) => /^30[12378]$/.test(status));
  const reasons = [
    writes,
    unknown.length > 0 && `The document has no example for ${list(unknown)}, which needs a value that exists.`,
    isRelative === false && own.origin !== server.origin && 'It belongs to another server.',
  ];
  return {
    request,
    ...(path.includes('{') && { name: `${method} ${path}` }),
    ...(redirect && { expect: { status: Number(redirect) } }),
    off: reasons.filter(Boolean).join(' '),
  };
}

/** A login that no step needs would only ask for a password. */
function switchOffUnused(login: DraftStep[], flows: Draft['flows']): DraftStep[] {
  const used = findMarks(JSON.stringify(flows.filter(({ steps }) => !steps[0]!.off)), 'value');
  return login.map((step) =>
    used.some((name) => step.capture?.[name]) ? step : { ...step, off: 'Only steps that are switched off need it.' },
  );
}

/** Each operation is a flow of one step. */
export function fromOpenApi(document: object, options: ImportOptions): Draft {
  const api = read(documentSchema, document);
  const [security, replace, limit, unusedName] = [new Security(api), secretsIn([]), limitRequests(), uniqueNames(' ')];
  const { origin, basePath } = chooseServer(api.servers);
  const flows: Draft['flows'] = [];
  const unread: string[] = [];
  for (const [path, node] of Object.entries(api.paths ?? {}).filter(([key]) => key.startsWith('/'))) {
    const item = orIfRefused(
      () => read(pathSchema, resolved(node ?? {}, api)),
      () => undefined,
    );
    if (!item) unread.push(path);
    for (const [key, given] of Object.entries(item ?? {}).filter(([each]) => METHOD.test(each))) {
      const method = key.toUpperCase();
      const { request, ...rest } = orIfRefused(
        () => describeRequest({ method, path, operation: readOperation(given, item!, api) }, security, api, options),
        (off) => ({ request: { method, target: basePath + path, headers: [] }, off }),
      );
      const id = fieldOf(given, 'operationId');
      flows.push({
        name: unusedName((typeof id === 'string' && asOneLine(id)) || asOneLine(`${method} ${path}`)),
        steps: [{ ...stepOf(limit(request), replace), ...rest }],
      });
    }
  }
  const notes = unread.length > 0 ? [`Left out, as they are in other files or not valid: ${list(unread, 6)}.`] : [];
  if (flows.length === 0) throw new InputError(['It describes no operation under `paths`.', ...notes].join(' '));
  const login = switchOffUnused(security.listLoginSteps(), flows);
  const draft = { title: api.info.title ?? '', url: origin, login, flows, notes };
  placeLogins(draft, api.servers);
  return draft;
}
