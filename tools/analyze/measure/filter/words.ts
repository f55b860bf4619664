import { quotedChoices, type Choice } from '../../../model/choice.js';
import type { Recording } from '../../../model/recording.js';
import { describeSeconds } from '../../../text/durations.js';
import { counted, list, number } from '../../../text/words.js';

/** Counts of requests. `failed` is of those that were left out. */
export type Counts = Record<'kept' | 'early' | 'late' | 'leftOut' | 'failed', number>;

function namesIn(names: string[]): string {
  const quoted = names.map((name) => `"${name}"`);
  return list(quoted.length > 6 ? [...quoted.slice(0, 5), 'others'] : quoted, Infinity);
}

/** Null when nothing was left out. */
export function leftOutInWords(choice: Choice, counts: Counts, { choiceNotes, checks }: Recording): string | null {
  const { kept, early, late, leftOut, failed } = counts;
  const names = choiceNotes?.leftOutNames ?? [];
  const parts = [
    early > 0 && `${number(early)} that began before ${choice.from}`,
    late > 0 && `${number(late)} that began at ${choice.to} or later`,
    names.length > 0 && `${leftOut > 0 ? number(leftOut) : 'the rows'} of ${namesIn(names)}`,
  ].filter((part) => part !== false);
  if (parts.length === 0) return null;
  const all = early + late + leftOut;
  return (
    `Left out by ${list(quotedChoices(choice, ['from', 'to', 'include', 'exclude']), Infinity)}: ${number(all)} of ` +
    `${counted(all + kept, 'request')}, ${number(failed)} of them failed. They are ${parts.join('; ')}.` +
    (early > 0 ? ' Times count from the first request that is kept.' : '') +
    (checks.length > 0 ? ' Checks are still those of the whole run.' : '')
  );
}

export function nothingLeftInWords(choice: Choice, { choiceNotes }: Recording, seconds: number): string {
  const names = choiceNotes?.leftOutNames ?? [];
  const flags = list(quotedChoices(choice, ['from', 'to', 'include', 'exclude']), Infinity);
  return (
    `No request is left after ${flags}. The run lasts ${describeSeconds(seconds)}` +
    (names.length > 0 ? `, and the labels that are left out are ${namesIn(names)}.` : '.')
  );
}
