import { type Role, roles } from '../../model/roles.js';
import type { Points, RecordedSeries, ServerRecording } from '../../model/server.js';
import type { BadRecords } from '../collect/bad-records.js';
import { forEachRow, widthOf, type Table } from '../csv/table.js';
import type { Span } from '../span.js';
import type { TimeOptions } from '../time/dates.js';

export interface ServerContext extends TimeOptions {
  /** The run, on the server's clock. */
  run: Span;
  clockOffsetMs: number;
  badRecords: BadRecords;
}

export interface ServerFile extends ServerRecording {
  /** Whether the file gives moments, dates and times without a zone, or times of day alone. */
  times: 'absolute' | 'local' | 'time-of-day';
}

export interface ServerFormat {
  /** Completes "--server takes". */
  title: string;
  /** Reads a whole file, if it is in this format. The times are on the server's clock. */
  read(content: Buffer, context: ServerContext): ServerFile | undefined;
}

/** What one field of a format holds. `scale` takes its values to the unit. */
export interface Field extends Pick<RecordedSeries, 'kind'>, Partial<Pick<RecordedSeries, 'unit'>> {
  role: Role;
  scale?: number;
}

/** The series of a field, if it has any readings. They may come in any order. */
export function seriesOf(
  { role, kind, unit = roles[role].unit, scale = 1 }: Field,
  readings: Points,
): RecordedSeries[] {
  const points = readings.map(({ timeMs, value }) => ({ timeMs, value: value * scale }));
  points.sort((a, b) => a.timeMs - b.timeMs);
  return points.length === 0 ? [] : [{ name: roles[role].title, role, unit, kind, points }];
}

export function forEachTableRow(
  content: Buffer,
  table: Table,
  badRecords: BadRecords,
  take: (cells: string[]) => string | undefined,
): void {
  badRecords.line += table.preamble.lines;
  forEachRow(content.subarray(table.preamble.bytes), table.dialect, take, badRecords, widthOf(table.firstCells));
}
