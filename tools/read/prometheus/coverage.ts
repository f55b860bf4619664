import { GAP_INTERVALS, intervalOf, type Line } from '../../model/prometheus.js';
import type { SourceWarning } from '../../model/warnings.js';
import { describeSeconds } from '../../text/durations.js';
import { percent } from '../../text/words.js';
import type { Span } from '../span.js';

const FEWEST_SCRAPES = 4;
const LEAST_COVERAGE = 0.9;

/** The share of the run that lies between two scrapes in a row, or within one interval of the first or the last. */
function coverageOf(lines: Line[], intervalMs: number, run: Span): number {
  const times = [...new Set(lines.flatMap(({ points }) => points.map(([timeMs]) => timeMs)))].sort((a, b) => a - b);
  const ends = [-Infinity, ...times, Infinity];
  let missingMs = 0;
  for (const [index, toMs] of ends.slice(1).entries()) {
    const fromMs = ends[index]!;
    if (toMs - fromMs <= GAP_INTERVALS * intervalMs) continue;
    missingMs += Math.max(
      0,
      Math.min(toMs - intervalMs / 2, run.endMs) - Math.max(fromMs + intervalMs / 2, run.startMs),
    );
  }
  return 1 - missingMs / (run.endMs - run.startMs || 1);
}

/** Says where the scrapes are too few to speak for the run. */
export function coverageWarnings(lines: Line[], run: Span): SourceWarning[] {
  if (lines.length === 0) return [];
  const intervalMs = intervalOf(lines);
  if (intervalMs === null || FEWEST_SCRAPES * intervalMs > run.endMs - run.startMs) {
    const rhythm = intervalMs === null ? 'once' : `every ${describeSeconds(Math.round(intervalMs / 100) / 10)}`;
    const message =
      `Prometheus scraped the service ${rhythm}, which is fewer than ${FEWEST_SCRAPES} times in the run, so its figures ` +
      'can miss a peak or draw one out. Run for longer, or shorten scrape_interval.';
    return [{ code: 'few-scrapes', message }];
  }
  const coverage = coverageOf(lines, intervalMs, run);
  if (coverage >= LEAST_COVERAGE) return [];
  const message =
    `Prometheus has figures for only ${percent(coverage)} of the run, so their peaks may be too low. ` +
    'A service that is overloaded or restarting often misses its scrapes.';
  return [{ code: 'server-partial-overlap', message }];
}
