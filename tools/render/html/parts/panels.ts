// The timelines of the page. A server's series need no entry: each gets a chart under its own name.
import { countedInstead } from '../../../model/journeys.js';
import type { Report } from '../../../model/report.js';
import type { Run, Server } from '../../../model/run.js';
import type { Role } from '../../../model/roles.js';
import type { Measure, Panel } from '../../common/page-data.js';
import { allRuns, groupedBy } from '../../common/runs.js';
import { limitOn } from './curve-charts.js';

type Series = Server['series'][number];

export const MOST_CUSTOM_METRICS = 6;
/** These stand right below latency, which they explain. */
const leadingRoles: (Role | null)[] = ['workers', 'queue', 'cpu'];
const reference = { color: 'muted', dash: 1, thin: true };

const toKey = ({ name, role, unit }: Series) => JSON.stringify([name, role, unit]);

/** What was recorded beside the requests. A custom metric is drawn like a server's series of no role. */
function namedSeries({ server, timeline }: Run): Series[] {
  const custom = timeline.custom
    .slice(0, MOST_CUSTOM_METRICS)
    .map(({ name, meaning, values }) => ({ name: `${name} (${meaning})`, role: null, unit: '', values }));
  return [...(server?.series ?? []), ...custom];
}

/** The values of a run, by the keys that the measures name. */
export function listSeries(run: Run): [string, (number | null)[]][] {
  return [
    ...Object.entries({
      ...run.timeline,
      maxMs: null,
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
  if (series.role === 'minimum-workers') return { ...measure, ...reference, label: 'minimum', isMinimum: true };
  return { ...measure, leads: leadingRoles.includes(series.role) };
}

/** One for each name, except that a minimum of workers joins the workers. */
function namedPanels(report: Report): (Panel & Pick<Series, 'role'>)[] {
  const hosted = allRuns(report).flatMap(({ run }) => {
    const all = namedSeries(run);
    const workers = all.find(({ role }) => role === 'workers');
    return all.map((series) => ({ series, host: series.role === 'minimum-workers' ? (workers ?? series) : series }));
  });
  return groupedBy(hosted, ({ host }) => toKey(host)).map(([, members]) => {
    const { name, role, unit } = members[0]!.host;
    const measures = groupedBy(members, ({ series }) => toKey(series)).map(([, [first]]) => toMeasure(first!.series));
    // CPU is drawn against all there is, so that 3% does not look like a busy server.
    const fullScale = role === 'cpu' && unit === '%' ? 100 : undefined;
    return { title: name, role, unit: unit.replace(/^\//, 'per '), fullScale, measures };
  });
}

export function buildPanels(report: Report): Panel[] {
  const named = namedPanels(report);
  const counted = countedInstead(report.variants);
  const ofWhat = counted ? ` ${counted}` : '';
  const latency = (name: string): Measure => ({
    series: `${name}Ms`,
    label: name,
    statistic: name,
    title: `${name} latency`,
    limit: limitOn(report, name),
  });
  return [
    {
      title: 'Requests',
      unit: 'req/s',
      measures: [
        { series: 'plannedPerSecond', label: `planned${ofWhat}`, title: `Planned${ofWhat}`, ...reference },
        { series: 'sentPerSecond', label: 'sent', title: 'Sent', color: 'ink', thin: true },
        { series: 'succeededPerSecond', label: 'succeeded', title: 'Succeeded', leads: true },
        { series: 'failedPerSecond', label: 'failed', title: 'Failed', color: 'bad', filled: true, leads: true },
        { series: 'droppedPerSecond', label: 'dropped', title: 'Dropped', color: 'bad', dash: 2 },
      ].map((measure) => ({ ...measure, isCount: true })),
    },
    {
      title: 'Latency',
      unit: 'ms',
      bySendTime: true,
      limit: limitOn(report, 'p95') ?? limitOn(report, 'p99') ?? limitOn(report, 'p50'),
      measures: [
        { ...latency('p50'), dash: 1, thin: true },
        latency('p95'),
        { ...latency('p99'), dash: 2, thin: true },
        { ...latency('mean'), dash: 3, isOptional: true },
      ],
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
      bySendTime: true,
      measures: [{ series: 'connectMs', label: '', title: 'Mean connect wait' }],
    },
    ...named.filter(({ role }) => !leadingRoles.includes(role)),
  ];
}
