import { limits } from '../limits.js';
import { NameTable, type Named, type TableData } from './name-table.js';

/** Its name has a gap for each number of the text, so that texts that differ only in numbers are one cause. */
export interface CauseEntry extends Named {
  /** What fills each gap: the number if it was always the same. */
  numbers: string[] | null;
}

const GAP = '\0';
const VARYING = 'N';
const NUMBER = /\bN\b|\b[\da-fA-F]{8}-[\da-fA-F-]{27}\b|\b(?=[a-fA-F]*\d)[\da-fA-F]{12,}\b|\d+(?:[.,]\d+)*/g;
const STATUS = /^(HTTP \d{3}(, marked as failed)?)?$/;

function keepWords(count: number): (name: string) => string {
  const rest = new RegExp(`^((?:\\S+ ){${count}}).+$`);
  return (name) => name.replace(rest, '$1…');
}

const folds = [...[12, 6, 3, 1].map(keepWords), () => 'other failures'].map(
  (fold) => (name: string) => (STATUS.test(name) ? name : fold(name)),
);

function noteNumbers(entry: CauseEntry, numbers: string[] | null): void {
  if (!numbers) return;
  entry.numbers = entry.numbers?.map((known, gap) => (known === numbers[gap] ? known : VARYING)) ?? numbers;
}

function causeTable(): NameTable<CauseEntry> {
  const table = new NameTable<CauseEntry>({ limit: limits.causes, folds }, (named) => ({ ...named, numbers: null }));
  table.entryFor('');
  return table;
}

/** Numbers the reasons for failure. The empty text, a success, is 0. */
export class Causes {
  private readonly table = causeTable();
  readonly data = this.table.data;

  idOf(text: string): number {
    if (STATUS.test(text)) return this.table.entryFor(text).id;
    const numbers: string[] = [];
    const line = text
      .slice(0, 4 * limits.nameLength)
      .replace(/[\s\0]+/g, ' ')
      .trim();
    const name = line.replace(NUMBER, (number) => (numbers.push(number), GAP)) || 'failed';
    const entry = this.table.entryFor(name.length > limits.nameLength ? `${name.slice(0, limits.nameLength)}…` : name);
    noteNumbers(entry, numbers);
    return entry.id;
  }
}

export function joinCauses(tables: TableData<CauseEntry>[]): { texts: string[]; stage: number; idsOf: Uint16Array[] } {
  const { entries, stage, idsOf } = causeTable().join(
    tables,
    (into, from) => noteNumbers(into, from.numbers),
    (a, b) => Number(b.name === '') - Number(a.name === ''),
  );
  const texts = entries.map(({ name, numbers }) =>
    name.split(GAP).reduce((text, piece, gap) => text + (numbers?.[gap - 1] ?? VARYING) + piece),
  );
  return { texts, stage, idsOf };
}
