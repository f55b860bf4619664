// What a report and the terminal show of a failed request: masked, on one line, and cut short.
import type { Reply } from '../model/run-facts.js';
import { knownSecrets } from '../process/secrets.js';
import { masker, SHORTEST_SECRET } from '../text/masks.js';
import { redact, redactValues } from '../text/redact.js';
import { isSecretName } from '../text/secret-names.js';
import { counted } from '../text/words.js';
import type { RecordMasks } from './engines/records.js';
import { isWorthMasking, type Failure, type Secret } from './notes.js';

const KEPT_CHARACTERS = 500;
const MOST_REPLIES = 50;

/** Masks first and cuts last, so that no part of a secret is left. */
function cleanerFor({ secrets = [] }: Failure): (text: string) => string {
  // All that this user has captured, also under harmless names.
  const own = masker(secrets.filter(isWorthMasking).map(([shown, text]) => ({ text, shown })));
  // In a reply to the very user who sent it, even a card's three digits are no chance.
  const short = secrets.filter(([shown, value]) => value && value.length < SHORTEST_SECRET && isSecretName(shown));
  const maskShort = (text: string, [shown, value]: Secret) =>
    text.replace(new RegExp(`(?<![\\w{])${value.replace(/\W/g, '\\$&')}(?![\\w}])`, 'g'), () => shown);
  return (text) => {
    const clean = redact(short.reduce(maskShort, own(knownSecrets().mask(text))))
      .replace(/[\s\p{Cc}]+/gu, ' ')
      .trim();
    return clean.length > KEPT_CHARACTERS ? `${clean.slice(0, KEPT_CHARACTERS)}…` : clean;
  };
}

/** The first reply of each kind of failure. Its cause and label are masked as in the engine's file, so that they still match. */
export function firstReplies(failures: Failure[], masks: RecordMasks): Reply[] {
  const replies = new Map<string, Reply>();
  for (const failure of failures) {
    const { label, cause, reply, isLogin } = failure;
    if (!reply || isLogin || replies.has(cause) || replies.size === MOST_REPLIES) continue;
    const body = cleanerFor(failure)(reply.body);
    replies.set(cause, { cause: masks.failure(cause), label: masks.name(label), status: reply.status, body });
  }
  return [...replies.values()];
}

/** What was sent and what came back, indented to follow a message. */
export function describeExchange(failure: Failure): string {
  const { sent, reply, cause } = failure;
  const clean = cleanerFor(failure);
  const message = (first: string, headers: Record<string, string> = {}, body = '') => [
    first,
    ...Object.entries(redactValues(headers)).map(([name, value]) => `${name}: ${value}`),
    body,
  ];
  const part = (title: string, lines: string[]) =>
    `\n      ${title}${lines
      .map(clean)
      .filter(Boolean)
      .map((line) => `\n        ${line}`)
      .join('')}`;
  return (
    (sent ? part('Sent:', message(`${sent.method} ${sent.url}`, sent.headers, sent.body)) : '') +
    (reply
      ? part('Came back:', message(`HTTP ${reply.status}`, reply.headers, reply.body))
      : part('Nothing came back:', [cause]))
  );
}

export const describeCause = (failure: Failure): string => cleanerFor(failure)(failure.cause);

/** A user who could not log in made no journey, so the load was not the planned one. */
export function loginProblem(failures: Failure[]): { problem: string; output: string } | undefined {
  const logins = failures.filter(({ isLogin }) => isLogin);
  const [first] = logins;
  if (!first) return undefined;
  return {
    problem: `${counted(logins.length, 'user')} could not log in, and so made no journey. The first failed at "${first.label}": ${describeCause(first)}.`,
    output: describeExchange(first),
  };
}
