import type { Role } from '../../model/roles.js';
import type { Mask } from '../../text/masks.js';
import { isSecretName } from '../../text/secret-names.js';
import type { PrometheusSettings } from '../prometheus.js';
import { SettingError } from './load.js';
import { fill, fillAll, type Lookup } from './placeholders.js';

export interface Query {
  name: string;
  query: string;
  role: Role | null;
  unit: string;
}

export interface PrometheusPlan {
  url: string;
  headers: Record<string, string>;
  /** The label matchers of the service whose known metrics are read; null where only `queries` are. */
  matchers: string[] | null;
  queries: Query[];
  processors: number | null;
  /** The credentials, however short, and whether or not they came from the environment. */
  secrets: Mask[];
}

const KEY = 'prometheus';

function addressOf(text: string): string {
  const url = URL.parse(text);
  if (!url || !['http:', 'https:'].includes(url.protocol) || url.search || url.hash) {
    throw new SettingError(KEY, "Prometheus's `url` must be a whole URL with no query, such as https://example.com.");
  }
  if (url.username || url.password) {
    throw new SettingError(KEY, "Give Prometheus's credentials as `token` or in `headers`, not as part of `url`.");
  }
  return url.href.replace(/(\/api\/v1(\/query(_range)?)?)?\/*$/, '');
}

function headersOf({ token, headers }: PrometheusSettings, lookup: Lookup): Record<string, string> {
  if (token && Object.keys(headers ?? {}).some((name) => /^authorization$/i.test(name))) {
    throw new SettingError(KEY, 'Give Prometheus a `token` or an Authorization header, not both.');
  }
  const filled = fillAll({ ...headers, ...(token && { Authorization: `Bearer ${token}` }) }, KEY, lookup);
  const entries = Object.entries(filled).map(([name, value]) => [name, value.trim()] as const);
  const [unfit] = entries.find(([, value]) => /[^\t -~]/.test(value)) ?? [];
  if (unfit) throw new SettingError(KEY, `Prometheus's ${unfit} header holds a line break, or more than ASCII.`);
  return Object.fromEntries(entries);
}

export function planPrometheus(settings: PrometheusSettings, lookup: Lookup): PrometheusPlan {
  const headers = headersOf(settings, lookup);
  const queries = Object.entries(settings.series ?? {}).map(([name, given]) => {
    const { query, role = null, unit = '' } = typeof given === 'string' ? { query: given } : given;
    return { name, query: fill(query, KEY, lookup), role, unit };
  });
  const labels = Object.entries(fillAll(settings.labels, KEY, lookup));
  const selected = labels.map(([name, value]) => `${name}=${JSON.stringify(value)}`);
  // As it comes, Prometheus scrapes itself under this name.
  const unselected = queries.length > 0 ? null : ['job!="prometheus"'];
  return {
    url: addressOf(fill(settings.url, KEY, lookup)),
    headers,
    matchers: selected.length > 0 ? selected : unselected,
    queries,
    processors: settings.processors ?? null,
    secrets: Object.entries(headers)
      .filter(([name, value]) => value && isSecretName(name))
      .map(([, value]) => ({ text: value.replace(/^\w+ +/, ''), shown: '***' })),
  };
}
