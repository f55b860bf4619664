// Which values a scenario shows to be secret.
import { isAbsolute } from 'node:path';
import { unescape } from 'node:querystring';
import { SHORTEST_IN_A_WORD, type Mask } from '../../text/masks.js';
import { isSecretName, isSecretParameter, isSecretWord } from '../../text/secret-names.js';
import type { Settings } from '../schema.js';

type Field = [name: string, value: string];

/** Such as "dev", "admin" or "password". Masking it would garble labels, and so give it away. */
const isPlainWord = (value: string): boolean =>
  /^[a-z]*$/i.test(value) && (value.length < SHORTEST_IN_A_WORD || isSecretWord(value));
export const isSwitch = (value: string): boolean => /^(true|false|none|null)$/i.test(value);
const isWrittenOut = (value: string): boolean => !/\$\{|\{\{/.test(value);

/** The parts that a server may repeat: the whole, the token after "Bearer", a cookie's value, or Basic's password. */
function partsOf(whole: string): string[] {
  const parts = [whole, ...(whole.match(/(?<=^\w+ |=)[^\s;]+/g) ?? [])];
  const decoded = parts.map((part) => (/^[A-Za-z\d+/]+=*$/.test(part) ? Buffer.from(part, 'base64').toString() : ''));
  return [...parts, ...decoded.flatMap((text) => /^[ -9;-~]*:([^\p{C}\ufffd]+)$/u.exec(text)?.[1] ?? [])];
}

/** The password in an address or a connection string, whatever that is called. */
function passwordsIn(value: string): string[] {
  const settings = [...value.matchAll(/(?<=^|[;?&\s])([\w.-]+)=([^;&\s]+)/g)];
  return [
    ...(value.match(/(?<=:\/\/[^\s/:@]*:)[^\s/]+(?=@)/g) ?? []).map((text) => unescape(text)),
    ...settings.flatMap(([, name, text]) => (isSecretName(name!) ? text! : [])),
  ];
}

function secretPartsOf([name, value]: Field): Field[] {
  // The shell's own PWD is a folder.
  const isNamed = isSecretName(name) && !(name === 'PWD' && isAbsolute(value));
  return (isNamed ? partsOf(value.trim()) : passwordsIn(value)).map((part) => [name, part]);
}

function fieldsIn(node: unknown, name = ''): Field[] {
  if (typeof node === 'object' && node !== null) {
    return Object.entries(node).flatMap(([key, value]) =>
      fieldsIn(value, Array.isArray(node) || (key === 'text' && isSecretName(name)) ? name : key),
    );
  }
  if (typeof node !== 'string' && typeof node !== 'number') return [];
  if (name === 'route') return [...new URLSearchParams(String(node).split('?')[1])];
  if (name !== 'body') return [[name, String(node)]];
  try {
    return fieldsIn(JSON.parse(String(node)));
  } catch {
    return [...new URLSearchParams(String(node))];
  }
}

function requestsOf(settings: Settings): Record<string, unknown>[] {
  const { login = [], flows = [] } = settings;
  return [settings, ...login, ...flows, ...flows.flatMap(({ steps }) => steps)];
}

/** Variables and headers whose names say that they are secret. */
function namedSecretsOf({ env, parameters, headers, services = {} }: Settings): Field[] {
  return [process.env, env, parameters, headers, ...Object.values(services).map((service) => service.env)]
    .flatMap((values) => fieldsIn(values))
    .filter(([, value]) => !value.includes('${'))
    .flatMap(secretPartsOf);
}

/** Each is shown as `${NAME}`, a further one of that name as `${NAME_2}`, so that labels which differ only in it stay two. */
function masksOf(fields: Field[], around = (_name: string, text: string): string => text): Mask[] {
  const valuesByName = new Map<string, string>();
  return fields.map(([name, value]) => {
    const word = name.replace(/\W/g, '_');
    let own = word;
    for (let count = 2; (valuesByName.get(own) ?? value) !== value; count++) own = `${word}_${count}`;
    valuesByName.set(own, value);
    return { text: around(name, value), shown: around(name, `\${${own}}`) };
  });
}

/**
 * What is masked everywhere, labels included: each variable that the scenario or the script takes from the environment,
 * the variables and headers with a secret's name, and such a parameter where a route spells it out.
 */
export function secretsOf(settings: Settings, scriptVariables: string[]): Mask[] {
  const mentioned = JSON.stringify(settings).match(/(?<=\$\{)\w+(?=\})/g) ?? [];
  const taken = [...mentioned, ...scriptVariables].map((name): Field => [name, process.env[name]?.trim() ?? '']);
  const variables = [...taken, ...namedSecretsOf(settings)].filter(([, value]) => !isPlainWord(value));
  const inRoutes = requestsOf(settings)
    .flatMap(({ route }) => fieldsIn({ route }))
    .filter(([name, value]) => isSecretParameter(name) && isWrittenOut(value) && !isPlainWord(value));
  return [...masksOf(variables), ...masksOf(inRoutes, (name, text) => `${name}=${text}`)];
}

/** What is masked besides in logs and replies: whatever a request sends under a secret's name, and short words too. */
export function textSecretsOf(settings: Settings): Mask[] {
  const sent = requestsOf(settings)
    .flatMap(({ route, query, headers, form, body }) => fieldsIn({ route, query, headers, form, body }))
    .flatMap(([name, value]) => value.split(/\{\{.*?\}\}/).map((piece): Field => [name, piece]))
    // What is left of "Bearer {{token}}".
    .filter(([, value]) => !/^\w+[ =]$/.test(value))
    .map(([name, value]): Field => [name, value.replace(/\$\{(\w+)\}/g, (_, key: string) => process.env[key] ?? '')])
    .flatMap(secretPartsOf);
  return [...masksOf(namedSecretsOf(settings)), ...sent.map(([, text]) => ({ text, shown: '***' }))].filter(
    ({ text }) => !isSwitch(text),
  );
}
