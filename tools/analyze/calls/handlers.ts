// Finds the user's code that serves a label, by the stacks of its calls.
import type { MadeCall, Site } from '../../model/call-events.js';
import { siteKey } from './sites.js';

/** For each label's calls, the outermost line that leads to no other label's, if all such lie in one function. */
export function findHandlers(callsByLabel: MadeCall[][]): (Site | undefined)[] {
  const linesByLabel = callsByLabel.map((calls) => new Set(calls.flatMap(({ frames }) => frames.map(siteKey))));
  const labelCounts = new Map<string, number>();
  for (const key of linesByLabel.flatMap((keys) => [...keys])) labelCounts.set(key, (labelCounts.get(key) ?? 0) + 1);

  return callsByLabel.map((calls) => {
    const sites = calls.flatMap(({ frames }) => frames.findLast((site) => labelCounts.get(siteKey(site)) === 1) ?? []);
    const [first] = sites;
    return sites.every((site) => site.function === first!.function && site.file === first!.file) ? first : undefined;
  });
}
