import { engines } from '../../model/engines.js';
import { labelKey } from '../../model/labels.js';
import type { Label, Run, Summary } from '../../model/run.js';
import { groupBy } from '../numbers.js';

/** The requests of a run, or those of one of its labels. */
export interface Scope {
  run: Run;
  /** `why` is present where a budget's view has changed a figure, and tells by what. */
  counts: (Label | Summary) & { why?: string };
}

/** The same requests, in each run of two sides. */
export interface Pair {
  before: Scope[];
  after: Scope[];
}

export interface LabelPair extends Pair {
  name: string;
}

/** Set-up calls, monitors and the parts of a request are no endpoints. */
export const isEndpoint = ({ kind }: Pick<Label, 'kind'>) => kind === 'request' || kind === 'transaction';

/** Each endpoint's scopes, from the runs that have it. */
export function endpointsOf(runs: readonly Run[]) {
  const scopes = runs.flatMap((run) => run.labels.filter(isEndpoint).map((counts) => ({ run, counts })));
  return groupBy(scopes, ({ counts }) => labelKey(counts));
}

const pathIn = (label: Label) => labelKey(label).replace(/\bhttps?:\/\/[^/\s]*/, '');

/** With each URL as a whole that the other side has as one label, because it sent one method or is an older report. */
function withWholeUrls(runs: readonly Run[], others: readonly Run[]) {
  const paths = new Set(others.flatMap(({ labels }) => labels.map(pathIn)));
  const urlsOf = (run: Run) => (run.urls ?? []).filter((url) => isEndpoint(url) && paths.has(pathIn(url)));
  const scopes = runs.flatMap((run) =>
    [...run.labels.filter(isEndpoint), ...urlsOf(run)].map((counts) => ({ run, counts })),
  );
  return groupBy(scopes, ({ counts }) => labelKey(counts));
}

/** The labels that both sides have. A URL also matches on another host or port, if no other label is as like it. */
export function labelPairs(before: readonly Run[], after: readonly Run[]): LabelPair[] {
  const [earlier, later] = [withWholeUrls(before, after), withWholeUrls(after, before)];
  const keyOf = (scopes: (typeof earlier)[number]) => labelKey(scopes[0]!.counts);
  const pathOf = (scopes: (typeof earlier)[number]) => pathIn(scopes[0]!.counts);
  const byPath = (side: typeof earlier) =>
    new Map(groupBy(side, pathOf).flatMap(([only, other]) => (other ? [] : [[pathOf(only!), only!] as const])));
  const byKey = new Map(earlier.map((scopes) => [keyOf(scopes), scopes]));
  const [earlierByPath, laterByPath] = [byPath(earlier), byPath(later)];
  return later.flatMap((scopes) => {
    const match = byKey.get(keyOf(scopes)) ?? (laterByPath.has(pathOf(scopes)) && earlierByPath.get(pathOf(scopes)));
    return match ? { name: scopes[0]!.counts.name, before: match, after: scopes } : [];
  });
}

/** The step of the coarsest clock that timed them. */
export const tickMsOf = (scopes: readonly Scope[]): number =>
  Number(scopes.some(({ run }) => engines[run.engine].hasWholeMilliseconds));

/** A variant's counterpart in a baseline: its namesake, or the only one if both reports have one. */
export function counterpartOf<Named extends { name: string }>(
  { name }: { name: string },
  among: readonly unknown[],
  baseline: { variants: Named[] } | null,
): Named | undefined {
  const earlier = baseline?.variants ?? [];
  return among.length === 1 && earlier.length === 1 ? earlier[0] : earlier.find((variant) => variant.name === name);
}
