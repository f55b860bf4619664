// The values inside a longer text, and a pattern that would find each in the next reply.

/** A value that runs for as long as its characters are of one class. */
export interface Run {
  text: string;
  at: number;
  /** That class, as a pattern. */
  characters: string;
  isInQuery: boolean;
  /** It is all that stands between two quotes or tags. */
  isDelimited: boolean;
}

const MOST_CONTEXT = 120;
const IN_URL = `[^\\s"'<>&/?#;]`;
/** What stands before a value, its characters, and what follows it. Each takes one pass over a text. */
const SHAPES = [
  { before: '"', characters: '[^"]', after: '"' },
  { before: "'", characters: "[^']", after: "'" },
  { before: '>', characters: '[^<>]', after: '<' },
  { before: '/', characters: IN_URL },
  { before: '=', characters: `[^\\s"'<>&#;]`, isInQuery: true },
  { before: '^|[^\\w.~+/-]', characters: '[\\w.~+/=-]' },
  { before: '[^\\w-]', characters: '[\\w-]' },
  { before: '[^A-Za-z0-9]', characters: '[A-Za-z0-9]' },
];

/** Gives a function that lists the runs of at least this length in a text. */
export function runFinder(shortest: number): (text: string) => Generator<Run> {
  const shapes = SHAPES.map(({ before, characters, after, isInQuery = false }) => ({
    pattern: new RegExp(`(?<=${before})${characters}{${shortest},}${after ? `(?=${after})` : ''}`, 'g'),
    about: { characters, isInQuery, isDelimited: Boolean(after) },
  }));
  return function* (text) {
    for (const { pattern, about } of shapes)
      for (const { 0: found, index } of text.matchAll(pattern)) yield { text: found, at: index, ...about };
  };
}

const escape = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&').replace(/\s+/g, '\\s+');

/** A pattern whose first match in the text is the run: from the value's name if that stands before it, or as short as will do. */
export function makePattern(text: string, run: Run, name: string): string | undefined {
  const before = text.slice(Math.max(0, run.at - MOST_CONTEXT), run.at);
  const starts = [...before.matchAll(/\b[a-z]/gi)].map(({ index }) => index).reverse();
  const named = name ? before.lastIndexOf(name) : -1;
  // A digit in between would be part of another id or token, which changes, and may be secret.
  return [/\d/.test(before.slice(named + name.length)) ? -1 : named, ...starts]
    .filter((start) => start >= 0)
    .map((start) => escape(before.slice(start)))
    .concat(run.at < 2 ? `^${escape(before)}` : [])
    .map((context) => `${context}(${run.characters}+)`)
    .find((pattern) => new RegExp(pattern).exec(text)?.[1] === run.text);
}
