import type { Report, Variant } from '../../model/report.js';
import type { Run } from '../../model/run.js';

export interface PlacedRun {
  variant: Variant;
  run: Run;
}

export const engineNames = { k6: 'k6', jmeter: 'JMeter' } as const;

export function allRuns(report: Report): PlacedRun[] {
  return report.variants.flatMap((variant) => variant.runs.map((run) => ({ variant, run })));
}

export function hasRepeats(report: Report): boolean {
  return report.variants.some((variant) => variant.runs.length > 1);
}

/** The run that stands for a variant where only one can be shown. */
export function typicalRun(variant: Variant): Run | undefined {
  return variant.runs[variant.overview?.typicalRun ?? 0];
}

export function typicalRuns(report: Report): PlacedRun[] {
  return allRuns(report).filter(({ variant, run }) => run === typicalRun(variant));
}

/** Names a set of runs briefly: "every run", or "sync; async (runs 1, 3)". */
export function nameRuns(report: Report, runs: PlacedRun[]): string {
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

export function groupedBy<Item>(items: Item[], keyOf: (item: Item) => string): [string, Item[]][] {
  const groups = new Map<string, Item[]>();
  for (const item of items) {
    const key = keyOf(item);
    groups.set(key, [...(groups.get(key) ?? []), item]);
  }
  return [...groups];
}

/** What was skipped, cut short or failed, and why: one entry a reason. */
export function shortfalls(report: Report): { status: string; where: string; reason: string }[] {
  const skipped = report.variants.filter((variant) => variant.skipped !== null);
  const unfinished = (status: Run['status']) => allRuns(report).filter(({ run }) => run.status === status);
  const byProblem = (status: string, runs: PlacedRun[]) =>
    groupedBy(runs, ({ run }) => run.problem ?? 'No reason was recorded.').map(([reason, alike]) => ({
      status,
      where: nameRuns(report, alike),
      reason,
    }));
  return [
    ...byProblem('Failed', unfinished('failed')),
    ...byProblem('Partial', unfinished('partial')),
    ...groupedBy(skipped, (variant) => variant.skipped ?? '').map(([reason, variants]) => ({
      status: 'Skipped',
      where: variants.map((variant) => variant.name).join('; '),
      reason,
    })),
  ];
}

/** The main causes found in the typical runs, each with its variants. */
export function mainDiagnoses(report: Report): string[] {
  const found = typicalRuns(report).filter(({ run }) => (run.diagnoses[0]?.cause ?? 'none') !== 'none');
  return groupedBy(found, ({ run }) => run.diagnoses[0]?.headline ?? '').map(
    ([headline, runs]) => `${headline} (${runs.map(({ variant }) => variant.name).join('; ')})`,
  );
}

/** Each load that applied, with where it was defined. `where` is null when all runs had the same one. */
export function appliedLoads(report: Report): { where: string | null; text: string }[] {
  const known = allRuns(report).filter(({ run }) => run.load);
  const loads = groupedBy(known, ({ run }) => `${run.load?.description} (from ${run.load?.source})`);
  return loads.map(([text, runs]) => ({
    where: runs.length === allRuns(report).length ? null : nameRuns(report, runs),
    text,
  }));
}

/** After a capacity search, the load would only repeat each variant's capacity. */
export function headlineLoads(report: Report): ReturnType<typeof appliedLoads> {
  return report.variants.some(({ capacity }) => capacity) ? [] : appliedLoads(report);
}
