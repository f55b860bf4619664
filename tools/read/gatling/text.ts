// simulation.log as text, which Gatling wrote from 2.0 to 3.12. Versions differ in the fields before a record's name.
import type { Collector } from '../collect/collector.js';
import type { ResultFormat } from '../format.js';
import { lineScanner } from '../lines.js';
import { Events } from './events.js';

const TYPES = ['REQUEST', 'USER', 'GROUP', 'RUN', 'ERROR', 'ASSERTION'];
const RECOGNISED = /^(?:[^\t\n]*\t[^\t\n]*\t)?(?:RUN\t.*\t[2-9]\.\d|REQUEST\t.*\t\d{13}\t(?:OK|KO)\b)/m;
/** Java's least long, as the end of a message that a WebSocket or event stream received unasked. */
const NO_END = '-9223372036854775808';

const isStatus = (field = ''): boolean => field === 'OK' || field === 'KO';
const numberIn = (field = ''): number => (/^-?\d+$/.test(field) ? Number(field) : NaN);
const groupsIn = (field = ''): string[] => (field === '' ? [] : field.split(','));

/**
 * Scenario (up to 2.3), user (up to 3.3), groups, name, times, status, message.
 * Up to 2.1 there were four times: sending and receiving each had two.
 */
function takeRequest(events: Events, fields: string[], times: number): string | undefined {
  const at = fields.findIndex(
    (field, index) => isStatus(field) && index > times + 1 && /\d{13}$/.test(fields[index - 1]!),
  );
  if (at < 0) return 'it has no times and status';
  if (fields[at - 1] === NO_END) return undefined;
  const [groups, name = '', start] = fields.slice(at - times - 2);
  const message = fields[at + 1] ?? '';
  const [user, scenario] = fields.slice(0, at - times - 2).reverse();
  return events.request(
    [...groupsIn(groups), name],
    numberIn(start),
    numberIn(fields[at - 1]),
    fields[at] === 'OK',
    message,
    { scenario, user },
  );
}

/** Groups, start, end, the latency of its requests, and last its status. */
function takeGroup(events: Events, fields: string[]): string | undefined {
  const at = fields.findIndex((field, index) => /^\d{13}$/.test(field) && /^\d{13}$/.test(fields[index + 1] ?? ''));
  if (at < 1 || !isStatus(fields.at(-1))) return 'it has no times and status';
  return events.group(groupsIn(fields[at - 1]), numberIn(fields[at]), numberIn(fields[at + 2]), fields.at(-1) === 'OK');
}

/** Scenario, user (up to 3.3), START or END, then its time; up to 3.3, the user's start came before that. */
function takeUser(events: Events, fields: string[]): string | undefined {
  const at = fields.findLastIndex((field) => field === 'START' || field === 'END');
  const time = fields[at] === 'START' ? fields[at + 1] : fields.at(-1);
  if (at < 0 || !/^\d{13}$/.test(time ?? '')) return 'it has no event and time';
  return events.user(fields[at] === 'START', Number(time), {
    scenario: fields[0],
    user: at > 1 ? fields[1] : undefined,
  });
}

function take(events: Events, line: string): string | undefined {
  const all = line.split('\t');
  // Up to 2.1 the type came third.
  const at = TYPES.includes(all[0]!) ? 0 : 2;
  const [type, fields] = [all[at], all.toSpliced(at, 1)];
  if (type === 'REQUEST') return takeRequest(events, fields, at === 0 ? 2 : 4);
  // 2.3 files its errors, a message and a time, under GROUP.
  const isMisfiled =
    type === 'GROUP' && at === 0 && fields.length === 2 && /^\d{13}$/.test(fields[1]!) && /\s/.test(fields[0]!);
  if (type === 'ERROR' || isMisfiled) return events.error();
  if (type === 'GROUP') return takeGroup(events, fields);
  if (type === 'USER') return takeUser(events, fields);
  if (type === 'RUN') return events.run();
  return type === 'ASSERTION' ? undefined : "it is none of Gatling's records";
}

function createScanner(collector: Collector) {
  const events = new Events(collector);
  return lineScanner(collector, { take: (line) => take(events, line) });
}

export const gatlingText: ResultFormat = (head) => {
  if (!RECOGNISED.test(new TextDecoder().decode(head))) return undefined;
  return { engine: 'gatling', preamble: { bytes: 0, lines: 0 }, timeResolutionMs: 1, createScanner };
};
