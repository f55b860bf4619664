import { engines } from '../model/engines.js';
import type { Listing, Trend } from '../model/listing.js';
import { isClean } from '../model/metrics.js';
import type { Report, Variant } from '../model/report.js';
import { compareText, groupBy } from './numbers.js';
import { stepsOf } from './steps.js';
import { losesMuch, lossInWords } from './losses.js';
import { warningsWith } from './warnings/list.js';

const MOST_BATCHES = 100;

/** What a batch adds to the charts. The ref of --against is older code, and would put a step at every batch. */
export const trendFiguresOf = ({ variants, against }: Report) => variants.slice(against ? 1 : 0).flatMap(figureOf);

function figureOf(variant: Variant): Listing['figures'] {
  const { name, runs, overview, capacity } = variant;
  const [run] = runs;
  if (!run || !overview?.primary || !runs.every(isClean)) return [];
  const { engine, load, machine } = run;
  const conditions = [
    capacity ? 'A capacity search' : load?.description,
    run.choice?.leftOutBy.join(' '),
    engines[engine].title,
    machine && `${machine.cores} × ${machine.cpu}, ${machine.system}`,
  ];
  const flaw = losesMuch(variant) ? lossInWords(variant) : (warningsWith('no-pass', runs)[0]?.gist ?? null);
  return [{ variant: name, conditions: conditions.filter(Boolean).join('; '), value: overview.primary, flaw }];
}

/** The primary figure of each scenario's variants over time. Only batches under the same conditions share a line. */
export function trendsOf(batches: readonly Listing[]): Trend[] {
  const points = batches
    .toSorted((a, b) => compareText(a.report.startedAt ?? '', b.report.startedAt ?? ''))
    .flatMap((batch) => batch.figures.map((figure) => ({ ...figure, batch, metric: batch.report.primaryMetric })));
  return groupBy(points, ({ batch, variant, conditions, metric }) =>
    JSON.stringify([batch.report.title, variant, conditions, metric.name]),
  )
    .filter((line) => line.length > 1)
    .map((line) => {
      const shown = line.slice(-MOST_BATCHES);
      const { batch, variant, conditions, metric } = line[0]!;
      const sound = shown.filter(({ flaw }) => !flaw);
      const steps = stepsOf(sound.map(({ value }) => value)).map((step) => ({
        ...step,
        index: shown.indexOf(sound[step.index]!),
      }));
      return { scenario: batch.report.title, variant, conditions, metric, points: shown, steps };
    });
}
