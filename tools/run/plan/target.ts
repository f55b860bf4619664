import { bundledApiKeyNames, type Settings } from '../scenario/schema.js';
import { SettingError } from './load.js';
import { fill, type Lookup } from './placeholders.js';

/** `script` is a target that only the user's own script or plan names. */
export type TargetKind = 'bundled' | 'command' | 'running' | 'script';

type Key = keyof Settings;
const DOTNET_KEYS: Key[] = ['minThreads', 'processors'];
const START_KEYS: Key[] = [...DOTNET_KEYS, 'env', 'proxy', 'dotnet'];
const SERVER_FILE_KEYS: Key[] = ['clockOffset', 'timeZone'];

/** Where the load will go. A server that the script would not send it to is refused. */
export function targetOf(settings: Settings, source: string, readsBaseUrl: boolean, lookup: Lookup): TargetKind {
  const { url, command, proxy, jmeterServers } = settings;
  const named =
    url === undefined
      ? undefined
      : new URL(baseUrlOf(url, (name) => (command && name === 'PORT' ? '1' : lookup(name))));
  if (
    jmeterServers?.some((server) => !isLoopback(server.replace(/:\d+$/, ''))) &&
    (!named || isLoopback(named.hostname))
  ) {
    throw new SettingError(
      'jmeterServers',
      'A remote JMeter server would send the load to itself. Give a `url` that the servers can reach.',
    );
  }
  if (readsBaseUrl) return command ? 'command' : url ? 'running' : 'bundled';
  if (!url && !command) return 'script';

  const scriptNamesIt =
    named && !proxy && !url?.includes('${PORT}') && source.includes(named.hostname) && source.includes(named.port);
  if (scriptNamesIt) return command ? 'command' : 'running';
  throw new SettingError(
    url ? 'url' : 'command',
    'The load would not go to this server: the script neither reads BASE_URL (in JMeter, baseUrl) nor names it. ' +
      'Have it read that, or give the `url` that it names.',
  );
}

/** Refuses the server settings that cannot take effect on this kind of target. */
export function checkTarget(kind: TargetKind, settings: Settings): void {
  const refuse = (keys: Key[], reason: string): void => {
    const key = keys.find((candidate) => settings[candidate] !== undefined);
    if (key) throw new SettingError(key, `\`${key}\` cannot take effect ${reason}`);
  };

  if (kind === 'running') {
    refuse(
      START_KEYS,
      'on a server that is already running. Remove it, or let loadlab start the server with `command`.',
    );
    refuse(['queueLimit', 'database'], 'on a server that is already running. Remove it.');
  }
  if (kind === 'script') {
    const reason = 'while the script names its own server. Have it read the base URL, or give `url` and `command`.';
    refuse([...START_KEYS, ...bundledApiKeyNames, 'ready', 'readyTimeout'], reason);
  }
  if (kind === 'bundled')
    refuse(['ready', 'dotnet'], 'on the bundled API. Give `command` or `url` for your own service.');
  if (kind === 'command') {
    refuse(['queueLimit', 'database'], 'on your own service: it is a setting of the bundled API.');
    if (settings.dotnet === false) refuse(DOTNET_KEYS, 'on a service that is not .NET.');
    if (settings.proxy === 'nginx-socket') refuse(['proxy'], 'as nginx-socket on your own service. Use nginx.');
  }
  if (!settings.after) refuse(SERVER_FILE_KEYS, "without an `after` command that fetches the server's file.");
  if (kind === 'bundled' || kind === 'command') {
    refuse(SERVER_FILE_KEYS, 'on a server that loadlab starts and records itself.');
  }
}

export function isDotnetService({ dotnet, command = '', minThreads, processors }: Settings): boolean {
  return dotnet ?? (/\bdotnet\b/.test(command) || minThreads !== undefined || processors !== undefined);
}

/** The URL that routes are added to, without a closing slash. */
export function baseUrlOf(template: string, lookup: Lookup): string {
  const url = URL.parse(fill(template, 'url', lookup));
  if (!url || !['http:', 'https:'].includes(url.protocol)) {
    throw new SettingError('url', '`url` must be a whole URL, such as https://api.example.com.');
  }
  if (url.username || url.password)
    throw new SettingError('url', 'Send credentials in `headers`, not as part of `url`.');
  if (url.search || url.hash) throw new SettingError('url', 'Give the query as `query`, not as part of `url`.');
  return url.href.replace(/\/+$/, '');
}

export function isLoopback(host: string): boolean {
  return /^(localhost|127(\.\d+){3}|\[::1\])$/i.test(host);
}
