import { engines } from '../model/engines.js';
import type { Listing, Trend, TrendFigure } from '../model/listing.js';
import { isClean } from '../model/metrics.js';
import type { Report, Variant } from '../model/report.js';
import { list } from '../text/words.js';
import { compareText, groupBy } from './numbers.js';
import { stepsOf } from './steps.js';
import { losesMuch, lossInWords } from './losses.js';
import { warningsWith } from './warnings/list.js';

const MOST_BATCHES = 100;
/** These change with the checkout or the shell, while the test stays the same. */
const INCIDENTAL = ['envNames', 'headerNames', 'postgres'];

/** The file that was run, without its folder. Two scenarios can have one title. */
function nameScenario({ command }: Report): string | undefined {
  const [, quoted, plain] = /^loadlab run (?:'([^']*)'|(\S+))/.exec(command ?? '') ?? [];
  const given = quoted ?? plain;
  return given && /\.(ya?ml|[jt]s|jmx|py)$/.test(given) ? given.split(/[\\/]/).at(-1) : undefined;
}

/** A bare result file, or a script with addresses of its own, tells its servers only by its labels. */
function nameTarget({ settings: { url, server, addressDigest }, labels }: Variant): string {
  if (server === 'started by a command' || server === 'the bundled API') return `Server: ${server}`;
  const origins = new Set(labels.flatMap(({ name }) => /\bhttps?:\/\/[^/\s?]+/.exec(name)?.[0] ?? []));
  return [url ?? list([...origins].sort()), addressDigest && `(address ${addressDigest})`].filter(Boolean).join(' ');
}

function findFlaw(variant: Variant): string | null {
  const { runs, overview, capacity } = variant;
  if (!runs.every(isClean)) return overview ? 'did not finish' : 'recorded no request';
  if (losesMuch(variant)) return lossInWords(variant);
  if (overview?.primary == null) return capacity ? 'met its budget at no rate' : 'had no such figure';
  return warningsWith('no-pass', runs)[0]?.gist ?? null;
}

function takeFigure(report: Report, variant: Variant): TrendFigure[] {
  const { name, runs, overview, capacity, settings } = variant;
  if (!runs[0]) return [];
  const { engine, load, machine, choice } = runs[0];
  const conditions = [
    nameScenario(report),
    nameTarget(variant),
    settings.request ?? settings.flows,
    capacity ? 'a capacity search' : load?.description,
    choice?.leftOutBy.join(' '),
    engines[engine].title,
    machine && `${machine.cores} × ${machine.cpu}, ${machine.system}`,
  ];
  const figure = {
    variant: name,
    conditions: conditions.filter(Boolean).join('; '),
    settings: Object.fromEntries(Object.entries(settings).filter(([key]) => !INCIDENTAL.includes(key))),
    value: runs.every(isClean) ? (overview?.primary ?? null) : null,
    flaw: findFlaw(variant),
  };
  return [figure];
}

/** What a batch adds to the charts. The ref of --against is older code, and would put a step at every batch. */
export const takeTrendFigures = (report: Report): TrendFigure[] =>
  report.variants.slice(report.against ? 1 : 0).flatMap((variant) => takeFigure(report, variant));

/** `alike` are the points of all lines that would have the same caption, but for the settings that tell them apart. */
function buildTrend(line: Trend['points'], alike: Trend['points']): Trend {
  const { batch, variant, conditions, settings } = line[0]!;
  const own = Object.entries(settings).filter(([key, value]) => alike.some((other) => other.settings[key] !== value));
  const points = line.slice(-MOST_BATCHES);
  const sound = points.filter(({ flaw }) => !flaw);
  const steps = stepsOf(sound.map(({ value }) => value!));
  return {
    scenario: batch.report.title,
    variant,
    conditions: [conditions, ...own.map(([key, value]) => `${key} ${value}`)].join('; '),
    metric: batch.report.primaryMetric,
    points,
    earlier: line.length - points.length,
    steps: steps.map((step) => ({ ...step, index: points.indexOf(sound[step.index]!) })),
  };
}

/** The primary figure of each scenario's variants over time. Only batches of the same test share a line. */
export function buildTrends(batches: readonly Listing[]): Trend[] {
  const points = batches
    .toSorted((a, b) => compareText(a.report.startedAt ?? '', b.report.startedAt ?? ''))
    .flatMap((batch) => batch.figures.map((figure) => ({ ...figure, batch })));
  return groupBy(points, ({ batch: { report }, variant, conditions }) =>
    JSON.stringify([report.title, report.primaryMetric.name, variant, conditions]),
  ).flatMap((alike) =>
    groupBy(alike, ({ settings }) => String(Object.entries(settings).sort()))
      .filter((line) => line.length > 1)
      .map((line) => buildTrend(line, alike)),
  );
}
