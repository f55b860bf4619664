// Instances are scraped at moments of their own. To add them up, each is read at the same steps.
import { groupBy, sum } from '../../model/numbers.js';
import type { KnownMetric } from '../../model/prometheus-names.js';
import { GAP_INTERVALS, type Line } from '../../model/prometheus.js';
import type { RecordedSeries } from '../../model/server.js';

type Method = Pick<KnownMetric, 'kind' | 'across' | 'scale'>;
/** NaN in a gap between scrapes; undefined before the first and after the last. */
type Reading = number | undefined;

/** At each step, a line's level or else its growth a second over the step before. */
function readingsOf({ points }: Line, kind: Method['kind'], timesMs: number[], stepMs: number): Reading[] {
  let next = 0;
  return timesMs.map((stepEndMs) => {
    const timeMs = kind === 'gauge' ? stepEndMs : stepEndMs - stepMs / 2;
    while (next < points.length && points[next]![0] < timeMs) next++;
    const [before, after] = [points[next - 1], points[next]];
    const isGap = before && after && after[0] - before[0] > GAP_INTERVALS * stepMs;
    if (kind === 'gauge') {
      const nearest = !after || (before && timeMs - before[0] < after[0] - timeMs) ? before : after;
      if (nearest && Math.abs(nearest[0] - timeMs) <= stepMs / 2) return nearest[1];
      return isGap ? NaN : before && after && nearest![1];
    }
    if (!before || !after) return undefined;
    if (isGap) return NaN;
    if (kind === 'mean') return after[1];
    // A counter that falls has started again from zero.
    return (1000 * (after[1] < before[1] ? after[1] : after[1] - before[1])) / (after[0] - before[0]);
  });
}

const combiners = {
  sum,
  worst: (values: number[]) => Math.max(...values),
  mean: (values: number[]) => sum(values) / values.length,
};

/** A gap in one part is a gap in the whole, which would otherwise seem to drop. */
function combined(parts: Reading[][], how: keyof typeof combiners): Reading[] {
  return parts[0]!.map((_, step) => {
    const values = parts.flatMap((part) => part[step] ?? []);
    return values.length > 0 ? combiners[how](values) : undefined;
  });
}

export const instancesOf = (lines: Line[]): Line[][] => groupBy(lines, ({ labels }) => labels.instance);

/** One figure from the lines of a metric. */
export function figureOf(lines: Line[], method: Method, stepMs: number): Pick<RecordedSeries, 'kind' | 'points'> {
  const { kind, across = 'sum', scale = 1 } = method;
  const ends = lines.flatMap(({ points }) => [points[0]![0], points.at(-1)![0]]).sort((a, b) => a - b);
  const count = Math.round((ends.at(-1)! - ends[0]!) / stepMs) + 1;
  const timesMs = Array.from({ length: count }, (_, step) => ends[0]! + step * stepMs);
  const readings = (line: Line) => readingsOf(line, kind, timesMs, stepMs);
  const instances = instancesOf(lines).map((parts) => combined(parts.map(readings), 'sum'));
  const values = combined(instances, across).map((value = NaN) => value * scale);
  if (kind === 'gauge') {
    const points = timesMs.map((timeMs, step) => ({ timeMs, value: values[step]! }));
    return { kind, points: points.filter(({ value }) => !Number.isNaN(value)) };
  }
  // Where a total falls, the time counts as not recorded.
  let total = 0;
  const points = timesMs.map((timeMs, step) => ({
    timeMs,
    value: (total += Number.isNaN(values[step]) ? -1 : (values[step]! * stepMs) / 1000),
  }));
  return { kind: 'total', points: values.every(Number.isNaN) ? [] : points };
}
