// An address as people type it: perhaps without a scheme, and with variables in any part.
import { InputError } from '../../errors.js';
import { hasMark } from './draft.js';
import { splitAt } from './request.js';

const ADDRESS = /^(?:(\w+|~[\w~-]+~):\/\/)?(?:([^/?#]*)@)?([^/?#]*)([^#]*)/;

function readOrigin(scheme: string | undefined, host: string): string {
  // A variable at the start holds the scheme too, as in $BASE_URL/orders.
  if (hasMark(host) && !scheme) return /^~[^:]*$/.test(host) ? host : `http://${host}`;
  const typed = `${scheme ?? 'http'}://${host}`;
  const url = hasMark(typed) ? typed : URL.parse(typed)?.origin;
  if (url && /^(https?:|~)/i.test(url) && !/[{}]/.test(host)) return url;
  throw new InputError('Its address is not an HTTP URL, such as https://api.example.com/orders.');
}

/** By RFC 3986, as clients do before they send a path. */
export function removeDotSegments(target: string): string {
  const [path, query] = splitAt(target, '?');
  const kept: string[] = [];
  const segments = path.split('/').slice(1);
  for (const [index, segment] of segments.entries()) {
    if (segment === '..') kept.pop();
    if (segment !== '.' && segment !== '..') kept.push(segment);
    else if (index === segments.length - 1) kept.push('');
  }
  return `/${kept.join('/')}${query === undefined ? '' : `?${query}`}`;
}

export function readAddress(address: string): { origin: string; target: string; credentials: string | undefined } {
  const [, scheme, credentials, host = '', path = ''] = ADDRESS.exec(address.trim())!;
  return { origin: readOrigin(scheme, host), target: path.startsWith('/') ? path : `/${path}`, credentials };
}

export const addQuery = (target: string, query: string): string =>
  query ? target + (!target.includes('?') ? '?' : /[?&]$/.test(target) ? '' : '&') + query : target;

export const basicAuth = (credentials: string): string => `Basic ${Buffer.from(credentials).toString('base64')}`;
