import { messageOf } from '../../errors.js';
import { didYouMean } from '../nearest.js';
import type { Check, Source } from './journeys.js';
import { mistakeAt, type Place } from './place.js';
import type { StepSettings } from './schema.js';
import { templateOf, type Scope } from './template.js';

const PATH_PART = /\.([^\s.[\]*()]+)|\[(-?\d+)\]|\['([^']*)'\]|\["([^"]*)"\]|\[\*\]/gy;
const EXPECT_KEYS = ['status', 'contains', 'pattern', 'headers'];

function jsonSource(path: string, place: Place): Source {
  const parts = [...path.slice(1).matchAll(PATH_PART)];
  if (`$${parts.map(([whole]) => whole).join('')}` !== path) {
    throw mistakeAt(
      place,
      `"${path}" is not a path to one JSON value, such as $.items[0].id or $.items[*].id. For other parts of a reply, see \`header\` and \`pattern\`.`,
    );
  }
  return {
    json: parts.map(([, key, index, single, double]) => key ?? single ?? double ?? (index ? Number(index) : null)),
  };
}

function checked(pattern: string, place: Place): string {
  try {
    new RegExp(pattern);
    return pattern;
  } catch (error) {
    throw mistakeAt(place, `${messageOf(error)}.`);
  }
}

export function capturesOf({ capture = {} }: StepSettings, step: Place): Check[] {
  return Object.entries(capture).map(([name, from]) => {
    const place: Place = [...step, 'capture', name];
    if (!/^[\p{L}\p{N}_.-]+$/u.test(name))
      throw mistakeAt(place, `"${name}" cannot be a name. Use letters, digits, "_" and "-".`);
    const captureAs = name.normalize();
    if (typeof from === 'string')
      return { captureAs, source: jsonSource(from, place), failure: `nothing to capture at ${from}` };
    const { header, cookie, pattern, decode } = from;
    if (header && cookie) throw mistakeAt(place, 'Give `header` or `cookie`, not both.');
    if (!header && !cookie && !pattern) throw mistakeAt(place, 'Give a `header`, a `cookie` or a `pattern`.');
    const source = {
      ...(header && { header }),
      ...(cookie && { cookie }),
      ...(pattern && { pattern: checked(pattern, place) }),
      ...(decode && { decode }),
    };
    const where = header ? `the header ${header}` : cookie ? `the cookie ${cookie}` : 'the body';
    return { captureAs, source, failure: `nothing to capture for {{${name}}} in ${where}` };
  });
}

/** The statuses that `expect` or `until` names, if it does. */
export function statusesIn(step: StepSettings, holder: 'expect' | 'until', at: Place): number[] | undefined {
  const given = step[holder]?.status;
  if (given === undefined) return undefined;
  const place: Place = [...at, holder, 'status'];
  if (holder === 'expect' && step.okStatuses) throw mistakeAt(place, 'Give `status` or `okStatuses`, not both.');
  const statuses = [given].flat();
  if (statuses.length > 0 && statuses.every((status) => /^[1-5]\d\d$/.test(String(status))))
    return statuses.map(Number);
  throw mistakeAt(place, 'Give a status such as 201, or a list of them.');
}

/** All that `expect` or `until` asks for, but the status. */
export function expectationsOf(step: StepSettings, holder: 'expect' | 'until', scope: Scope, at: Place): Check[] {
  return Object.entries(step[holder] ?? {}).flatMap(([key, given]): Check[] => {
    const place: Place = [...at, holder, key];
    const textOf = (value: unknown): string => {
      if (typeof value !== 'object' || value === null) return String(value);
      throw mistakeAt(
        place,
        'Give one text, number, true, false or null. For a part of the reply, write its path: $.a.b[0].',
      );
    };
    const template = (value: unknown) => templateOf(textOf(value), 'text', scope, place);
    const equality = (source: Source, what: string, value: unknown): Check => ({
      source,
      equals: template(value),
      failure: `expected ${what} to be ${textOf(value) || 'empty'}`,
    });

    if (key.startsWith('$')) {
      const source = jsonSource(key, place);
      if (source.json?.includes(null))
        throw mistakeAt(
          place,
          '[*] is an item at random, so only `capture` takes it. Give an index, or use `contains`.',
        );
      return [equality(source, key, given)];
    }
    if (key === 'status') return [];
    if (key === 'pattern') {
      return [
        { source: { pattern: checked(textOf(given), place) }, failure: `expected the body to match ${textOf(given)}` },
      ];
    }
    if (key === 'contains') {
      return [given].flat().map((part) => ({
        source: {},
        contains: template(part),
        failure: `expected the body to contain ${textOf(part)}`,
      }));
    }
    if (key !== 'headers') {
      const hint = didYouMean(key, EXPECT_KEYS) || ` For a field of a JSON reply, write $.${key}.`;
      throw mistakeAt(
        place,
        `Unknown key "${key}".${hint} Valid keys: a path such as $.state, ${EXPECT_KEYS.join(', ')}.`,
      );
    }
    if (typeof given !== 'object' || given === null || Array.isArray(given)) {
      throw mistakeAt(place, 'Give names with values, such as { Content-Type: text/html }.');
    }
    return Object.entries(given).map(([header, value]) => equality({ header }, `the header ${header}`, value));
  });
}
