import { groupBy, sum } from '../../model/numbers.js';
import { isNamed, type KnownMetric, knownMetrics, processorNames, runtimeSigns } from '../../model/prometheus-names.js';
import { intervalOf, type Line } from '../../model/prometheus.js';
import { roles } from '../../model/roles.js';
import type { RecordedSeries, ServerRecording } from '../../model/server.js';
import { figureOf, instancesOf } from './grid.js';

export type Figures = Omit<ServerRecording, 'warnings'>;

const nameOf = ({ labels }: Line): string => labels.__name__ ?? '';

/** The lines of one metric: a service that has the same figure under two names must not count twice. */
function linesNamed(lines: Line[], names: string[]): Line[] {
  const metrics = groupBy(lines, nameOf).sort(([a], [b]) => nameOf(a!).length - nameOf(b!).length);
  return names.flatMap((name) => metrics.filter(([line]) => isNamed(nameOf(line!), [name])))[0] ?? [];
}

function seriesOf(all: Line[], metric: KnownMetric): RecordedSeries[] {
  const { role, names, unit = roles[role].unit } = metric;
  const lines = linesNamed(all, names)
    .filter(({ labels }) => metric.takes?.(labels) ?? true)
    // The JVM says -1 for what it does not know.
    .map(({ labels, points }) => ({ labels, points: points.filter(([, value]) => value >= 0) }))
    .filter(({ points }) => points.length > 0);
  if (lines.length === 0) return [];
  const figure = figureOf(lines, metric, intervalOf(lines) ?? 1000);
  return figure.points.length > 0 ? [{ name: roles[role].title, role, unit, ...figure }] : [];
}

/** The instances that lived at the same time; one that replaces another adds no processor. */
function mostAtOnce(lines: Line[]): number {
  const lives = instancesOf(lines).map(([line]) => [line!.points[0]![0], line!.points.at(-1)![0]] as const);
  return Math.max(0, ...lives.map(([bornMs]) => lives.filter(([from, to]) => from <= bornMs && bornMs <= to).length));
}

/** The figures of one service, from the scraped samples of its metrics. */
export function recognise(lines: Line[], coresEach: number | null): Figures {
  const found = knownMetrics.map((metric) => ({ metric, series: seriesOf(lines, metric) }));
  const series = groupBy(
    found.flatMap((each) => each.series),
    ({ role }) => role,
  ).map(([first]) => first!);

  const signs = runtimeSigns.find(({ sign }) => lines.some((line) => sign.test(nameOf(line))));
  const cpu = found.find((each) => each.series[0]?.unit === 'cores')?.metric;
  if (cpu && signs?.runsOneThread) {
    const core = { role: 'core', unit: roles.core.unit, scale: 100 * (cpu.scale ?? 1), across: 'worst' } as const;
    series.push(...seriesOf(lines, { ...cpu, ...core }));
  }

  const instances = mostAtOnce(lines);
  const counts = linesNamed(lines, processorNames).map(({ points }) => points.at(-1)![1]);
  return {
    series,
    processors: instances * (coresEach ?? sum(counts) / counts.length) || null,
    ...(signs && { runtime: signs.runtime }),
    ...(instances > 1 && { processes: instances }),
  };
}
