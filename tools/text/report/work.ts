// Queries, replies and memory in words.
import { duration, number, toldApart, verb } from '../words.js';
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

/** Two sentences on a statement that a request sends in a loop, or one on another that it sends more often. */
export function addedQueryInWords(
  call: { statement: string; repeated?: number | undefined },
  site: string | undefined,
): string {
  const { statement, repeated } = call;
  if (repeated === undefined) return `The one that it added most is ${callInWords(call, site)}.`;
  const remedy = /^\W*(select|with)\b/i.test(statement) ? 'Load them in one query' : 'Send them in one batch';
  return `${number(repeated)} ${verb(repeated, 'are', 'is')} ${callInWords(call, site)}. ${remedy}.`;
}

/** What a request does more of, such as "makes 52 queries a request, up from 2". */
export function moreWorkInWords({
  metric,
  calls,
  ...change
}: {
  metric: string;
  from: number;
  to: number;
  calls: number | undefined;
}): string {
  const inWords = metric === 'queries' ? number : metric === 'bytes' ? bytesInWords : duration;
  const [from, to] = toldApart(inWords, change.from, change.to);
  if (metric === 'queries') return `makes ${queriesInWords(to)}, up from ${from}`;
  if (metric === 'bytes') return `replies with ${to}, up from ${from}`;
  const [call, several] = metric === 'http-time' ? ['outgoing call', 'outgoing calls'] : ['query', 'queries'];
  if (calls) return `spends ${to} on ${number(calls)} ${several}${change.from > 0 ? `, up from ${from}` : ''}`;
  return change.from > 0 ? `spends ${to} on one ${call}, up from ${from}` : `spends ${to} on a new ${call}`;
}
