// --bisect compares each commit with the working tree, as --against does the ref. A commit lies before the change if most
// of the ref's difference from the working tree is still there, and after it if most is gone.
import type { Change } from '../model/comparison.js';
import { ranAsPlanned } from '../model/metrics.js';
import type { Report } from '../model/report.js';

/** How much of the ref's difference a commit has, from 0 to 1, with its interval. */
export interface Share {
  value: number;
  interval: number[];
}

/** Undefined where a comparison does not show it. */
export type Symptom = (report: Report) => Share | undefined;

/** Each takes up to --max-time, and a machine that leaves this many open will not settle the rest. */
const MOST_UNCLEAR = 3;

const exactly = (value: number): Share => ({ value, interval: [value] });

function listChanges({ comparisons: [comparison] }: Report): (Change & { label: string | null })[] {
  const subjects = comparison ? [...comparison.labels, { ...comparison, name: null }] : [];
  return subjects.flatMap(({ name, changes }) => changes.map((change) => ({ ...change, label: name })));
}

function followChange(first: ReturnType<typeof listChanges>[number]): Symptom {
  // By ratio, which is the same on a machine that has slowed meanwhile. A rise from zero has none, and goes by its part.
  const gap = (from: number, to: number): number => (first.from ? Math.log(to / from) : 1 - from / to) || 0;
  const whole = gap(first.from!, first.to!);
  return (report) => {
    const alike = listChanges(report).filter(({ label, metric }) => label === first.label && metric === first.metric);
    const {
      from = null,
      to = null,
      interval,
    } = alike.find((each) => each.counting === first.counting) ?? alike[0] ?? {};
    if (from === null || to === null) return undefined;
    const value = gap(from, to) / whole;
    return { value, interval: interval?.map((ratio) => gap(1, ratio) / whole) ?? [value] };
  };
}

/** For what has no figure in the comparison, such as a leak or a label that is gone. */
function followBudget(budget: string): Symptom {
  return ({ variants }) => {
    const [commit, working] = variants.map(
      ({ budgetResults }) => budgetResults.find((each) => each.budget === budget)?.outcome,
    );
    if (commit === 'missed') return exactly(0);
    if (commit === 'unknown' || working === 'unknown') return { value: 0.5, interval: [0, 1] };
    // Where the commit has no result, the budget is one that holds the working tree to it.
    return working === 'missed' ? exactly(1) : commit ? undefined : exactly(0);
  };
}

/** The gravest way in which the working tree is worse than the ref, if there is one. */
export function findSymptom(report: Report): Symptom | undefined {
  if (!ranAsPlanned(report)) return undefined;
  const worse = listChanges(report).filter(({ verdict, from, to }) => verdict === 'worse' && from !== null && to);
  const ofFindings = (report.findings ?? []).flatMap(
    ({ label, change }) => worse.find((each) => each.label === label && each.metric === change?.metric) ?? [],
  );
  const missed = report.variants[1]!.budgetResults.filter(({ outcome }) => outcome === 'missed');
  const symptom = [...ofFindings.map(followChange), ...missed.map(({ budget }) => followBudget(budget))].find(
    (each) => (each(report)?.value ?? 0) > 0.5,
  );
  return symptom && ((each) => (ranAsPlanned(each) ? symptom(each) : undefined));
}

/** Which side of the change a commit is on. */
export function placeCommit({ interval }: Share): 'before' | 'after' | 'unclear' {
  return interval.every((end) => end > 0.5) ? 'before' : interval.every((end) => end < 0.5) ? 'after' : 'unclear';
}

/**
 * Searches commits, the oldest first, of which the last is known to come after the change. `measure` gives undefined for
 * one that cannot be run. Gives those that may have made the change, and their share of it.
 */
export async function searchCommits<Commit>(
  commits: readonly Commit[],
  measure: (commit: Commit) => Promise<Share | undefined>,
  isStopped = () => false,
): Promise<{ suspects: Commit[]; share: number }> {
  const bounds = { before: { at: -1, value: 1 }, after: { at: commits.length - 1, value: 0 } };
  let open = [...commits.keys()].slice(0, -1);
  for (let unclear = 0; open.length > 0 && unclear < MOST_UNCLEAR && !isStopped();) {
    const at = open[open.length >> 1]!;
    const share = await measure(commits[at]!);
    const place = share && placeCommit(share);
    if (place === 'unclear') unclear++;
    else if (place) bounds[place] = { at, value: share.value };
    open = open.filter((each) => each !== at && each > bounds.before.at && each < bounds.after.at);
  }
  const { before, after } = bounds;
  return { suspects: commits.slice(before.at + 1, after.at + 1), share: Math.min(1, before.value - after.value) };
}
