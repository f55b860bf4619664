// What `loadlab run` takes in place of a scenario file: a URL, or a script or plan.
import { existsSync } from 'node:fs';
import { basename, dirname, extname, resolve } from 'node:path';
import { unescape } from 'node:querystring';
import { InputError } from '../errors.js';
import { engines, type Engine } from '../model/engines.js';
import { masker } from '../text/masks.js';
import { redact } from '../text/redact.js';
import { bodyOf, headersOf } from './curl-flags.js';
import { engineOfScript, readScenario, type ScenarioFile } from './file.js';
import { withoutNames } from './flows/template.js';
import { DEFAULT_SECONDS } from './plan/load-flags.js';
import { asItIs } from './plan/placeholders.js';
import { asUrlText, isJson } from './plan/request.js';
import { secretsOf } from './plan/secrets.js';
import { scenarioSchema } from './schema.js';

interface Flags {
  request?: string | undefined;
  header?: string[] | undefined;
  data?: string[] | undefined;
  url?: string | undefined;
  engine?: Engine | undefined;
  stages?: string | undefined;
  json?: string | undefined;
}

const DEFAULT_USERS = 10;
const WITH_SCHEME = /^[a-z][\w+.-]+:\/\//i;
/** Without a port, a host's name could as well be a misspelt file, and load must not go to a guess. */
const WITHOUT_SCHEME = /^(localhost|\d+(\.\d+){3}|([\w.-]+|\[[\da-f:]+\]):\d+)([/?]|$)/i;

/** The scenario that an argument of `run` stands for. */
export function scenarioOf(argument: string, flags: Flags): ScenarioFile {
  if (WITH_SCHEME.test(argument)) return ofUrl(argument, argument, flags);
  if (WITHOUT_SCHEME.test(argument) && !existsSync(argument)) return ofUrl(argument, `http://${argument}`, flags);

  const engine = engineOfScript(argument);
  const file = engine ? ofScript(argument, engine, flags) : readScenario(argument);
  if (flags.request ?? flags.header ?? flags.data) {
    throw new InputError(
      `-X, -H and -d describe the request to a URL. ${argument} has its own requests: change them there.`,
    );
  }
  return file;
}

function unwritten(argument: string, name: string, settings: object): ScenarioFile {
  const scenario = scenarioSchema.parse(settings);
  const locate = () => redact(argument);
  return { name, path: argument, folder: resolve(), argument, scenario, isUnwritten: true, locate };
}

function ofScript(argument: string, engine: Engine, flags: Flags): ScenarioFile {
  const path = resolve(argument);
  const { title, scriptNoun } = engines[engine];
  if (!existsSync(path)) throw new InputError(`There is no ${title} ${scriptNoun} ${argument}.`);
  if (flags.engine && flags.engine !== engine) {
    throw new InputError(
      `${argument} is a ${title} ${scriptNoun}, which ${engines[flags.engine].title} cannot run. Leave out --engine.`,
    );
  }
  return { ...unwritten(argument, basename(path, extname(path)), { [engine]: path }), path, folder: dirname(path) };
}

function ofUrl(argument: string, address: string, flags: Flags): ScenarioFile {
  const url = URL.parse(address);
  if (!url || !['http:', 'https:'].includes(url.protocol)) {
    throw new InputError(`${redact(argument)} is not an HTTP URL, such as https://api.example.com/orders.`);
  }
  if (flags.url !== undefined)
    throw new InputError('--url is the server of a scenario or script. Leave it out after a URL.');
  refuseOtherMeanings(flags);
  // The shell may have put a variable's value into the path.
  const name = masker(secretsOf({}, []))(url.host + url.pathname.replace(/^\/$/, ''));
  return unwritten(argument, redact(name), {
    url: url.origin,
    ...requestTo(url, flags),
    // Any other flag of the load replaces this one; --stages is refused beside users.
    ...(flags.stages === undefined && { users: DEFAULT_USERS, duration: `${DEFAULT_SECONDS}s` }),
  });
}

/** These flags mean something else to wrk, autocannon or curl. Taken at their word, they would send another request. */
function refuseOtherMeanings({ data = [], request, json = '' }: Flags): void {
  const time = data.find((part) => /^\d+[smh]?$/.test(part));
  if (time && !request) {
    throw new InputError(
      `-d is the request's body, as for curl. For a time, write --duration ${time.replace(/\d$/, '$&s')}; to send "${time}", add -X POST.`,
    );
  }
  if (/^\s*(@|\[|\{\s*["}])/.test(json)) {
    throw new InputError("--json names a file for the report. Give the request's body with -d.");
  }
}

/** The keys of the request. The shell has filled in its variables, so all that is left is sent as it is. */
function requestTo(url: URL, flags: Flags): object {
  const { body, bodyFile } = bodyOf(flags.data);
  const isForm = body !== undefined && !isJson(body);
  const credentials = (url.username || url.password) && unescape(`${url.username}:${url.password}`);
  const given = Object.entries(headersOf(flags.header));
  const implied = Object.entries({
    ...(isForm && { 'Content-Type': 'application/x-www-form-urlencoded' }),
    ...(credentials && { Authorization: `Basic ${Buffer.from(credentials).toString('base64')}` }),
  }).filter(([name]) => !given.some(([other]) => other.toLowerCase() === name.toLowerCase()));
  const quote = (text: string): string => asItIs(bodyFile ? withoutNames(text) : text);
  const request = {
    route: asUrlText(url.pathname + url.search),
    headers: Object.fromEntries([...implied, ...given].map(([name, value]) => [name, quote(value)])),
    ...(flags.request && { method: flags.request }),
    ...(body !== undefined && { body: asItIs(body) }),
  };
  // Only a step can send bytes that are not text.
  return bodyFile ? { flows: [{ name: 'Request', steps: [{ ...request, bodyFile }] }] } : request;
}
