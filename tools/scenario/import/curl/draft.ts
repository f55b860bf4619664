import { InputError } from '../../../errors.js';
import { counted } from '../../../text/words.js';
import { asTemplate, type Draft, type DraftStep, type ImportOptions } from '../draft.js';
import { looksLikeJson } from '../json-leaves.js';
import { checkSize, limitRequests } from '../limits.js';
import { FORM, headerIn, stepOf } from '../request.js';
import { secretsIn } from '../secrets.js';
import { pathFrom } from './body.js';
import { findAll, findLast, has, optionsIn, splitAtNext } from './options.js';
import { makeRequests, type CurlRequest } from './request.js';
import { splitCommands } from './shell.js';

const isCurl = (word = ''): boolean => /^curl(\.exe)?$/.test(word);

function readRequests(commands: string[][], folder: string): CurlRequest[] {
  const groups = commands.flatMap((words) => splitAtNext(optionsIn(words.slice(1))));
  // The engine keeps cookies from step to step, as a jar does that one command writes and another reads.
  const jars = new Set(groups.flatMap((options) => findAll(options, 'cookie-jar').map(([, file]) => file)));
  const limit = limitRequests();
  return groups
    .map((options) => options.filter(([name, value]) => name !== 'cookie' || !jars.has(value)))
    .flatMap((options) => makeRequests(options, folder).map(limit));
}

function readTls(requests: CurlRequest[], folder: string): NonNullable<Draft['tls']> {
  const [cert, key] = ['cert', 'key'].map((option) => {
    const [file, other] = new Set(requests.flatMap(({ options }) => findLast(options, option) ?? []));
    if (other) throw new InputError(`A scenario has one --${option}, and its commands have several.`);
    // A drive's letter has a colon too.
    if (file && /..:|\.(p12|pfx)$/i.test(file))
      throw new InputError(
        `A scenario takes --${option} only as a PEM file without a password. Convert it with openssl.`,
      );
    return file && pathFrom(folder, file);
  });
  return { insecure: requests.some(({ options }) => has(options, 'insecure')), ...(cert && { cert, key }) };
}

/** Each request of each curl command in the text is one step. */
export function fromCurl(text: string, { folder }: ImportOptions): Draft {
  checkSize(text.length, 'curl commands');
  const commands = splitCommands(text);
  if (commands.some(([first]) => first?.startsWith('-')))
    throw new InputError('A line starts with an option. End the line before it with a backslash.');
  const all = readRequests(
    commands.filter(([first]) => isCurl(first)),
    folder,
  );
  const url = all[0]?.origin;
  if (!url) throw new InputError('It holds no curl command.');
  const requests = all.filter(({ origin }) => origin === url);
  const replace = secretsIn(requests);
  const steps = requests.map((request): DraftStep => {
    const seconds = Math.ceil(Number(findLast(request.options, 'max-time')));
    return {
      ...stepOf(request, replace),
      ...(seconds > 0 && { timeout: `${seconds}s` }),
      ...(has(request.options, 'location') && { followRedirects: true }),
    };
  });

  const tls = url.startsWith('http:') ? {} : readTls(requests, folder);
  const sendsJsonAsForm = requests.some(
    ({ body, headers }) =>
      body && 'text' in body && looksLikeJson(body.text) && headerIn(headers, 'content-type') === FORM,
  );
  const inOthers = commands.filter(([first, ...rest]) => !isCurl(first) && rest.some(isCurl)).length;
  const notes = [
    all.length > requests.length && `Left out: ${counted(all.length - requests.length, 'command')} to other servers.`,
    inOthers > 0 && `Left out: ${counted(inOthers, 'line')} with curl inside another command, such as a loop.`,
    sendsJsonAsForm && 'As in curl, the JSON is sent as a form. If that is not meant, remove its Content-Type.',
  ];
  return {
    title: asTemplate(url).replace(/^\w+:\/\//, ''),
    url,
    tls,
    login: [],
    flows: [{ name: 'Requests', steps }],
    notes: notes.filter((note) => note !== false),
  };
}
