// Which of a document's servers gets the load, and where its login is.
import { isLoopback } from '../../plan/target.js';
import { variableMark, type Draft } from '../draft.js';
import type { Api } from './document.js';

const listUrls = (servers: Api['servers']): string[] =>
  (servers ?? []).map(({ url, variables }) =>
    url
      .replace(/\{([^{}]+)\}/g, (whole, name: string) => variables?.[name]?.default ?? whole)
      .replace(/(?<!\/)\/+$/, ''),
  );

/** A server on this machine if one is listed, since the first is often the one in production. */
export function chooseUrl(servers: Api['servers']): string {
  const urls = listUrls(servers);
  const url = urls.find((each) => isLoopback(URL.parse(each)?.hostname ?? '')) ?? urls[0] ?? '';
  if (/^https?:\/\/[^{}@?#]+$/i.test(url) && URL.canParse(url)) return url;
  return variableMark('BASE_URL') + (/^(?:(?:\w+:|\{\w+\}:)?\/\/[^/]*|\{\w+\})?(\/[^{}?#]*)$/.exec(url)?.[1] ?? '');
}

/**
 * Turns each login's URL into a route, if it is on one of the document's servers, so that it moves with the scenario's `url`.
 * For one beside the base path, that path goes from `url` into the routes.
 */
export function placeLogins(draft: Draft, servers: Api['servers']): void {
  const [, origin = '', basePath = ''] = /^((?:\w+:\/\/)?[^/]*)(.*)/s.exec(draft.url)!;
  const here = 'http://target.invalid';
  const own = new Set([here, ...listUrls(servers).map((url) => URL.parse(url)?.origin)]);
  const local = draft.login.filter((step) => {
    const url = URL.parse(step.route, `${here}${basePath}/`);
    const isLocal = url && own.has(url.origin);
    if (url) step.route = (isLocal ? '' : url.origin) + url.pathname + url.search;
    if (url && !isLocal && !step.off)
      draft.notes.push(`Each user logs in at ${url.origin}, also under another \`url\`.`);
    return isLocal;
  });
  if (local.every(({ route }) => route.startsWith(`${basePath}/`))) {
    for (const step of local) step.route = step.route.slice(basePath.length);
    return;
  }
  draft.url = origin;
  for (const step of draft.flows.flatMap(({ steps }) => steps)) step.route = basePath + step.route;
}
