import type { Server } from './run.js';
import { type Role, roles } from './roles.js';
import type { SourceWarning } from './warnings.js';

/** Readings of one figure, in time order. */
export type Points = { timeMs: number; value: number }[];

export interface RecordedSeries {
  name: string;
  role: Role | null;
  /** Of the level, or of a total's growth a second. It is the role's own, except that CPU may be in `cores`. */
  unit: string;
  /** A reading is the level at that moment, a running total, or the mean since the reading before. */
  kind: 'gauge' | 'total' | 'mean';
  points: Points;
}

/** What a file says of a server, whatever its format. No series is empty. */
export interface ServerRecording {
  series: RecordedSeries[];
  processors: number | null;
  /** As a probe names it. */
  runtime?: string;
  /** Where several worked at once. */
  processes?: number;
  /** The same file holds stacks too. */
  hasStacks?: boolean;
  warnings: SourceWarning[];
}

/** The keys of `server.timeline` in report.json, and the role that each repeats. */
export const timelineRoles = {
  threads: 'workers',
  minThreads: 'minimum-workers',
  queue: 'queue',
  workItemsPerSecond: 'work',
  cpuPercent: 'cpu',
  memoryMb: 'memory',
} satisfies Record<keyof Server['timeline'], Role>;

/** The series of a report that has only `server.timeline`. */
export function seriesOfTimeline(timeline: Server['timeline']): Server['series'] {
  return Object.entries(timelineRoles).flatMap(([key, role]) => {
    const values = timeline[key as keyof typeof timeline];
    return values ? [{ name: roles[role].title, role, unit: roles[role].unit, values }] : [];
  });
}

export function valuesOf(server: Pick<Server, 'series'> | undefined, role: Role): (number | null)[] | null {
  return server?.series.find((series) => series.role === role)?.values ?? null;
}
