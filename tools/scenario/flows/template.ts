import { didYouMean } from '../nearest.js';
import { PLACEHOLDER, type Lookup } from '../plan/placeholders.js';
import type { Escape, Template, Value } from './journeys.js';
import { mistakeAt, type Place } from './place.js';

/** What a step can use, and what it is found to use. */
export interface Scope {
  /** The columns, and all that was captured before. */
  names: Set<string>;
  /** What only a step that is switched off would have captured. */
  switchedOff: Set<string>;
  folder: string;
  lookup: Lookup;
  /** Each variable of the environment that is used, with its first use. */
  variables: Map<string, Place>;
  files: Buffer[];
  /** Outside `login` and `flows`, braces are text. */
  fillsNames: boolean;
}

export function newScope(names: Iterable<string>, folder: string, lookup: Lookup, fillsNames = true): Scope {
  return { names: new Set(names), switchedOff: new Set(), folder, lookup, variables: new Map(), files: [], fillsNames };
}

const NAME = /(\\?)\{\{\s*([^{}"\s][^{}"]*?)\s*\}\}/;
const EACH_NAME = new RegExp(NAME, 'g');
const UNITS = ['ms', 's', 'iso'] as const;
const ANY = new RegExp(`${PLACEHOLDER.source}|${NAME.source}`, 'g');

export const holdsName = (text: string): boolean => NAME.test(text);

/** The text of a step in which these braces stay text. */
export const withoutNames = (text: string): string => text.replace(EACH_NAME, '\\$&');

function valueNamed(name: string, { names, switchedOff }: Scope, place: Place): Value {
  if (names.has(name)) return { name };
  if (name === 'uuid') return { uuid: true };
  if (switchedOff.has(name)) throw mistakeAt(place, `The step that captures {{${name}}} is switched off.`);
  if (/^timestamp(\(|$)/.test(name)) {
    const unit = name === 'timestamp' ? 'ms' : UNITS.find((each) => name === `timestamp(${each})`);
    if (unit) return { timestamp: unit };
    throw mistakeAt(place, 'Write {{timestamp}} for milliseconds since 1970, {{timestamp(s)}} or {{timestamp(iso)}}.');
  }
  if (/^random\b/.test(name)) {
    const [least = NaN, most = NaN] =
      /^random\(\s*(-?\d{1,15})\s*,\s*(-?\d{1,15})\s*\)$/.exec(name)?.slice(1).map(Number) ?? [];
    if (least <= most) return { random: [least, most] };
    throw mistakeAt(place, 'Write a random whole number as {{random(1,100)}}, the least first.');
  }
  const known = [...names, 'uuid', 'random(1,100)', 'timestamp'];
  const braced = (word: string) => `{{${word}}}`;
  throw mistakeAt(
    place,
    `Nothing gives {{${name}}} a value.${didYouMean(name, known, braced)} It must be a column of \`data\`, or be ` +
      `captured by \`login\` or an earlier step of this flow. Known here: ${known.map(braced).join(', ')}.`,
  );
}

/** Splits text at each `{{name}}` and `${NAME}`. `literal` writes the text between them. */
export function templateOf(
  text: string,
  as: Escape,
  scope: Scope,
  place: Place,
  literal = (part: string) => part,
): Template {
  const pieces: Template = [];
  let from = 0;
  for (const match of text.matchAll(ANY)) {
    const [whole, dollar, variable, backslash, name = ''] = match;
    if (!variable && !scope.fillsNames) continue;
    pieces.push(literal(text.slice(from, match.index)));
    from = match.index + whole.length;
    if (dollar || backslash) pieces.push(literal(whole.slice(1)));
    else pieces.push({ ...(variable ? { variable } : valueNamed(name.normalize(), scope, place)), as });
    if (variable && !dollar && !scope.variables.has(variable)) scope.variables.set(variable, place);
  }
  return joined([...pieces, literal(text.slice(from))]);
}

/** With neighbouring texts as one. */
export function joined<Piece>(pieces: (string | Piece)[]): (string | Piece)[] {
  const result: (string | Piece)[] = [];
  for (const piece of pieces) {
    if (typeof piece === 'string' && typeof result.at(-1) === 'string') result.push(String(result.pop()) + piece);
    else if (piece !== '') result.push(piece);
  }
  return result;
}

export function separated<Piece>(parts: Piece[][], separator: Piece): Piece[] {
  return parts.flatMap((part, index) => (index === 0 ? part : [separator, ...part]));
}

/** `a=1&b=2`, for a query or a form. */
export function pairsOf(pairs: Record<string, string>, scope: Scope, place: Place): Template {
  const encoded = (text: string, name: string) => templateOf(text, 'url', scope, [...place, name], encodeURIComponent);
  const parts = Object.entries(pairs).map(([name, value]) => [...encoded(name, name), '=', ...encoded(value, name)]);
  return separated(parts, '&');
}
