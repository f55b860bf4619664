import { bundledApiKeyNames, type Settings } from '../scenario/schema.js';
import { SettingError } from './load.js';
import { fill, type Lookup } from './placeholders.js';

/** `script` is a target that only the user's own script or plan names. */
export type TargetKind = 'bundled' | 'command' | 'running' | 'script';

type Key = keyof Settings;
const DOTNET_KEYS: Key[] = ['minThreads', 'processors'];
const START_KEYS: Key[] = [...DOTNET_KEYS, 'env', 'proxy', 'dotnet'];
const SERVER_FILE_KEYS: Key[] = ['clockOffset', 'timeZone'];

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
