// Names as a report shows them: masked, and still apart where they differ only in what was masked.
import { createHash } from 'node:crypto';
import { redactLabel } from './redact.js';

// Two of these make ten bits. One in a thousand of all guesses fits a tag, so it cannot prove one right.
const TAG_SIGNS = 'abcdefghijkmnpqrstuvwxyz23456789';
const TAG = / #(?:[a-z2-9]{2}(?:\.\d+)?|n\.\d*)$(?<=\*\*\*.*)/s;
/** Ten bits of a shorter secret, such as a PIN, would leave few to try. Its name is numbered instead. */
const UNGUESSABLE_CHARACTERS = 16;
const UNNUMBERED = ' #n.';

export const withoutTag = (shown: string): string => shown.replace(TAG, '');

/**
 * Masks a name, and if that hid anything adds a tag, as in `/a?token=*** #k7`. A name always gets the same tag, so a
 * budget or a baseline finds it again; for a short secret it says nothing. A name that is masked already stays as it is.
 */
export function redactName(name: string, mask = redactLabel): string {
  const untagged = withoutTag(name);
  const masked = mask(untagged);
  if (masked === untagged) return name;
  if (untagged.length - masked.replaceAll('***', '').length < UNGUESSABLE_CHARACTERS) return masked + UNNUMBERED;
  const digest = createHash('sha256').update(name.normalize()).digest().subarray(0, 2);
  return `${masked} #${Array.from(digest, (byte) => TAG_SIGNS[byte % TAG_SIGNS.length]).join('')}`;
}

function groupedBy(names: Iterable<string>, show: (name: string) => string): Map<string, string[]> {
  const groups = new Map<string, string[]>();
  for (const name of new Set(names)) {
    const shown = show(name);
    if (!groups.get(shown)?.push(name)) groups.set(shown, [name]);
  }
  return groups;
}

/** The masked names that would stand for several names of one of these lists, or that had a tag `earlier`. */
export function lookAlikes(
  lists: readonly string[][],
  earlier: readonly string[] = [],
  mask = redactLabel,
): Set<string> {
  const shared = lists.flatMap((names) =>
    [...groupedBy(names, (name) => mask(withoutTag(name)))].flatMap(([shown, alike]) =>
      alike.length > 1 ? shown : [],
    ),
  );
  return new Set([...shared, ...earlier.filter((name) => withoutTag(name) !== name).map(withoutTag)]);
}

/** How those of a list's names that change are shown. Look-alikes get a tag, or a number in the list's order, or both where chance gave them one tag. */
export function redactNames(
  names: string[],
  mask = redactLabel,
  alike: ReadonlySet<string> = lookAlikes([names], [], mask),
): Map<string, string> {
  const groups = groupedBy(names, (name) => {
    const plain = mask(withoutTag(name));
    return alike.has(plain) ? redactName(name, mask) : plain;
  });
  const shown = [...groups].flatMap(([as, same]): [string, string][] =>
    as.endsWith(UNNUMBERED)
      ? same.map((name, index) => [name, `${as}${index + 1}`])
      : same.sort().map((name, index) => [name, same.length > 1 && as !== withoutTag(as) ? `${as}.${index + 1}` : as]),
  );
  return new Map(shown.filter(([name, as]) => name !== as));
}

/** Whether a name of a report is the one that the user gave, in the clear or as it is shown. */
export function isShownAs(given: string, shown: string): boolean {
  return shown === redactName(given) || (shown === redactLabel(given) && withoutTag(given) === given);
}
