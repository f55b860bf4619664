// Which of the server's series stand beside the first screen's charts.
import { known } from '../../../model/numbers.js';
import type { Report, Variant } from '../../../model/report.js';
import type { Role } from '../../../model/roles.js';
import type { CauseCode } from '../../../model/run.js';
import { formatQuantity, NO_VALUE } from '../../../text/format.js';
import { number } from '../../../text/words.js';
import type { Tile } from '../../common/page-data.js';
import { typicalRun } from '../../common/runs.js';
import type { Focus } from '../../common/focus.js';
import { findTrouble } from '../../common/trouble.js';
import { scaleSeries, toKey, type Series } from './panels.js';

/** In times the highest value that it is the minimum of. Further up, a minimum would flatten the chart. */
const FAR_MINIMUM = 3;

// Of each list, the first that was recorded is drawn.
const threads: Role[] = ['workers', 'busy-workers', 'loop-delay'];
const cpu: Role[] = ['core', 'cpu'];
const memory: Role[] = ['heap', 'memory'];
const showsCause: Partial<Record<CauseCode | 'none', Role[]>> = {
  'thread-pool-starvation': threads,
  'concurrency-limit': threads,
  'event-loop-blocked': ['loop-delay', 'loop-busy'],
  'lock-contention': ['lock-wait', 'contentions'],
  'memory-pressure': ['pause', ...memory],
};

function findPeak(variant: Variant | undefined, key: string): number | undefined {
  const all = variant?.runs.flatMap(({ server }) => server?.series ?? []) ?? [];
  const values = known(all.filter((series) => toKey(series) === key).flatMap((series) => series.values));
  return values.length > 0 ? values.reduce((a, b) => Math.max(a, b)) : undefined;
}

function toTile(series: Series, { variant, rival }: Focus): Tile {
  const [own, other] = [variant, rival].map((each) => findPeak(each, toKey(series)));
  const inWords = (value: number) =>
    series.unit.startsWith('%') ? `${number(Math.round(value))}%` : formatQuantity(value, series.unit);
  const minimum = series.role === 'workers' && typicalRun(variant)?.server?.minThreads;
  // The chart shows one run, whose own peak may be lower.
  const meaning = variant.runs.length > 1 ? `peak of ${variant.runs.length} runs` : 'peak';
  return {
    series: toKey(series),
    title: series.name,
    meaning,
    ...scaleSeries(series),
    ...(series.role === 'core' && {
      title: 'CPU of the busiest process',
      meaning: `of one core, ${meaning}`,
      unit: '%',
    }),
    limit: minimum && minimum <= FAR_MINIMUM * (own ?? 0) ? { value: minimum, label: `Minimum ${minimum}` } : undefined,
    figure: own === undefined ? NO_VALUE : inWords(own),
    against: other === undefined ? undefined : inWords(other),
    whyBlank: 'Not recorded in this run.',
  };
}

/** What shows the stated cause comes first, and then the CPU, the threads or the event loop, and the memory. */
export function serverTiles(report: Report, focus: Focus): Tile[] {
  const { variant } = focus;
  const recorded = (typicalRun(variant)?.server?.series ?? []).filter(({ values }) => values.some(Boolean));
  const trouble = findTrouble(report);
  const cause = trouble?.variant === variant ? trouble.blame.diagnoses[0]?.cause : undefined;
  const leaks = report.findings?.some((each) => each.kind === 'memory-growth' && each.variant === variant.name);
  const wanted = [showsCause[cause ?? 'none'] ?? [], leaks ? memory : [], cpu, threads, memory];
  const chosen = wanted.flatMap((roles) =>
    roles.flatMap((role) => recorded.filter((series) => series.role === role)).slice(0, 1),
  );
  return [...new Set(chosen.length > 0 ? chosen : recorded)].map((series) => toTile(series, focus));
}
