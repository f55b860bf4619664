// Chooses the line that a call is put down to.
import type { MadeCall, Site } from '../../model/call-events.js';
import { groupBy } from '../numbers.js';

const NOWHERE: Site = { function: null, file: null, line: null };

export const siteKey = (site: Site): string => `${site.file}:${site.line} ${site.function}`;
const pathKey = (frames: Site[]): string => frames.map(siteKey).join('\n');

/**
 * The deepest line of the user's own that is no mere helper. A helper, such as a `query` function that all handlers
 * share, does different things for different callers: no one way to it has all that it does.
 */
export function siteFinder(calls: MadeCall[], purposeOf: (call: MadeCall) => string): (call: MadeCall) => Site {
  const lines = new Map<string, { purposes: Set<string>; mostOfOneCaller: number }>();
  for (const alike of groupBy(calls, ({ frames }) => pathKey(frames))) {
    const purposes = new Set(alike.map(purposeOf));
    for (const key of alike[0]!.frames.map(siteKey)) {
      const line = lines.get(key) ?? { purposes: new Set(), mostOfOneCaller: 0 };
      for (const purpose of purposes) line.purposes.add(purpose);
      lines.set(key, { ...line, mostOfOneCaller: Math.max(line.mostOfOneCaller, purposes.size) });
    }
  }
  const isHelper = (site: Site): boolean => {
    const { purposes, mostOfOneCaller } = lines.get(siteKey(site))!;
    return purposes.size > mostOfOneCaller;
  };
  return ({ frames }) => frames.find((site) => !isHelper(site)) ?? frames[0] ?? NOWHERE;
}
