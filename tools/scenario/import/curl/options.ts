import { parseArgs } from 'node:util';
import { InputError } from '../../../errors.js';
import type { Pair } from '../draft.js';

// Each is curl's long name, and its letter if it has one. Those of the second lines do not change the request.
const WITH_VALUE = `url request:X header:H data:d data-raw data-ascii data-binary data-urlencode json form:F form-string
  upload-file:T url-query user:u oauth2-bearer cookie:b user-agent:A referer:e max-time:m range:r cert:E key
  output:o write-out:w dump-header:D cookie-jar:c connect-timeout retry retry-delay retry-max-time max-redirs noproxy trace trace-ascii`;
const SWITCHES = `get:G head:I insecure:k compressed location:L globoff:g path-as-is next
  basic silent:s show-error:S verbose:v include:i show-headers fail:f fail-with-body no-buffer:N remote-name:O
  progress-bar:# no-progress-meter http1.1 http2 ipv4:4 disable:q tlsv1.2 ssl-no-revoke retry-all-errors retry-connrefused`;

function optionsOf(names: string, type: 'string' | 'boolean') {
  return names.split(/\s+/).map((each) => {
    const [name = '', short] = each.split(':');
    return [name, { type, ...(short && { short }) }] as const;
  });
}

const OPTIONS = Object.fromEntries([...optionsOf(WITH_VALUE, 'string'), ...optionsOf(SWITCHES, 'boolean')]);

/** By their long names and in order; an address is `url`. An unknown one may change where the load goes, and is refused. */
export function optionsIn(args: string[]): Pair[] {
  return parseArgs({ args, options: OPTIONS, strict: false, tokens: true }).tokens.flatMap((token): Pair[] => {
    if (token.kind === 'option-terminator') return [];
    if (token.kind === 'positional') return [['url', token.value]];
    if (!Object.hasOwn(OPTIONS, token.name))
      throw new InputError(
        `A scenario has nothing for curl's ${token.rawName}. Remove it, if the request works without.`,
      );
    if (OPTIONS[token.name]?.type === 'string' && token.value === undefined)
      throw new InputError(`${token.rawName} has no value.`);
    return [[token.name, token.value ?? '']];
  });
}

export const findLast = (options: Pair[], wanted: string): string | undefined =>
  options.findLast(([name]) => name === wanted)?.[1];
export const findAll = (options: Pair[], ...wanted: string[]): Pair[] =>
  options.filter(([name]) => wanted.includes(name));
export const has = (options: Pair[], wanted: string): boolean => options.some(([name]) => name === wanted);

/** After --next, a command starts afresh. */
export function splitAtNext(options: Pair[]): Pair[][] {
  const groups: Pair[][] = [[]];
  for (const option of options) {
    if (option[0] === 'next') groups.push([]);
    else groups.at(-1)!.push(option);
  }
  return groups;
}
