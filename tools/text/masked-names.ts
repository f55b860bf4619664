// Names as a report shows them: masked, and still apart where they differ only in what was masked.
import { createHash } from 'node:crypto';
import { redact, redactLabel } from './redact.js';

// Two of these make ten bits. One in a thousand of all guesses fits a tag, so it cannot prove one right.
const TAG_SIGNS = 'abcdefghijkmnpqrstuvwxyz23456789';
const TAG = / #[a-z2-9]{2}(?:\.\d+)?$(?<=\*\*\*.*)/s;

export const withoutTag = (shown: string): string => shown.replace(TAG, '');

/**
 * Masks a name, and if that hid anything adds a tag, as in `/a?token=*** #k7`. A name always gets the same tag, so a
 * budget or a baseline finds it again. A name that is masked already stays as it is.
 */
export function redactName(name: string, mask = redactLabel): string {
  const untagged = withoutTag(name);
  const masked = mask(untagged);
  if (masked === untagged) return name;
  const digest = createHash('sha256').update(name.normalize()).digest().subarray(0, 2);
  return `${masked} #${Array.from(digest, (byte) => TAG_SIGNS[byte % TAG_SIGNS.length]).join('')}`;
}

function lookAlikes(names: Iterable<string>, show: (name: string) => string): Map<string, string[]> {
  const groups = new Map<string, string[]>();
  for (const name of new Set(names)) {
    const shown = show(name);
    groups.set(shown, [...(groups.get(shown) ?? []), name]);
  }
  return groups;
}

/** `redactName` for the names of one list. Those that chance gave one tag are numbered too, so no two are alike. */
export function redactNames(names: readonly string[], mask = redactLabel): (name: string) => string {
  const shown = new Map<string, string>();
  for (const [tagged, alike] of lookAlikes(names, (name) => redactName(name, mask)))
    alike.sort().forEach((name, index) => shown.set(name, alike.length > 1 ? `${tagged}.${index + 1}` : tagged));
  return (name) => shown.get(name) ?? redactName(name, mask);
}

/** The masked names that, without their tags, would stand for several of these. */
export function sharedNames(shown: readonly string[]): string[] {
  return [...lookAlikes(shown, withoutTag)].flatMap(([untagged, alike]) => (alike.length > 1 ? [untagged] : []));
}

/** For a list in which nothing is looked up by name, such as a run's errors: only look-alikes get a tag. */
export function redactApart(names: readonly string[]): (name: string) => string {
  const tagged = redactNames(names, redact);
  const shared = new Set(sharedNames(names.map(tagged)));
  return (name) => (shared.has(withoutTag(tagged(name))) ? tagged(name) : withoutTag(tagged(name)));
}

/** Whether a name of a report is the one that the user gave, in the clear or as it is shown. */
export function isShownAs(given: string, shown: string): boolean {
  return shown === redactName(given) || (shown === redactLabel(given) && withoutTag(given) === given);
}
