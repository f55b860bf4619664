import { jobsOf, type Line, type PrometheusRecord, type QueriedSeries } from '../model/prometheus.js';
import { type RoleTraits, roles } from '../model/roles.js';
import type { RecordedSeries, ServerRecording } from '../model/server.js';
import type { SourceWarning } from '../model/warnings.js';
import { list } from '../text/words.js';
import { coverageWarnings } from './prometheus/coverage.js';
import { figureOf } from './prometheus/grid.js';
import { type Figures, recognise } from './prometheus/recognise.js';
import type { Span } from './span.js';

const MOST_LINES = 8;
const NOTHING: Figures = { series: [], processors: null };

/** A query's answer as it came. Several lines are told apart by the labels in which they differ, or added up for a role. */
function asWritten({ name, role, unit, lines, stepMs }: QueriedSeries): RecordedSeries[] {
  const levelOf = (some: Line[]) => figureOf(some, { kind: 'gauge' }, stepMs);
  if (role) return lines.length > 0 ? [{ name, role, unit: roles[role].unit, ...levelOf(lines) }] : [];
  return lines.slice(0, MOST_LINES).map((line) => {
    const own = Object.entries(line.labels).filter(([key, value]) => lines.some(({ labels }) => labels[key] !== value));
    const detail = own.map(([key, value]) => `${key}=${value}`).join(', ');
    return { name: detail ? `${name} (${detail})` : name, role, unit, ...levelOf([line]) };
  });
}

/** Joins figures of which the earlier has the say on each role. */
function joined(first: Figures, second: Figures): Figures {
  const isNew = ({ role }: RecordedSeries) => role === null || first.series.every((each) => each.role !== role);
  const series = [...first.series, ...second.series.filter(isNew)];
  return { ...second, ...first, series, processors: first.processors ?? second.processors };
}

function withQuery(known: Figures, query: QueriedSeries, coresEach: number | null): Figures {
  // A sum over several services is the figure of none.
  const found = jobsOf(query.samples).length > 1 ? NOTHING : recognise(query.samples, coresEach);
  const [own] = found.series;
  const isFree = (role: RecordedSeries['role']) => known.series.every((each) => each.role !== role);
  if (query.isPlain && own?.role && isFree(own.role) && !(roles[own.role] as RoleTraits).isSetting) {
    return joined(known, { ...found, series: found.series.with(0, { ...own, name: query.name }) });
  }
  const written = asWritten(query).map((each) => (isFree(each.role) ? each : { ...each, role: null }));
  return joined(known, { ...found, series: [...written, ...found.series] });
}

function problemsOf({ problems, service, series }: PrometheusRecord): string[] {
  const jobs = jobsOf(service ?? []);
  return [
    ...problems,
    service?.length === 0 &&
      'Prometheus has no known metric of the service for the run. Check `labels`, or give `series`.',
    jobs.length > 1 && `Prometheus has the figures of several jobs: ${list(jobs, 10)}. Choose one with \`labels\`.`,
    ...series.flatMap(({ name, role, lines }) => [
      lines.length === 0 &&
        `Prometheus has no value of "${name}" for the run. Check the names and labels in its query.`,
      lines.length > MOST_LINES &&
        !role &&
        `"${name}" gives ${lines.length} series, and at most ${MOST_LINES} are drawn. Add them up with sum().`,
    ]),
  ].filter((problem) => problem !== false);
}

/** Adds what Prometheus had of a run to the server's own file, if there is one, which keeps the roles that it fills. */
export function withPrometheus(file: ServerRecording | null, record: PrometheusRecord, run: Span): ServerRecording {
  const { service, clockOffsetMs, processors: coresEach } = record;
  const onOurClock = (lines: Line[]): Line[] =>
    lines.map(({ labels, points }) => ({ labels, points: points.map(([ms, value]) => [ms + clockOffsetMs, value]) }));
  const scraped = jobsOf(service ?? []).length > 1 ? [] : onOurClock(service ?? []);
  const queries = record.series.map((each) => ({
    ...each,
    lines: onOurClock(each.lines),
    samples: onOurClock(each.samples),
  }));

  const queried = queries.reduce<Figures>((known, query) => withQuery(known, query, coresEach), file ?? NOTHING);
  const figures = joined(queried, recognise(scraped, coresEach));
  const processors = figures.processors ?? coresEach;
  // CPU is charted as a share of the processors. Without their number it can still be shown in cores.
  const cores = figures.series.filter(({ role, unit }) => role === 'cpu' && unit === 'cores' && !processors);

  const coverage = [scraped, ...queries.map(({ lines }) => lines)].flatMap((lines) => coverageWarnings(lines, run));
  const warnings: SourceWarning[] = [
    ...(file?.warnings ?? []),
    ...problemsOf(record).map((message) => ({ code: 'prometheus-problem', message }) as const),
    ...coverage.slice(0, 1),
  ];
  const series = [...figures.series, ...cores.map((each) => ({ ...each, role: null }))];
  return { ...figures, series, processors, warnings };
}
