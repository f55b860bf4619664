import { bundledApiKeyNames, type Settings } from '../schema.js';
import { withAnyAddress } from './dependencies.js';
import type { Script } from './engine.js';
import { SettingError } from './load.js';
import { fill, fillAll, fromEnvironment, type Lookup } from './placeholders.js';

/** `script` is a target that only the user's own script or plan names. */
export type TargetKind = 'bundled' | 'command' | 'running' | 'script';

type Key = keyof Settings;
const BUNDLED_ADDRESS = '127.0.0.1:5080';
const DOTNET_KEYS: Key[] = ['minThreads', 'processors'];
const START_KEYS: Key[] = [...DOTNET_KEYS, 'env', 'proxy', 'dotnet'];
const SERVER_FILE_KEYS: Key[] = ['clockOffset', 'timeZone'];

/** Where the load will go. A server that the script would not send it to is refused. */
export function targetOf(settings: Settings, script: Script, lookup: Lookup): TargetKind {
  const { url, command, proxy } = settings;
  const named = url === undefined ? undefined : new URL(baseUrlOf(url, withAnyPort(settings, lookup)));
  if (!named || isLoopback(named.hostname)) refuseRemoteGenerators(settings);
  if (!url && !command) {
    // Left alone, a script with an address of its own goes there, as it would under its engine.
    const isForBundledApi = (settings.route ?? settings.flows) !== undefined || script.text.includes(BUNDLED_ADDRESS);
    return script.reads('baseUrl') && isForBundledApi ? 'bundled' : 'script';
  }
  // The run shows where the load goes. This only spares another server a script that cannot know the target.
  const mayRead = script.reads('baseUrl') || /['"`.]BASE_URL\b/.test(script.text);
  if (mayRead || (named && !proxy && mentions(script.text, named))) return command ? 'command' : 'running';
  throw new SettingError(
    url ? 'url' : 'command',
    'The load would not go to this server: the script neither reads BASE_URL (in JMeter, baseUrl) nor names it. ' +
      'Have it read that, or give the `url` that it names.',
  );
}

function refuseRemoteGenerators({ jmeterServers, locustWorkers }: Settings): void {
  const isRemote = (address: string) => !isLoopback(address.replace(/:\d+$/, ''));
  const advice = 'would send the load to itself. Give a `url` that the';
  if (jmeterServers?.some(isRemote))
    throw new SettingError('jmeterServers', `A remote JMeter server ${advice} servers can reach.`);
  if (locustWorkers && isRemote(locustWorkers.listen))
    throw new SettingError('locustWorkers', `A remote Locust worker ${advice} workers can reach.`);
}

/** Whole parts only, since a plan keeps them in separate fields, and example.com is not staging.example.com. */
function mentions(source: string, { host, hostname, port, pathname }: URL): boolean {
  const text = source.toLowerCase();
  const words = new Set(text.split(/[^\w.-]+/));
  const hostsInUrls = [...text.matchAll(/https?:\/\/([\w.:[\]-]+)/g)].map(([, each = '']) => each);
  const hasAddress = hostsInUrls.some((each) => each.startsWith(hostname))
    ? hostsInUrls.includes(host)
    : words.has(hostname) && (!port || words.has(port));
  return hasAddress && (pathname === '/' || source.includes(pathname));
}

/** PORT has no value until a run starts. */
function withAnyPort({ command }: Settings, lookup: Lookup): Lookup {
  return (name) => (command && name === 'PORT' ? '1' : lookup(name));
}

/** Refuses the server settings that cannot take effect on this kind of target. */
export function checkTarget(kind: TargetKind, settings: Settings, lookup: Lookup): void {
  const refuse = (keys: Key[], reason: string): void => {
    const key = keys.find((candidate) => settings[candidate] !== undefined);
    if (key) throw new SettingError(key, `\`${key}\` cannot take effect ${reason}`);
  };

  if (kind !== 'command') refuse(['postgres', 'services'], 'unless loadlab starts your service, with `command`.');
  const atStart = settings.command ? withAnyAddress(settings, lookup) : lookup;
  fillAll(settings.env, 'env', atStart);
  fill(settings.ready ?? '', 'ready', atStart);
  if (settings.command && !settings.url && settings.env?.PORT) {
    throw new SettingError('env', 'loadlab chooses PORT. For a fixed one, give a `url` with that port.');
  }

  if (kind === 'running') {
    const reason = 'on a server that is already running. Remove it';
    refuse(START_KEYS, `${reason}, or let loadlab start the server with \`command\`.`);
    refuse(['queueLimit', 'database'], `${reason}.`);
  }
  if (kind === 'script') {
    const reason = 'while the script names its own server. Give the server as `command` or `url`.';
    refuse([...START_KEYS, ...bundledApiKeyNames, 'ready', 'readyTimeout'], reason);
  }
  if (kind === 'bundled')
    refuse(['ready', 'dotnet', 'insecure'], 'on the bundled API. Give `command` or `url` for your own service.');
  if (kind === 'command') {
    refuse(['queueLimit'], 'on your own service: it is a setting of the bundled API.');
    refuse(['database'], 'on your own service: it is a setting of the bundled API. Use `postgres`.');
    if (/^https:/i.test(settings.url ?? '')) refuse(['proxy'], 'in front of an HTTPS server. Give an http:// `url`.');
    if (settings.dotnet === false) refuse(DOTNET_KEYS, 'on a service that is not .NET.');
    if (settings.proxy === 'nginx-socket') refuse(['proxy'], 'as nginx-socket on your own service. Use nginx.');
  }
  if (!settings.after) refuse(SERVER_FILE_KEYS, "without an `after` command that fetches the server's file.");
  if (kind === 'bundled' || kind === 'command') {
    refuse(SERVER_FILE_KEYS, 'on a server that loadlab starts and records itself.');
  }
}

/** The URL that routes are added to, without a closing slash. */
export function baseUrlOf(template: string, lookup = fromEnvironment): string {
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
