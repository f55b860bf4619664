// The timelines below the first screen. A server's series need no entry: each gets a chart under its own name.
import { countedInstead } from '../../../model/journeys.js';
import type { Report } from '../../../model/report.js';
import type { Run, Server } from '../../../model/run.js';
import type { Role } from '../../../model/roles.js';
import type { Measure, Panel } from '../../common/page-data.js';
import { allRuns, groupedBy } from '../../common/runs.js';

export type Series = Server['series'][number];

export const MOST_CUSTOM_METRICS = 6;
/** These come first, since they explain latency. */
const leadingRoles: (Role | null)[] = ['workers', 'queue', 'cpu'];
const reference = { color: 'muted', dash: 1, thin: true };

export const BY_TIME_SENT = 'by time sent';

export const toKey = ({ name, role, unit }: Series) => JSON.stringify([name, role, unit]);

/** CPU is drawn against all there is, so that 3% does not look like a busy server. */
export function scaleSeries({ role, unit }: Series): Pick<Panel, 'unit' | 'fullScale'> {
  return { unit: unit.replace(/^\//, 'per '), fullScale: role === 'cpu' || role === 'core' ? 100 : undefined };
}

/** What was recorded beside the requests. A custom metric is drawn like a server's series of no role. */
function namedSeries({ server, timeline }: Run): Series[] {
  const custom = timeline.custom
    .slice(0, MOST_CUSTOM_METRICS)
    .map(({ name, meaning, values }) => ({ name: `${name} (${meaning})`, role: null, unit: '', values }));
  return [...(server?.series ?? []), ...custom];
}

/** The values of a run, by the keys that the measures name. */
export function listSeries(run: Run, { primaryMetric }: Report): [string, (number | null)[]][] {
  return [
    ...Object.entries({
      ...run.timeline,
      failedPerSecond: null,
      p90Ms: primaryMetric.name === 'p90' && run.timeline.p90Ms,
      maxMs: primaryMetric.name === 'max' && run.timeline.maxMs,
      custom: null,
      errorRate: run.summary.failed > 0 && run.timeline.errorRate,
    }),
    ...namedSeries(run).map((series) => [toKey(series), series.values]),
  ].filter((entry): entry is [string, (number | null)[]] => Array.isArray(entry[1]));
}

function toMeasure(series: Series): Measure {
  // Beside their minimum, workers need a word of their own, such as "threads".
  const label = series.role === 'workers' ? series.name.toLowerCase().replace(/.* /, '') : '';
  const measure = { series: toKey(series), title: series.name, label };
  return series.role === 'minimum-workers' ? { ...measure, ...reference, label: 'minimum', isMinimum: true } : measure;
}

/** One for each name, except that a minimum of workers joins the workers. */
function namedPanels(report: Report, drawnAbove: string[]): (Panel & Pick<Series, 'role'>)[] {
  const hosted = allRuns(report).flatMap(({ run }) => {
    const all = namedSeries(run);
    const workers = all.find(({ role }) => role === 'workers');
    return all.map((series) => ({ series, host: series.role === 'minimum-workers' ? (workers ?? series) : series }));
  });
  const remaining = hosted.filter(({ host }) => !drawnAbove.includes(toKey(host)));
  return groupedBy(remaining, ({ host }) => toKey(host)).map(([, members]) => {
    const { host } = members[0]!;
    const measures = groupedBy(members, ({ series }) => toKey(series)).map(([, [first]]) => toMeasure(first!.series));
    return { title: host.name, role: host.role, ...scaleSeries(host), measures };
  });
}

/** `drawnAbove` has the keys of the server's series that are on the first screen. */
export function buildPanels(report: Report, drawnAbove: string[]): Panel[] {
  const named = namedPanels(report, drawnAbove);
  const counted = countedInstead(report.variants);
  const ofWhat = counted ? ` ${counted}` : '';
  return [
    {
      title: 'Load',
      unit: 'req/s',
      timing: BY_TIME_SENT,
      measures: [
        { series: 'plannedPerSecond', label: `planned${ofWhat}`, title: `Planned${ofWhat}`, ...reference },
        { series: 'sentPerSecond', label: 'sent', title: 'Sent' },
        { series: 'droppedPerSecond', label: 'dropped', title: 'Dropped', color: 'bad', dash: 2 },
      ].map((measure) => ({ ...measure, isCount: true })),
    },
    ...leadingRoles.flatMap((leading) => named.filter(({ role }) => role === leading)),
    {
      title: 'Concurrency',
      unit: '',
      measures: [
        { series: 'inFlight', label: 'in flight', title: 'Requests in flight' },
        { series: 'users', label: 'users', title: 'Users', ...reference },
      ],
    },
    {
      title: 'Mean connect wait',
      unit: 'ms',
      timing: BY_TIME_SENT,
      measures: [{ series: 'connectMs', label: '', title: 'Mean connect wait' }],
    },
    ...named.filter(({ role }) => !leadingRoles.includes(role)),
  ];
}
