// Holds a verdict to its length, by whole sentences.
import { countWords, shortenName } from './brief.js';
import { statementsInWords, type Statement } from './verdict.js';

const MOST_ANSWER_WORDS = 45;
const MOST_SIBLINGS = 100;

/** The keys under which a statement has text of the user's. */
const OF_USERS = new Set('name names label against subject error errors budget budgets setting values'.split(' '));

function mapNames<Value>(value: Value, change: (name: string) => string, key = ''): Value {
  if (typeof value === 'string') return OF_USERS.has(key) ? (change(value) as Value) : value;
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map((each: unknown) => mapNames(each, change, key)) as Value;
  return Object.fromEntries(Object.entries(value).map(([own, each]) => [own, mapNames(each, change, own)])) as Value;
}

export interface Draft {
  /** The weightiest first. */
  statements: readonly Statement[];
  /** A few words on all that went wrong, for when the statements have no room to say it in full. */
  tally: readonly Statement[];
  /** A side of a comparison has one run. */
  isSingleRun: boolean;
  /** Those of the variants and labels. */
  names: readonly string[];
}

/**
 * Says all statements, with the extras that there is room for, and long names shortened if it has to. Where even that
 * is too long, it says the first statements and the tally.
 */
export function fitAnswer({ statements, tally, isSingleRun, names }: Draft): { text: string; said: Statement[] } {
  const siblings = [...new Set(names)].slice(0, MOST_SIBLINGS);
  const inWords = (said: readonly Statement[], nameWords: number) => {
    const text = statementsInWords(mapNames(said, (name) => shortenName(name, nameWords, siblings)));
    // The statement that says so may be one that had no room.
    const isCut = !needed.every((each) => said.includes(each));
    return isCut && isSingleRun && !/\bone (run|search)\b/.test(text) ? `${text} That rests on one run.`.trim() : text;
  };
  const fits = (said: readonly Statement[], nameWords: number) =>
    countWords(inWords(said, nameWords)) <= MOST_ANSWER_WORDS;
  const needed = statements.filter(({ isExtra }) => !isExtra);
  const starts = needed.map((_, count) => [...needed.slice(0, count), ...tally]).reverse();
  const attempts = [
    ...[needed, ...starts.slice(0, -1)].flatMap((said) => [Infinity, 4].map((nameWords) => ({ said, nameWords }))),
    ...[needed, ...starts.slice(-2)].map((said) => ({ said, nameWords: 1 })),
  ];
  const { said: least, nameWords } = attempts.find(({ said, nameWords }) => fits(said, nameWords))!;
  let said = least;
  for (const extra of least === needed ? statements.filter(({ isExtra }) => isExtra) : []) {
    const longer = statements.filter((each) => each === extra || said.includes(each));
    if (fits(longer, nameWords)) said = longer;
  }
  return { text: inWords(said, nameWords) || 'The variants are too many for a short answer: see the table.', said };
}
