import type { FailureKind } from '../../model/recording.js';

/** A status, or one of Gatling's checks, which only a response can fail. */
const ANSWERED = /^HTTP \d{3}|\.(find|findAll|findRandom|count)\b|, (but actually )?found /;
/** How the HTTP clients of Java and Python, and the system, tell of a connection that gave no response. */
const UNANSWERED =
  /time(d.?)?out|time-out|refused|reset|premature|closed|disconnect|broken.?pipe|unreachable|incomplete.?read|unknown.?host|gaierror|ssl|(connect|connection|socket|io)(exception|error)/i;

/** The failure's text decides only where the file does not say whether it was `answered`. */
export function failureKindOf(text: string, answered?: boolean): FailureKind {
  if (answered ?? ANSWERED.test(text)) return 'answered';
  return answered === false || UNANSWERED.test(text) ? 'unanswered' : 'unclear';
}
