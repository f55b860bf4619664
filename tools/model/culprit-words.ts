import type { Run } from './run.js';
import type { Culprit, RequestTime } from './stacks.js';
import { shortenStatement } from '../text/report/statements.js';
import { counted, list, number, percent } from '../text/words.js';

const doing = { sleep: 'asleep', wait: 'blocked', lock: 'waiting for a lock', io: 'blocked on I/O', cpu: 'computing' };

/** Such as "OrderService.Load (Orders.cs:42)"; undefined where no frame is the user's own. */
export function placeInWords({ function: name, file, line }: Pick<Culprit, 'function' | 'file' | 'line'>) {
  const position = [file, line].filter((part) => part !== null).join(':');
  return name === null ? undefined : file === null ? name : `${name} (${position})`;
}

/** The calls with which code takes a lock of its own. */
const TAKES_LOCK = /Monitor\.|Lock|Mutex|Atomics|acquire|__enter__|flock|lockf/;

/** Whether a wait for a lock under this call of the user's is the affair of the runtime or a package. */
export const isLibraryLock = (call: string | null | undefined) => Boolean(call) && !TAKES_LOCK.test(call!);

/** Such as "blocked in Task.Result". */
export function activityInWords(culprit: Pick<Culprit, 'activity' | 'call' | 'statement' | 'repeats'>): string {
  const { activity, call, statement = '', repeats } = culprit;
  if (activity === 'pool') return `holding the connections of ${statement}`;
  if (activity === 'leak') return `leaking the connections of ${statement}`;
  const times = repeats ? ` ${number(repeats)} times a request` : '';
  if (activity === 'query' || activity === 'reply') return `running ${shortenStatement(statement)}${times}`;
  if (activity === 'http') return `calling ${statement}${times}`;
  if (activity === 'lock') return isLibraryLock(call) ? `${doing.lock} inside ${call}` : doing.lock;
  return call ? `${doing[activity]} in ${call}` : doing[activity];
}

/** A thread's share counts the requests that wait behind it; a call's is its own time. */
export function culpritInWords(culprit: Culprit): string {
  const place = placeInWords(culprit) ?? 'code outside your own';
  const labels = culprit.labels.length > 0 ? ` for ${list(culprit.labels)}` : '';
  const { activity, statement, share } = culprit;
  const who = labels ? `${place},${labels},` : place;
  if (activity === 'reply') return `${who} reads the larger reply with ${shortenStatement(statement!)}.`;
  if (activity === 'leak') return `${who} takes connections from ${statement} and never gives them back.`;
  if (activity === 'pool')
    return `${percent(share)} of the request time goes to waiting for ${statement}. ${who} holds them longest.`;
  const queue = statement === undefined ? ', or to the queue behind that' : '';
  return `${percent(share)} of the request time goes to ${place}, ${activityInWords(culprit)}${labels}${queue}.`;
}

/** The commonest exception that is new in the server's log. */
export function exceptionInWords({ exceptions = [] }: Pick<Run, 'exceptions'>): string | undefined {
  const top = exceptions.find(({ isShared }) => !isShared);
  return top && `The server's log has "${top.text}" ${top.count === 1 ? 'once' : counted(top.count, 'time')}.`;
}

/** What a verdict says of a run's code, in whole sentences: its top culprit, or that no line is to blame. */
export function blameInWords({
  culprits = [],
  diagnoses,
  requestTime,
}: Pick<Run, 'culprits' | 'diagnoses' | 'requestTime'>): string | undefined {
  const [top] = culprits;
  const [main] = diagnoses;
  if (top) return culpritInWords(top);
  const unseen = requestTime && unseenInWords(requestTime);
  return main && main.cause !== 'none' && unseen && main.evidence.includes(unseen) ? unseen : undefined;
}

/** Undefined unless most of the time is in no stack. Beside a long queue, that too may have been queueing. */
export function unseenInWords({ unseen, queued }: RequestTime): string | undefined {
  if (unseen <= 0.5 || queued > unseen / 2) return undefined;
  const where = 'on no thread: in an awaited call, or outside the service';
  return `${percent(unseen)} of the request time was spent ${where}. No stack shows that, so no line is blamed for it.`;
}
