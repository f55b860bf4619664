import { InputError, messageOf } from '../errors.js';
import { parseSeconds } from '../text/durations.js';

/** What counts in a report, and under which labels, as the user wrote it. */
export interface Choice {
  /** Leaves out the requests that start before this time into the run, such as `30s`. */
  from?: string | undefined;
  /** Leaves out those that start at this time or later. */
  to?: string | undefined;
  /** Regular expressions. Only the labels that match one count. */
  include?: string[] | undefined;
  exclude?: string[] | undefined;
  /** `PATTERN=NAME` */
  fold?: string[] | undefined;
  /** A k6 tag, or JMeter's `thread-group`, whose values become the labels. */
  by?: string | undefined;
  /** Of the result files, such as `windows-1251` or `utf-16`. */
  encoding?: string | undefined;
}

/** With the labels of a run's steps, and of those that begin journeys, which are followed whatever becomes of them. */
export type RunChoice = Choice & Partial<Record<'steps' | 'firstSteps', string[] | undefined>>;

const choiceKeys = ['from', 'to', 'include', 'exclude', 'fold', 'by', 'encoding'] as const;

/** The keys of a choice that are set, out of any options or settings. */
export function choiceIn(given: Choice): Choice {
  return Object.fromEntries(choiceKeys.flatMap((key) => (given[key] === undefined ? [] : [[key, given[key]]])));
}

/** One value of a choice, as a message quotes it. */
export const quotedChoice = (key: keyof Choice, value: string) =>
  `--${key} ${/^[\w.-]+$/.test(value) ? value : `'${value}'`}`;

export function quotedChoices(choice: Choice, keys: readonly (keyof Choice)[]): string[] {
  return keys.flatMap((key) => [choice[key] ?? []].flat().map((value) => quotedChoice(key, value)));
}

export function parseOffset(text: string): number {
  const seconds = parseSeconds(text);
  if (seconds !== undefined && seconds >= 0) return seconds;
  throw new InputError('Give a time into the run with its unit, such as 30s or 1m30s.');
}

export function offsetsOf({ from, to }: Choice): { fromSeconds: number; toSeconds: number } {
  return { fromSeconds: from ? parseOffset(from) : 0, toSeconds: to ? parseOffset(to) : Infinity };
}

/** What leaves requests out, in one spelling, so that two runs can be told to count the same. */
export function leftOutBy(choice: Choice): string[] {
  const { fromSeconds, toSeconds } = offsetsOf(choice);
  const spelled = (seconds: number) => (seconds > 0 && seconds < Infinity ? `${seconds}s` : undefined);
  const plain = { ...choice, from: spelled(fromSeconds), to: spelled(toSeconds) };
  return [...new Set(quotedChoices(plain, ['from', 'to', 'include', 'exclude']))];
}

/** Why no run could have a request in the window, if that is so. */
export function windowProblem(choice: Choice): string | undefined {
  const { fromSeconds, toSeconds } = offsetsOf(choice);
  if (fromSeconds < toSeconds) return undefined;
  return `Nothing lies between ${choice.from ?? '0s'} and ${choice.to}. Both count from the start of the run.`;
}

/** A label that is pasted whole also matches, whatever marks it holds. */
export function parsePattern(text: string): RegExp {
  if (text === '') throw new InputError('Give a regular expression, such as Debug|JSR223.');
  try {
    const whole = text.normalize().replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
    return new RegExp(`${new RegExp(text.normalize()).source}|^${whole}$`);
  } catch (error) {
    const reason = messageOf(error).split(': ').at(-1);
    throw new InputError(
      `It is no regular expression (${reason}). Write .* for any text, and \\ before a mark that stands for itself.`,
    );
  }
}

export function parseFold(text: string): { pattern: RegExp; name: string } {
  const [, pattern, name] = /^(.+)=([^=]+)$/s.exec(text) ?? [];
  if (!pattern || !name?.trim()) throw new InputError("Write PATTERN=NAME, such as '/orders/\\d+=/orders/:id'.");
  return { pattern: parsePattern(pattern), name: name.trim() };
}

export function parseTag(text: string): string {
  if (/^\S+$/.test(text)) return text;
  throw new InputError('Give the name of a k6 tag, such as scenario, or thread-group for JMeter.');
}

export function decoderFor(encoding: string) {
  try {
    return new TextDecoder(encoding);
  } catch {
    throw new InputError('Give the name of an encoding, such as windows-1251, gbk, shift_jis or utf-16.');
  }
}

/** Checks a value with `parse`, and keeps it as it was written. */
export const checkedBy =
  (parse: (text: string) => unknown) =>
  (text: string): string => (parse(text), text);
