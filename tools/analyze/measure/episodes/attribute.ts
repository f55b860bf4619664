import { limits } from '../../../model/limits.js';
import type { Stretch } from '../../stretches.js';
import { type Estimate, type Figure, type Point, together } from './search.js';

/** More labels than this with rises of their own are the service as a whole. */
const mostNamed = 10;

const overlap = (a: Stretch, b: Stretch) => a.from < b.to && b.from < a.to;

/**
 * Searches the tracks' series, of which the first `labels` are one label each. A rise is a label's own when the others
 * show under a third of it, and surely less. What is left is searched as one, and `track` is then null.
 */
export function risesIn(
  series: readonly Point[][],
  figure: Figure,
  labels: number,
): { track: number | null; rise: Estimate }[] {
  // Chance gives a rise of k errors about as often as k⁻⁸, so this keeps many labels to the false alarms of one.
  const errors = limits.riseErrors * series.length ** (1 / 8);
  const found = series.map((points, track) =>
    series.length > 1 && track < labels ? figure.search(points, errors) : [],
  );
  const isOwn = (track: number, rise: Estimate) => {
    // Two labels may rise together, and each would then hide the other among all the rest.
    const spared = series.filter((_, other) => !found[other]!.some((each) => rise.lasts || overlap(each, rise)));
    return [spared, series.toSpliced(track, 1)].some((others) => {
      const theirs = others.length > 0 && figure.estimate(together(others), rise);
      return theirs && theirs.size < Math.min(rise.size / 3, rise.size - 3 * theirs.error);
    });
  };
  const own = found.map((rises, track) =>
    rises[0] && isOwn(track, rises[0]) ? rises.filter((rise) => isOwn(track, rise)) : [],
  );
  const named = own.filter((rises) => rises.length > 0).length <= mostNamed ? own : [];
  const rest = series.filter((_, track) => !named[track]?.length);
  return [
    ...figure
      .search(together(rest.length > 0 ? rest : series), limits.riseErrors)
      .map((rise) => ({ track: null, rise })),
    ...named.flatMap((rises, track) => rises.map((rise) => ({ track, rise }))),
  ];
}
