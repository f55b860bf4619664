import { limits } from '../../model/limits.js';
import type { Load } from '../../model/run-facts.js';
import type { Diagnosis, Run } from '../../model/run.js';
import { median, type Series } from '../numbers.js';

type Span = Diagnosis['spans'][number];

/** In a file that does not name its model: the same users sent far less once responses were slow. */
function actsClosed({ timeline: { users, sentPerSecond, bucketSeconds }, summary }: Run, slow: Span) {
  const [from, to] = [slow.fromSeconds / bucketSeconds, slow.toSeconds / bucketSeconds];
  const change = (series: Series) =>
    (median(series.slice(from, to)) ?? NaN) / (median(series.slice(Math.max(0, from - 5), from)) ?? NaN);
  return !summary.dropped && users !== null && Math.abs(change(users) - 1) <= 0.1 && change(sentPerSecond) <= 0.7;
}

/** A timer can hold a rate with looping users, as long as some are free: then they send as much as they did before. */
function keptPace({ timeline: { users, inFlight, sentPerSecond, bucketSeconds } }: Run, slow: Span): boolean {
  const [from, to] = [slow.fromSeconds / bucketSeconds, slow.toSeconds / bucketSeconds];
  const during = (series: Series | null) => median(series?.slice(from, to) ?? []) ?? NaN;
  const nearly = 1 - limits.steadyLoadShare;
  const before = sentPerSecond.slice(0, from).filter((_, bucket) => (users?.[bucket] ?? 0) >= nearly * during(users));
  return during(inFlight) < nearly * during(users) && during(sentPerSecond) >= nearly * (median(before) ?? NaN);
}

/** Whether users who waited for a slow server sent it less. */
export function loweredLoad(run: Run, model: Load['model'], slow: Span): boolean {
  return model ? model === 'closed' && !keptPace(run, slow) : actsClosed(run, slow);
}
