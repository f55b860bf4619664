// Keeps passwords, tokens and keys out of the scenario: each becomes a variable of the environment.
import { SHORTEST_SECRET } from '../../text/masks.js';
import { redact } from '../../text/redact.js';
import { isSecretName, isSecretParameter } from '../../text/secret-names.js';
import { hasMark, replaceUnmarked, uniqueNames, valueMark, variableMark, wordsOf } from './draft.js';
import { visitValues, type Replace, type Request, type SentValue } from './request.js';

const NEW_EACH_TIME = /^(x-)?(idempotency-key|request-id|correlation-id)$/i;
/** A shorter secret may be part of another value by chance. */
const SHORTEST_PART = 12;
const TOKEN = /(?=[\w.+/-]*\d)[\w.+/-]{6,}/g;

export function isSecret({ place, name, value }: Omit<SentValue, 'owner'>): boolean {
  if (/^(true|false|)$/.test(value) || place === 'text') return false;
  if (place === 'path') return redact(value) !== value;
  // In a body it is the other half of a value.
  if (name === 'key' && place !== 'query') return redact(value) !== value;
  // A plural that holds a number is a count, as `max_tokens` is.
  if (place === 'number') return isSecretName(name) && !/(?<!s)s$/i.test(name);
  return (
    isSecretName(name) ||
    redact(value) !== value ||
    (place === 'query' && isSecretParameter(name) && value.length >= SHORTEST_SECRET)
  );
}

export function variableNameOf(name: string): string {
  const words = wordsOf(name.replace(/^x-/i, '')).join('_').toUpperCase() || 'SECRET';
  // The system sets these itself, and its values would be sent without a word.
  if (words === 'PWD') return 'PASSWORD';
  return /^(USER(NAME)?|HOST(NAME)?|PATH|HOME|LANG(UAGE)?|TERM|SHELL|OS|TE?MP)$/.test(words) ? `API_${words}` : words;
}

function nameFor({ place, name, owner }: SentValue): string {
  if (place === 'path') return 'TOKEN';
  if (place !== 'header' || !owner) return variableNameOf(name);
  return /^basic$/i.test(owner) ? 'BASIC_AUTH' : 'TOKEN';
}

/** In free text such as XML, the secrets are what a report would mask. */
function replaceMasked(text: string, variableFor: (value: string, name: string) => string): string {
  const [first = '', ...rest] = redact(text).split('***');
  if (redact(text) === text) return text;
  let [result, from] = [first, first.length];
  for (const [index, kept] of rest.entries()) {
    const end = index === rest.length - 1 ? text.length - kept.length : text.indexOf(kept, from + 1);
    const secret = text.slice(from, Math.max(from, end));
    result += (hasMark(secret) ? secret : variableFor(secret, 'SECRET')) + kept;
    from = end + kept.length;
  }
  return result;
}

/** Puts variables in the place of secrets, and remembers each, to find it again inside other values. */
class Secrets {
  private readonly marks = new Map<string, string>();
  /** The lengths of the long secrets, by their first characters. */
  private readonly lengths = new Map<string, Set<number>>();
  private readonly unusedName = uniqueNames('_');
  /** Most values come again and again, and the patterns are slow. */
  private readonly verdicts = new Map<string, boolean>();

  replace: Replace = (sent) => {
    const { place, name, value } = sent;
    if (place === 'text') return this.replaceKnown(replaceMasked(value, this.markFor));
    if (place === 'header' && /^cookie$/i.test(name) && hasMark(value))
      return value.replace(/(?<==)[^;]+/g, (each) => (hasMark(each) ? each : this.markFor(each, 'COOKIE')));
    // Beside a variable, a word such as "Bearer" stays.
    const hideToken = (part: string) => part.replace(TOKEN, (token) => this.markFor(token, nameFor(sent)));
    if (hasMark(value)) return isSecretName(name) ? replaceUnmarked(value, hideToken) : value;
    if (place === 'header' && NEW_EACH_TIME.test(name)) return valueMark('uuid');
    const key = `${place} ${name} ${value}`;
    if (!this.verdicts.has(key)) this.verdicts.set(key, isSecret(sent));
    const isKnown = this.marks.has(value) && /\d/.test(value) && value.length > 5;
    return isKnown || this.verdicts.get(key) ? this.markFor(value, nameFor(sent)) : this.replaceKnown(value);
  };

  private markFor = (value: string, name: string): string => {
    if (!this.marks.has(value)) this.marks.set(value, variableMark(this.unusedName(name)));
    const start = value.slice(0, SHORTEST_PART);
    if (start.length === SHORTEST_PART)
      this.lengths.set(start, (this.lengths.get(start) ?? new Set()).add(value.length));
    return this.marks.get(value)!;
  };

  private replaceKnown(text: string): string {
    let [result, from] = ['', 0];
    for (let at = 0; this.lengths.size > 0 && at <= text.length - SHORTEST_PART; at = Math.max(at + 1, from)) {
      const lengths = this.lengths.get(text.slice(at, at + SHORTEST_PART));
      const secret =
        lengths && [...lengths].map((length) => text.slice(at, at + length)).find((each) => this.marks.has(each));
      if (!secret) continue;
      result += text.slice(from, at) + this.marks.get(secret);
      from = at + secret.length;
    }
    return result + text.slice(from);
  }
}

/** It looks through all requests first, so that a secret is also known where it goes by a harmless name. */
export function secretsIn(requests: Request[], onValue?: (value: string) => void): Replace {
  const { replace } = new Secrets();
  for (const request of requests) {
    visitValues(request, (sent) => {
      onValue?.(sent.value);
      replace(sent);
    });
  }
  return replace;
}
