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

/**
 * A server on this machine if one is listed, since the first is often the one in production. Its base path goes into the
 * routes, where it stays when a `command` or --url takes the place of the scenario's `url`.
 */
export function chooseServer(servers: Api['servers']): { origin: string; basePath: string } {
  const urls = listUrls(servers);
  const url = urls.find((each) => isLoopback(URL.parse(each)?.hostname ?? '')) ?? urls[0] ?? '';
  const [, origin, basePath = ''] = /^(https?:\/\/[^{}@?#/]+)([^{}@?#]*)$/i.exec(url) ?? [];
  if (origin && URL.canParse(url)) return { origin, basePath };
  return {
    origin: variableMark('BASE_URL'),
    basePath: /^(?:(?:\w+:|\{\w+\}:)?\/\/[^/]*|\{\w+\})?(\/[^{}?#]*)$/.exec(url)?.[1]?.replace(/\/$/, '') ?? '',
  };
}

/** Turns each login's URL into a route, if it is on one of the document's servers, so that it moves with the scenario's `url`. */
export function placeLogins({ login, notes }: Draft, servers: Api['servers']): void {
  const here = 'http://target.invalid';
  const own = new Set([here, ...listUrls(servers).map((url) => URL.parse(url)?.origin)]);
  for (const step of login) {
    const url = URL.parse(step.route, `${here}${chooseServer(servers).basePath}/`);
    if (!url) continue;
    const isLocal = own.has(url.origin);
    step.route = (isLocal ? '' : url.origin) + url.pathname + url.search;
    if (!isLocal && !step.off) notes.push(`Each user logs in at ${url.origin}, also under another \`url\`.`);
  }
}
