import { countedInstead } from '../../model/journeys.js';
import { engines } from '../../model/engines.js';
import type { Report } from '../../model/report.js';
import type { LatencyStats, Run, Spike } from '../../model/run.js';
import type { Role } from '../../model/roles.js';
import { formatElapsed } from '../../text/durations.js';
import { allRuns, groupedBy, type VariantRun } from '../common/runs.js';
import {
  buildTable,
  countColumns,
  elapsedColumn,
  faultColumn,
  figureColumn,
  headingText,
  runColumns,
  textColumn,
  type Cell,
  type Column,
  type Table,
} from './table.js';

export const figureNames = ['min', 'mean', 'p50', 'p90', 'p95', 'p99', 'max'] as const;

export function latencyColumns<Row>(readFigures: (row: Row) => LatencyStats | null): Column<Row>[] {
  return figureNames.map((name) => figureColumn(name, 'ms', (row) => readFigures(row)?.[name]));
}

export function deliveryTable(report: Report): Table {
  return buildTable(allRuns(report), [
    ...runColumns(report),
    figureColumn('Planned', countedInstead(report.variants) ?? '', ({ run }) => run.summary.planned),
    figureColumn('Begun', 'journeys', ({ run }) => run.summary.journeys),
    ...countColumns<VariantRun>(({ run }) => run.summary),
    faultColumn('Unanswered', ({ run }) => run.summary.unanswered || null),
    faultColumn('Dropped', ({ run }) => run.summary.dropped),
    faultColumn('Interrupted', ({ run }) => run.summary.interrupted),
    elapsedColumn('Duration', ({ run }) => run.summary.durationSeconds),
    figureColumn('Succeeded', 'req/s', ({ run }) => run.summary.successPerSecond),
    figureColumn('Without idle gaps', 'req/s', ({ run }) => run.summary.activeSuccessPerSecond),
    figureColumn('Peak in flight', '', ({ run }) => run.summary.peakInFlight),
  ]);
}

/** For the first series of a role. Any other series is headed by its own name. */
const peakTitles: Partial<Record<Role, string>> = {
  'minimum-workers': 'Minimum threads',
  workers: 'Peak threads',
  queue: 'Peak queue',
  cpu: 'Peak CPU',
  memory: 'Peak memory',
};

/** The highest value of each series, but for the rate of work, whose total says more. */
function listPeaks({ server }: Run) {
  return (server?.series ?? []).flatMap(({ name, role, unit, values }, index, all) => {
    const lead = all.findIndex((series) => series.role === role) === index ? role : null;
    const known = values.filter((value) => value !== null);
    if (lead === 'work' || known.length === 0) return [];
    return { title: (lead && peakTitles[lead]) ?? `${name}, peak`, unit, peak: Math.max(...known) };
  });
}

export function serverTable(report: Report): Table {
  const rows = allRuns(report).flatMap((variantRun) =>
    variantRun.run.server ? { ...variantRun, peaks: listPeaks(variantRun.run) } : [],
  );
  const rank = ({ title }: { title: string }) => [...Object.values(peakTitles), title].indexOf(title);
  const allPeaks = rows.flatMap(({ peaks }) => peaks).sort((a, b) => rank(a) - rank(b));
  const peakColumns = groupedBy(allPeaks, headingText).map(([heading, [first]]) => {
    const findPeak = ({ peaks }: (typeof rows)[number]) => peaks.find((each) => headingText(each) === heading)?.peak;
    return figureColumn(first!.title, first!.unit, findPeak);
  });
  return buildTable(rows, [
    ...runColumns(report),
    figureColumn('Processors', '', ({ run }) => run.server?.processors),
    ...peakColumns,
    figureColumn('Work items', '', ({ run }) => run.server?.workItems),
    figureColumn('CPU', 'ms/req', ({ run }) => run.server?.cpuMsPerRequest),
  ]);
}

function latencyKinds({ engine, summary }: Run): { of: string; count: number; figures: LatencyStats | null }[] {
  const { requests, succeeded, failed, latencyMs, engineDurationMs } = summary;
  const split = [
    { of: 'succeeded', count: succeeded, figures: latencyMs.succeeded },
    { of: 'failed', count: failed, figures: latencyMs.failed },
    { of: 'all', count: requests, figures: latencyMs.all },
  ];
  const alike = [{ of: failed > 0 ? 'all failed' : 'all succeeded', count: requests, figures: latencyMs.all }];
  const { title, timesWithoutConnect } = engines[engine];
  const own = { of: `all, as ${title} times them`, count: requests, figures: engineDurationMs };
  const kinds = [...(succeeded > 0 && failed > 0 ? split : alike), ...(timesWithoutConnect ? [own] : [])];
  return kinds.filter(({ figures }) => figures);
}

/** Succeeded, failed and all requests apart, then the figure that the engine's own console gives. */
export function latencyTable(report: Report): Table {
  const rows = allRuns(report).flatMap((variantRun) =>
    latencyKinds(variantRun.run).map((kind) => ({ ...variantRun, ...kind })),
  );
  return buildTable(rows, [
    ...runColumns(report),
    textColumn('Requests', ({ of }) => of),
    figureColumn('Count', '', ({ count }) => count),
    ...latencyColumns<(typeof rows)[number]>(({ figures }) => figures),
  ]);
}

function recoveryCell({ recovered, recoverySeconds, unjudged }: Spike): Cell | null {
  if (unjudged) return { text: 'unknown' };
  if (recovered === false) return { text: 'not by the end', value: Number.MAX_VALUE, tone: 'bad' };
  return recoverySeconds === null ? null : { text: formatElapsed(recoverySeconds), value: recoverySeconds };
}

/** An earlier release kept only when failures ended. */
const findFirstFailure = ({ errors }: Run): number | undefined =>
  errors.flatMap(({ sentFromSeconds }) => sentFromSeconds ?? []).sort((a, b) => a - b)[0];

export function spikeTable(report: Report): Table {
  const rows = allRuns(report).flatMap((variantRun) =>
    variantRun.run.spike ? [{ ...variantRun, spike: variantRun.run.spike }] : [],
  );
  return buildTable(rows, [
    ...runColumns(report),
    elapsedColumn('Budget broke at', ({ spike }) => spike.budgetBroke?.atSeconds),
    figureColumn('Offered then', 'req/s', ({ spike }) => spike.budgetBroke?.offeredPerSecond),
    elapsedColumn('Failures sent from', ({ run }) => findFirstFailure(run)),
    elapsedColumn('First failure ended at', ({ run, spike }) =>
      findFirstFailure(run) === undefined ? spike.firstErrorAtSeconds : null,
    ),
    figureColumn('Peak backlog', 'requests', ({ spike }) => spike.peakBacklog.requests),
    elapsedColumn('Peak backlog at', ({ spike }) => spike.peakBacklog.atSeconds),
    elapsedColumn('Time to drain', ({ spike }) => spike.drainSeconds),
    { title: 'Time to recover', cell: ({ spike }) => recoveryCell(spike) },
  ]);
}
