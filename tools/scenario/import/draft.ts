// What every importer gives. Its text is as it will be sent, apart from marks, and is escaped only when it is written.
import { InputError } from '../../errors.js';
import { withoutNames } from '../flows/template.js';
import { asItIs } from '../plan/placeholders.js';

export type Pair = [name: string, value: string];
/** Of a multipart body. */
export type Part = string | (({ file: string } | { text: string }) & { type?: string; filename?: string });
export type Capture = string | { header?: string; cookie?: string; pattern?: string; decode?: 'html' | 'url' };

export interface DraftStep {
  name?: string;
  method: string;
  route: string;
  headers: Record<string, string>;
  body?: string;
  form?: Record<string, Part | Part[]>;
  bodyFile?: string;
  timeout?: string;
  followRedirects?: boolean;
  capture?: Record<string, Capture>;
  expect?: { status: number };
  think?: string;
  /** Why it is switched off, as a sentence. */
  off?: string | undefined;
  /** How it differs from what its source sends, a sentence each. */
  differs?: string[];
  /** The headers that its source sends, and it does not. */
  leftOut?: string[];
}

export interface Draft {
  title: string;
  url: string;
  /** How the server is trusted, and the client's certificate. */
  tls?: { insecure?: boolean; cert?: string; key?: string };
  login: DraftStep[];
  flows: { name: string; steps: DraftStep[] }[];
  /** What the user should know before running it. */
  notes: string[];
}

export interface ImportOptions {
  /** Where the scenario will be written. */
  folder: string;
  origin?: string | undefined;
  /** Whether the requests of a description that change data are switched on. */
  writes?: boolean | undefined;
}

// A mark stands for a value that is filled in later. It passes unchanged through URL encoding and JSON.
const MARK = /~loadlab-(variable|value)~(\w+)~/g;
export const variableMark = (name: string): string => `~loadlab-variable~${name}~`;
export const valueMark = (name: string): string => `~loadlab-value~${name}~`;
export const hasMark = (text: string): boolean => text.search(MARK) >= 0;
export const isMark = (text: string): boolean => hasMark(text) && text.replace(MARK, '') === '';

/** Changes the text around the marks. */
export const replaceUnmarked = (text: string, replace: (part: string) => string): string =>
  text
    .split(/(~loadlab-\w+~\w+~)/)
    .map((part) => (hasMark(part) ? part : replace(part)))
    .join('');

export const replaceValueMarks = (text: string, replace: (name: string) => string): string =>
  text.replace(MARK, (mark, kind, name: string) => (kind === 'value' ? valueMark(replace(name)) : mark));

export function findMarks(text: string, wanted: 'variable' | 'value'): string[] {
  return [...new Set([...text.matchAll(MARK)].flatMap(([, kind, name = '']) => (kind === wanted ? name : [])))];
}

/** The values that need no capture, by the names of their marks. */
export const GENERATED = new Map([
  ['uuid', 'uuid'],
  ['timestamp', 'timestamp(s)'],
  ['isoTimestamp', 'timestamp(iso)'],
  ['random', 'random(0,1000)'],
]);

/** Marks become `${NAME}` and `{{name}}`, and text that only looks like one of those is escaped. */
export function asTemplate(text: string): string {
  return withoutNames(asItIs(Buffer.from(text).toString())).replace(MARK, (_, kind, name: string) =>
    kind === 'variable' ? `\${${name}}` : `{{${GENERATED.get(name) ?? name}}}`,
  );
}

/** Gives a function that returns `name`, or `name2` if that is taken, and so on. */
export function uniqueNames(separator = '', reserved: Iterable<string> = []): (name: string) => string {
  const taken = new Set(reserved);
  const counts = new Map<string, number>();
  return (name) => {
    let [unused, count] = [name, counts.get(name) ?? 1];
    while (taken.has(unused)) unused = `${name}${separator}${++count}`;
    counts.set(name, count);
    taken.add(unused);
    return unused;
  };
}

/** What cannot be read or sent costs only its own step. */
export function orIfRefused<Made>(make: () => Made, instead: (reason: string) => Made): Made {
  try {
    return make();
  } catch (error) {
    if (error instanceof InputError) return instead(error.message);
    throw error;
  }
}

export const listSteps = ({ login, flows }: Draft): DraftStep[] => [...login, ...flows.flatMap(({ steps }) => steps)];

/** Of `cartId`, `cart_id` or `X-Cart-ID`, in lower case. */
export function wordsOf(name: string): string[] {
  return (name.match(/[A-Z]+(?![a-z])\d*|[A-Z]?[a-z]+\d*/g) ?? []).map((word) => word.toLowerCase());
}
