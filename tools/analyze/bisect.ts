// --bisect compares each commit with the working tree, as --against does the ref. A commit lies before the change if most
// of the ref's difference from the working tree is still there, and after it if most is gone.
import type { Change } from '../model/comparison.js';
import type { Finding } from '../model/findings.js';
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

/** Relative to the larger figure, so that it is the same on a machine that has slowed meanwhile, and finite from zero. */
const gap = (from: number, to: number): number => (to - from) / Math.max(from, to) || 0;

function listChanges({ comparisons: [comparison] }: Report): (Change & { label: string | null })[] {
  const subjects = comparison ? [...comparison.labels, { ...comparison, name: null }] : [];
  return subjects.flatMap(({ name, changes }) => changes.map((change) => ({ ...change, label: name })));
}

function followChange(first: ReturnType<typeof listChanges>[number]): Symptom {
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

const isFoundIn = ({ findings = [], variants }: Report, side: number, { kind, label }: Finding): boolean =>
  findings.some((each) => each.variant === variants[side]?.name && each.kind === kind && each.label === label);

/** For what has no figure in the comparison, such as a leak or a label that is gone. */
function followFinding(finding: Finding): Symptom {
  return (report) => {
    if (isFoundIn(report, 1, finding)) return exactly(isFoundIn(report, 0, finding) ? 0 : 1);
    // Unless it comes from comparing them, the working tree should have it beside any commit.
    return finding.change ? exactly(0) : undefined;
  };
}

/** The gravest way in which the working tree is worse than the ref, if there is one. */
export function findSymptom(report: Report): Symptom | undefined {
  const working = report.variants[1];
  const worse = listChanges(report).filter(({ verdict, from, to }) => verdict === 'worse' && from !== null && to);
  const [symptom] = [
    ...(report.findings ?? []).flatMap((finding) => {
      if (finding.variant !== working?.name || finding.kind === 'label-faster' || isFoundIn(report, 0, finding))
        return [];
      const change = worse.find(({ label, metric }) => label === finding.label && metric === finding.change?.metric);
      if (change) return followChange(change);
      const isDetail = finding.kind === 'function-grew' || !finding.change;
      return working.budget === 'missed' && !(isDetail && worse.length > 0) ? followFinding(finding) : [];
    }),
    ...worse.map(followChange),
  ];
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
