import type { Settings } from '../schema.js';
import { SettingError } from './load.js';
import { fill, fillAll, type Lookup } from './placeholders.js';

/** A value handed to a script or plan: JMeter's property `okStatuses` is k6's variable `OK_STATUSES`. */
export interface Parameter {
  name: string;
  value: string;
  /** The scenario key that is lost if the script does not read this. Absent for a value that is only on offer. */
  setting?: string | undefined;
}

/** Tells an engine to accept any certificate. */
export const INSECURE: Parameter = { name: 'insecure', value: 'true' };

export const DEFAULT_TIMEOUT_SECONDS = 60;

export function methodOf(settings: Settings): string {
  return settings.method ?? (settings.body === undefined ? 'GET' : 'POST');
}

/** The request that the settings describe, in the form that both engines take. */
export function requestParameters(settings: Settings, lookup: Lookup): Parameter[] {
  const firstSet = (...keys: (keyof Settings)[]): string | undefined => keys.find((key) => settings[key] !== undefined);
  const parameters: Parameter[] = [];
  const add = (name: string, value: string, setting?: string): number => parameters.push({ name, value, setting });

  if (settings.timeout) add('timeoutSeconds', String(settings.timeout), 'timeout');
  if (settings.okStatuses) add('okStatuses', JSON.stringify(settings.okStatuses), 'okStatuses');
  if (settings.route === undefined) {
    const needsRoute = firstSet('method', 'query', 'headers', 'body', 'waitMs', 'work');
    if (needsRoute) throw new SettingError(needsRoute, `\`${needsRoute}\` needs a \`route\`, such as /orders.`);
    return parameters;
  }

  const method = methodOf(settings);
  if (settings.body !== undefined && (method === 'HEAD' || method === 'OPTIONS')) {
    throw new SettingError('body', `A ${method} request has no body.`);
  }
  add('apipath', pathOf(settings.route, settings, lookup), 'route');
  add('method', method, firstSet('method'));
  add('body', bodyOf(settings.body, lookup), firstSet('body'));
  add('headers', JSON.stringify(headersOf(settings, lookup)), firstSet('headers'));
  // From the template, so that no secret becomes part of a label.
  add('label', `${method} /${settings.route.replace(/^\//, '').split('?')[0]}`);
  return parameters;
}

/** The engines differ on spaces, "#" and other characters that a URL cannot hold, so they get none. */
export function asUrlText(route: string): string {
  return route.replace(/%(?![\da-f]{2})|[^\w%!$&'()*+,./:;=?@~-]/giu, encodeURIComponent);
}

function pathOf(route: string, { query, waitMs, work }: Settings, lookup: Lookup): string {
  const pairs = Object.entries({
    ...fillAll(query, 'query', lookup),
    ...(waitMs !== undefined && { waitMs }),
    ...(work !== undefined && { work }),
  });
  const search = pairs.map((pair) => pair.map(encodeURIComponent).join('=')).join('&');
  const path = asUrlText(fill(route, 'route', lookup, encodeURIComponent));
  // Scripts differ on a slash at its start, so they get none.
  return path.replace(/^\/+/, '') + (search && (path.includes('?') ? '&' : '?')) + search;
}

function bodyOf(body: unknown, lookup: Lookup): string {
  if (body === undefined) return '';
  if (typeof body === 'string') {
    const escapeForJson = (value: string): string => JSON.stringify(value).slice(1, -1);
    return fill(body, 'body', lookup, isJson(body) ? escapeForJson : undefined);
  }
  return JSON.stringify(body, (_, value: unknown) => (typeof value === 'string' ? fill(value, 'body', lookup) : value));
}

export function isJson(body: unknown): boolean {
  return typeof body !== 'string' || /^\s*[[{]/.test(body);
}

function headersOf({ headers, body }: Settings, lookup: Lookup): Record<string, string> {
  const filled = fillAll(headers, 'headers', lookup);
  for (const [name, value] of Object.entries(filled)) {
    filled[name] = value.trim();
    if (/[^\t -~]/.test(value.trim())) {
      throw new SettingError(
        'headers',
        `The header ${name} holds a line break or a character outside ASCII. Encode it.`,
      );
    }
  }
  const hasType = Object.keys(filled).some((name) => name.toLowerCase() === 'content-type');
  if (body === undefined || hasType) return filled;
  return { 'Content-Type': isJson(body) ? 'application/json' : 'text/plain; charset=utf-8', ...filled };
}
