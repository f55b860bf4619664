import { loadInWords } from '../../model/journeys.js';
import type { Report, Variant } from '../../model/report.js';
import type { Run } from '../../model/run.js';

export interface VariantRun {
  variant: Variant;
  run: Run;
}

/** Something said of some runs. `where` names them, and is null when that would tell nothing. */
export interface Fact {
  where: string | null;
  text: string;
}

export function allRuns(report: Report): VariantRun[] {
  return report.variants.flatMap((variant) => variant.runs.map((run) => ({ variant, run })));
}

export function hasRepeats(report: Report): boolean {
  return report.variants.some((variant) => variant.runs.length > 1);
}

export function isSearch(report: Report): boolean {
  return report.variants.some(({ capacity }) => capacity);
}

/** The run that stands for a variant where only one can be shown. */
export function typicalRun(variant: Variant): Run | undefined {
  return variant.runs[variant.overview?.typicalRun ?? 0];
}

export function typicalRuns(report: Report): VariantRun[] {
  return allRuns(report).filter(({ variant, run }) => run === typicalRun(variant));
}

export type Blame = Pick<Run, 'diagnoses' | 'culprits' | 'exceptions' | 'requestTime'>;

/** Where to look for causes and culprits: each typical run, and after a search the first step that missed. */
export function explainedRuns(report: Report): { variant: Variant; run: Blame }[] {
  return typicalRuns(report).map(({ variant, run }) => ({ variant, run: variant.capacity?.firstMiss ?? run }));
}

/** Names a set of runs briefly: "every run", or "sync; async (runs 1, 3)". */
export function nameRuns(report: Report, runs: VariantRun[]): string {
  const named = new Set(runs.map(({ run }) => run));
  if (named.size > 1 && named.size === allRuns(report).length) return 'every run';
  return [...new Set(runs.map(({ variant }) => variant))]
    .map((variant) => {
      const repeats = variant.runs.filter((run) => named.has(run)).map((run) => run.repeat);
      if (repeats.length === variant.runs.length) return variant.name;
      return `${variant.name} (${repeats.length > 1 ? 'runs' : 'run'} ${repeats.join(', ')})`;
    })
    .join('; ');
}

/** Leaves out the items that have no key. */
export function groupedBy<Item>(items: Item[], toKey: (item: Item) => string | null | undefined): [string, Item[]][] {
  const groups = new Map<string, Item[]>();
  for (const item of items) {
    const key = toKey(item);
    if (key != null) groups.set(key, [...(groups.get(key) ?? []), item]);
  }
  return [...groups];
}

/** A fact of each run, said once for all the runs that share it. */
export function sharedFacts(report: Report, readText: (run: Run) => string | null): Fact[] {
  const runs = allRuns(report);
  return groupedBy(runs, ({ run }) => readText(run)).map(([text, alike]) => ({
    where: alike.length === runs.length ? null : nameRuns(report, alike),
    text,
  }));
}

export function appliedLoads(report: Report): Fact[] {
  return sharedFacts(report, ({ load }) => load && `${loadInWords(load)} (from ${load.source})`);
}

export function factInWords({ where, text }: Fact): string {
  return where === null ? text : `${where}: ${text}`;
}
