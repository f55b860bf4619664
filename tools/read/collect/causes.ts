import { limits } from '../limits.js';
import { groupBy } from '../../model/numbers.js';
import type { FailureKind } from '../../model/recording.js';
import { NameTable, type Named, type Naming, type TableData } from './name-table.js';

/** One way to fill the gaps of a wording, which is a text with a gap for each number. */
interface Filling {
  wording: number;
  /** The numbers that may be codes, which set it apart from the wording's other fillings; null once there are too many. */
  codes: string | null;
  /** What fills each gap: the number if it was always the same. */
  numbers: string[];
}

/** The part of the causes that travels between threads. A cause's id is its place in `fillings`. */
export interface CausesData {
  wordings: TableData<Named>;
  fillings: Filling[];
}

const GAP = '\0';
const VARYING = 'N';
const NUMBER = /\bN\b|\b[\da-fA-F]{8}-[\da-fA-F-]{27}\b|\b(?=[a-fA-F]*\d)[\da-fA-F]{12,}\b|\d+(?:[.,]\d+)*/g;
/** What follows a measurement, which is never a code. */
const UNIT = /^( (of|to) [\d.,]+)? ?(%|([mµun]?s|secs?|(milli)?seconds?|bytes?|[kmg]i?b)\b)/i;
const STATUS = /^(HTTP \d{3}(, marked as failed)?)?$/;

function keepWords(count: number): (name: string) => string {
  const rest = new RegExp(`^((?:\\S+ ){${count}}).+$`);
  return (name) => name.replace(rest, '$1…');
}

const folds = [...[12, 6, 3, 1].map(keepWords), () => 'other failures'].map(
  (fold) => (name: string) => (STATUS.test(name) ? name : fold(name)),
);

const wordingNaming: Naming<Named> = {
  limit: limits.causes,
  folds,
  create: (named) => named,
  absorb() {},
  rank: ({ name }) => Number(name !== ''),
};

const shared = (a: string[], b: string[]) => a.map((number, gap) => (number === b[gap] ? number : VARYING));

/** Numbers the reasons for failure. The empty text, a success, is 0. */
export class Causes {
  private readonly wordings = new NameTable(wordingNaming);
  private readonly ids: Map<string | null, number>[] = [];
  readonly data: CausesData = { wordings: this.wordings.data, fillings: [] };

  constructor() {
    this.idOf('', 'answered');
  }

  idOf(text: string, kind: FailureKind): number {
    if (STATUS.test(text)) return this.fill(text, kind, '', []);
    const numbers: string[] = [];
    const codes: string[] = [];
    const line = text
      .slice(0, 4 * limits.nameLength)
      .replace(/[\s\0]+/g, ' ')
      .trim();
    const name = line.replace(NUMBER, (number: string, at: number) => {
      numbers.push(number);
      if (!UNIT.test(line.slice(at + number.length))) codes.push(number);
      return GAP;
    });
    const wording = name.length > limits.nameLength ? `${name.slice(0, limits.nameLength)}…` : name || 'failed';
    return this.fill(wording, kind, codes.includes(VARYING) ? null : codes.join(' '), numbers);
  }

  private fill(name: string, kind: FailureKind, given: string | null, numbers: string[]): number {
    const wording = this.wordings.entryFor(name, kind).id;
    const ids = (this.ids[wording] ??= new Map());
    const codes = ids.has(given) || ids.size < limits.codes ? given : null;
    const { fillings } = this.data;
    if (!ids.has(codes)) ids.set(codes, fillings.push({ wording, codes, numbers }) - 1);
    const filling = fillings[ids.get(codes)!]!;
    filling.numbers = shared(filling.numbers, numbers);
    return ids.get(codes)!;
  }
}

/** A wording with few fillings has a cause for each. One with many holds ids, not codes, and is one cause. */
export function joinCauses(tables: CausesData[]) {
  const { entries, stage, idsOf } = new NameTable(wordingNaming).join(tables.map(({ wordings }) => wordings));
  const all = tables.map(({ fillings }, table) =>
    fillings.map((filling) => ({ ...filling, wording: idsOf[table]![filling.wording]!, text: '' })),
  );
  for (const fillings of groupBy(all.flat(), ({ wording }) => wording)) {
    const byCodes = groupBy(fillings, ({ codes }) => codes);
    const areApart = stage === 0 && byCodes.length <= limits.codes && fillings.every(({ codes }) => codes !== null);
    for (const alike of areApart ? byCodes : [fillings]) {
      const numbers = alike.map((filling) => filling.numbers).reduce(shared);
      const pieces = entries[alike[0]!.wording]!.name.split(GAP);
      const text = pieces.reduce((start, piece, gap) => start + (numbers[gap - 1] ?? VARYING) + piece);
      for (const filling of alike) filling.text = text;
    }
  }
  const keyOf = ({ text, wording }: (typeof all)[number][number]) => `${text}${GAP}${entries[wording]!.kind}`;
  const keys = [...new Set([`${GAP}answered`, ...all.flat().map(keyOf)])].sort();
  return {
    texts: keys.map((key) => key.split(GAP)[0]!),
    kinds: keys.map((key) => key.split(GAP)[1] as FailureKind),
    stage,
    idsOf: all.map((fillings) => Uint16Array.from(fillings, (filling) => keys.indexOf(keyOf(filling)))),
  };
}
