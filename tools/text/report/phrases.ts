// The parts that a verdict's sentences share.
import { list, named, number } from '../words.js';

export const MOST_NAMES = 4;

export type Outcome = 'met' | 'missed' | 'unknown';

/** A variant's primary figure, with its unit; null if no request succeeded. */
export interface Entry {
  name: string;
  metric: string;
  figure: string | null;
}

/** `interval` is null with one run each. */
export interface Gap {
  ratio: number;
  interval: number[] | null;
}

/** Values of the swept setting. */
export interface Swept {
  setting: string;
  values: string[];
}

const NO_FIGURE = 'no successful request';
export const names = (all: string[]) => list(all.map(named), MOST_NAMES);
export const value = ({ figure }: Entry) => figure ?? NO_FIGURE;
export const figure = (entry: Entry) => (entry.figure === null ? NO_FIGURE : `${entry.metric} ${entry.figure}`);
export const entries = (all: Entry[]) =>
  list(
    all.map((entry, index) => `${named(entry.name)} (${(index === 0 ? figure : value)(entry)})`),
    MOST_NAMES,
  );
export const valuesIn = (all: Entry[]) =>
  list(
    all.map((entry) => `${value(entry)} in ${named(entry.name)}`),
    Infinity,
  );
export function at({ setting, values }: Swept): string {
  const listed = list([...new Set(values)], 5);
  return setting === 'users' ? `at ${listed} ${listed === '1' ? 'user' : 'users'}` : `at ${setting} = ${listed}`;
}
export const over = (runs: number) => (runs === 1 ? 'on one run each' : `over ${runs} runs`);
export const gapIn = ({ ratio, interval }: Gap) =>
  `${number(ratio)} times as high${interval ? `; 95% interval ${interval.map(number).join(' to ')}` : ', on one run'}`;
