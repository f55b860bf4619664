import type { Overview, Report, Variant } from '../../model/report.js';
import { formatElapsed } from '../../text/durations.js';
import { NO_VALUE, formatPercent } from '../../text/format.js';
import { number } from '../../text/words.js';
import { hasRepeats, type VariantRun } from '../common/runs.js';

export interface Cell {
  text: string;
  /** What the cell sorts by, when not by its text. */
  value?: number;
  tone?: 'good' | 'bad' | 'quiet' | 'deciding';
  /** A few words that qualify the text. */
  note?: string;
  /** All of a text that was shortened. */
  full?: string | undefined;
  /** Shown with this variant's colour. */
  variant?: Variant;
  /** Drawn as dots on a line from 0 to 1. */
  dots?: number[];
}

export interface Heading {
  title: string;
  unit?: string;
  /** Text is set left and may wrap; figures are set right. */
  isText?: boolean;
  /** Met or missed, which a narrow screen shows first. */
  isOutcome?: boolean;
}

export interface Column<Row> extends Heading {
  cell: (row: Row) => Cell | null;
}

/** A table that any output can draw. */
export interface Table {
  headings: Heading[];
  rows: Cell[][];
  /** What there was no room for, in words. */
  leftOut?: string | undefined;
}

type Counts = Pick<Overview, 'requests' | 'successRate' | 'failed'>;
type Figure<Row> = (row: Row) => number | null | undefined;

/** Leaves out the columns that no row has a value for. */
export function buildTable<Row>(rows: Row[], columns: Column<Row>[]): Table {
  const filled = columns
    .map(({ cell, ...heading }) => ({ heading, cells: rows.map(cell) }))
    .filter(({ cells }) => cells.some((cell) => cell !== null));
  return {
    headings: filled.map(({ heading }) => heading),
    rows: rows.map((_, index) => filled.map(({ cells }) => cells[index] ?? { text: NO_VALUE, tone: 'quiet' })),
  };
}

/** A column of something that a row may lack. */
function optionalColumn<Row, Value>(
  heading: Heading,
  readValue: (row: Row) => Value | null | undefined,
  toCell: (value: Value) => Cell,
): Column<Row> {
  const cell = (row: Row) => {
    const value = readValue(row);
    return value == null ? null : toCell(value);
  };
  return { ...heading, cell };
}

export function figureColumn<Row>(title: string, unit: string, figure: Figure<Row>, format = number): Column<Row> {
  return optionalColumn({ title, unit }, figure, (value) => ({ text: format(value), value }));
}

/** A count of things that should not happen. */
export function faultColumn<Row>(title: string, figure: Figure<Row>): Column<Row> {
  return optionalColumn({ title }, figure, (value) => ({
    text: number(value),
    value,
    tone: value > 0 ? 'bad' : 'quiet',
  }));
}

export function shareColumn<Row>(title: string, share: Figure<Row>): Column<Row> {
  return figureColumn(title, '', share, (value) => formatPercent(value * 100));
}

export function elapsedColumn<Row>(title: string, seconds: Figure<Row>): Column<Row> {
  return figureColumn(title, '', seconds, formatElapsed);
}

export function textColumn<Row>(title: string, readText: (row: Row) => string | null | undefined): Column<Row> {
  return optionalColumn({ title, isText: true }, readText, (text) => ({ text }));
}

/** How many requests there were, and how many failed. */
export function countColumns<Row>(readCounts: (row: Row) => Counts | null): Column<Row>[] {
  return [
    figureColumn('Requests', '', (row) => readCounts(row)?.requests),
    shareColumn('Success', (row) => readCounts(row)?.successRate),
    faultColumn('Errors', (row) => readCounts(row)?.failed),
  ];
}

export function variantColumn<Row extends { variant: Variant }>(
  readNote?: (row: Row) => string | undefined,
): Column<Row> {
  const cell = (row: Row) => ({ text: row.variant.name, variant: row.variant, note: readNote?.(row) });
  return { title: 'Variant', isText: true, cell };
}

/** Say which run a row is about, as far as the report has more than one. */
export function runColumns(report: Report): Column<VariantRun>[] {
  const repeated = hasRepeats(report);
  return [
    variantColumn(({ run }) => (run.status === 'complete' ? undefined : run.status)),
    figureColumn('Run', '', ({ run }) => (repeated ? run.repeat : null)),
  ];
}

export function headingText({ title, unit }: Heading): string {
  return unit ? `${title} (${unit})` : title;
}
