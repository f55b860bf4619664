// Queries, replies and memory in words.
import { number, verb } from '../words.js';
import { shortenStatement } from './statements.js';

const MEBIBYTE = 2 ** 20;

export function bytesInWords(bytes: number): string {
  if (bytes < 999.5) return `${number(bytes)} B`;
  return bytes < 999_500 ? `${number(bytes / 1e3)} kB` : `${number(bytes / 1e6)} MB`;
}

export const queriesInWords = (count: string): string => `${count} ${count === '1' ? 'query' : 'queries'} a request`;

/** Such as "from 36 to 125 MB in 6 s, by 298 kB a request". Megabytes are those of the server's other figures. */
export function growthInWords(growth: Record<'fromBytes' | 'toBytes' | 'seconds' | 'bytesPerRequest', number>): string {
  const [from, to] = [growth.fromBytes, growth.toBytes].map((bytes) => number(bytes / MEBIBYTE));
  return `from ${from} to ${to} MB in ${Math.round(growth.seconds)} s, by ${bytesInWords(growth.bytesPerRequest)} a request`;
}

export const callInWords = ({ statement }: { statement: string }, site: string | undefined): string =>
  `${shortenStatement(statement)}${site ? `, from ${site}` : ''}`;

export const LEAK_REMEDY =
  'Give the connection back on every path, errors included. A larger pool would only run dry later.';

export const loopRemedy = (statement: string): string =>
  /^\W*(select|with)\b/i.test(statement) ? 'Load them in one query.' : 'Send them in one batch.';

/** Two sentences on a statement that a request sends in a loop, or one on another that it sends more often. */
export function addedQueryInWords(
  call: { statement: string; repeated?: number | undefined },
  site: string | undefined,
): string {
  const { statement, repeated } = call;
  if (repeated === undefined) return `The one that it added most is ${callInWords(call, site)}.`;
  return `${number(repeated)} ${verb(repeated, 'are', 'is')} ${callInWords(call, site)}. ${loopRemedy(statement)}`;
}
