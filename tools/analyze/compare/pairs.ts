import { labelKey, namedIn } from '../../model/labels.js';
import type { Label, Run, Summary } from '../../model/run.js';
import { groupBy } from '../numbers.js';

/** The requests of a run, or those of one of its labels. */
export interface Scope {
  run: Run;
  /** `why` is present where counting every request has changed a figure, and tells by what. */
  counts: (Label | Summary) & { why?: string };
}

/** The same requests, in each run of two sides. */
export interface Pair {
  before: Scope[];
  after: Scope[];
}

export type LabelPair = Pair & Pick<Label, 'name' | 'kind'> & { formerName: string };

/** Set-up calls, monitors and the parts of a request are no endpoints. */
export const isEndpoint = ({ kind }: { kind: string }) => kind === 'request' || kind === 'transaction';

/** Each endpoint's scopes, from the runs that have it. */
export function groupEndpoints(runs: readonly Run[]) {
  const scopes = runs.flatMap((run) => run.labels.filter(isEndpoint).map((counts) => ({ run, counts })));
  return groupBy(scopes, ({ counts }) => labelKey(counts));
}

const pathIn = (label: Label) => labelKey(label).replace(/\bhttps?:\/\/[^/\s]*/, '');

/** With each URL as a whole that the other side has as one label, because it sent one method or is an older report. */
function withWholeUrls(runs: readonly Run[], others: readonly Run[]) {
  const paths = new Set(others.flatMap(({ labels }) => labels.map(pathIn)));
  const listUrls = (run: Run) => (run.urls ?? []).filter((url) => isEndpoint(url) && paths.has(pathIn(url)));
  const scopes = runs.flatMap((run) =>
    [...run.labels.filter(isEndpoint), ...listUrls(run)].map((counts) => ({ run, counts })),
  );
  return groupBy(scopes, ({ counts }) => labelKey(counts));
}

/** The row that a budget means by this label. */
export function labelNamed(run: Run, label: string): Label | undefined {
  const rows = namedIn(run).filter(({ name, method }) => name === label || (method && `${method} ${name}` === label));
  return rows.find(({ kind }) => kind === 'request') ?? rows[0];
}

type Endpoint = ReturnType<typeof groupEndpoints>[number];

const toKey = (scopes: Endpoint) => labelKey(scopes[0]!.counts);
const toPath = (scopes: Endpoint) => pathIn(scopes[0]!.counts);

function makePair(before: Endpoint, after: Endpoint): LabelPair {
  const { name, kind } = (after[0] ?? before[0])!.counts;
  return { name, formerName: before[0]?.counts.name ?? name, kind, before, after };
}

/**
 * Each endpoint of either side, and each `named` label, with its scopes on both; one side's are empty if it lacks it.
 * A URL also matches on another host or port if no other label is as like it, and two lone labels always match.
 */
export function labelPairs(before: readonly Run[], after: readonly Run[], named: readonly string[]): LabelPair[] {
  const [earlier, later] = [withWholeUrls(before, after), withWholeUrls(after, before)];
  const byPath = (side: Endpoint[]) =>
    new Map(groupBy(side, toPath).flatMap(([only, other]) => (other ? [] : [[toPath(only!), only!] as const])));
  const byKey = new Map(earlier.map((scopes) => [toKey(scopes), scopes]));
  const [earlierByPath, laterByPath] = [byPath(earlier), byPath(later)];
  const lone = earlier.length === 1 && later.length === 1 ? earlier[0]! : [];
  const pairs = later.map((scopes) => {
    const match = byKey.get(toKey(scopes)) ?? (laterByPath.has(toPath(scopes)) && earlierByPath.get(toPath(scopes)));
    return makePair(match || lone, scopes);
  });
  const matched = new Set<Scope[]>(pairs.map((pair) => pair.before));
  const gone = earlier.filter((scopes) => !matched.has(scopes)).map((scopes) => makePair(scopes, []));
  const others = [...new Set(named)].flatMap((label) => {
    const scopesIn = (runs: readonly Run[]) =>
      runs.flatMap((run) => [labelNamed(run, label) ?? []].flat().map((counts) => ({ run, counts })));
    const own = scopesIn(after);
    return own.length === 0 || later.some((scopes) => toKey(scopes) === toKey(own))
      ? []
      : makePair(scopesIn(before), own);
  });
  return [...pairs, ...gone, ...others];
}

/** A variant's counterpart in a baseline: its namesake, or the only one if both reports have one. */
export function findCounterpart<Named extends { name: string }>(
  { name }: { name: string },
  among: readonly unknown[],
  baseline: { variants: Named[] } | null,
): Named | undefined {
  const earlier = baseline?.variants ?? [];
  return among.length === 1 && earlier.length === 1 ? earlier[0] : earlier.find((variant) => variant.name === name);
}
