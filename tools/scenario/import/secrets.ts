// Keeps passwords, tokens and keys out of the scenario: each becomes a variable of the environment.
import { SHORTEST_SECRET } from '../../text/masks.js';
import { redact } from '../../text/redact.js';
import { isSecretName, isSecretParameter } from '../../text/secret-names.js';
import { hasMark, unusedName, valueMark, variableMark, wordsOf } from './draft.js';
import { stepOf, type Replace, type Request, type SentValue } from './request.js';

const NEW_EACH_TIME = /^(x-)?(idempotency-key|request-id|correlation-id)$/i;
/** A shorter secret may be part of another value by chance. */
const SHORTEST_PART = 12;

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
  const words = wordsOf(name.replace(/^x-/i, '')).join('_').toUpperCase();
  // The shell has its own PWD, which would be sent without a word.
  return words === 'PWD' ? 'PASSWORD' : words || 'SECRET';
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

/** It looks through all requests first, so that a secret is also known where it goes by a harmless name. */
export function secretsIn(requests: Request[]): Replace {
  const names = new Map<string, string>();
  const variableFor = (value: string, name: string): string => {
    if (!names.has(value)) names.set(value, unusedName(name, names.values(), '_'));
    return variableMark(names.get(value)!);
  };
  const replace: Replace = (sent) => {
    const { place, name, value } = sent;
    if (place === 'text') return withKnown(replaceMasked(value, variableFor));
    if (hasMark(value)) return value;
    if (place === 'header' && NEW_EACH_TIME.test(name)) return valueMark('uuid');
    if (isSecret(sent) || (names.has(value) && /\d/.test(value) && value.length > 5))
      return variableFor(value, nameFor(sent));
    return withKnown(value);
  };
  const withKnown = (text: string): string =>
    [...names].reduce(
      (result, [secret, name]) =>
        secret.length < SHORTEST_PART ? result : result.replaceAll(secret, variableMark(name)),
      text,
    );
  for (const request of requests) stepOf(request, replace);
  return replace;
}
