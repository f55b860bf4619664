import { wholeNumber } from '../csv/numbers.js';
import { UnusableFile } from '../errors.js';

export const TRANSACTION_MESSAGE = 'Number of samples in transaction';
export const URL_LIKE = /^https?:\/\//;

/** The default names, which JMeter follows with the group's number, and in a distributed run puts after the server's. */
export const SET_UP_GROUP = /(^|-)(setUp|tearDown) Thread Group( \d+)?$/;

/** The one tag of JMeter's samples. `group` is a thread's name without the thread's own number. */
export function threadGroupTag(tag: string | undefined, group: string): string | undefined {
  return tag === 'thread-group' ? group.replace(/ \d+$/, '') : undefined;
}

/** JMeter takes a transaction's pauses off its time, which can leave a little less than nothing. */
export function elapsedOf(text: string, isTransaction: boolean): number {
  return isTransaction && /^\s*-\d{1,3}([.,]0{1,2})?\s*$/.test(text) ? 0 : wholeNumber(text);
}

const NO_RESPONSE = 'Non HTTP response code';

export interface Status {
  code: string;
  hasResponse: boolean;
  /** What the code alone says; undefined when there is none. */
  isSuccess: boolean | undefined;
  /** The code is the whole cause of a failure. */
  isHttpError: boolean;
}

export function statusOf(text: string): Status {
  const code = text.trim().replace(/^(\d{3})[.,]0+$/, '$1');
  return {
    code,
    hasResponse: !code.startsWith(NO_RESPONSE),
    isSuccess: code === '' ? undefined : /^[23]\d\d$/.test(code),
    isHttpError: /^[45]\d\d$/.test(code),
  };
}

const TRUE = /^(true|1|yes|y|t|wahr|vrai|verdadero|verdadeiro|vero|waar|истина)$/i;
const FALSE = /^(false|0|no|n|f|falsch|faux|falso|onwaar|ложь)$/i;

/** Spreadsheets save the success column in capitals, and in their own language. */
export function booleanOf(text: string): boolean | undefined {
  return TRUE.test(text.trim()) ? true : FALSE.test(text.trim()) ? false : undefined;
}

/** Undefined where the code is no status of HTTP, as in other samplers and in files without codes. */
export function wasAnswered({ code, hasResponse }: Status): boolean | undefined {
  return !hasResponse || /^0+$/.test(code) ? false : /^[1-9]\d\d$/.test(code) || undefined;
}

/** What to call a failure. */
export function failureOf({ code, hasResponse, isHttpError }: Status, message: string, assertion: string): string {
  if (isHttpError) return `HTTP ${code}`;
  if (message.startsWith(TRANSACTION_MESSAGE) && !assertion.trim()) return 'a sample in the transaction failed';
  if (!hasResponse) {
    const exception = /[\w$]*$/.exec(code.slice(-100))![0];
    const detail = message.replace(/^Non HTTP response message: ?(null$)?/, '');
    return detail ? `${exception}: ${detail}` : exception;
  }
  if (assertion.trim()) return assertion;
  if (/^\d{3}$/.test(code)) return `HTTP ${code}, marked as failed`;
  return `${code} ${message}`.trim() || 'failed';
}

export function presummed(line: number, count: number): UnusableFile {
  return new UnusableFile(
    `holds JMeter's pre-summed Statistical rows (line ${line} stands for ${count} samples), from which no percentile ` +
      'can be had. Run again with mode=StrippedBatch, the default, and bring that file.',
  );
}
