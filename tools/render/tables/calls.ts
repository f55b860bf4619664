// Each label's time and its calls, with the variants side by side.
import type { Call } from '../../model/calls.js';
import { placeInWords } from '../../model/culprit-words.js';
import { groupBy, sum } from '../../model/numbers.js';
import type { Report, Variant } from '../../model/report.js';
import type { Label } from '../../model/run.js';
import { shortenStatement } from '../../text/report/statements.js';
import { counted, number, percent } from '../../text/words.js';
import { typicalRun } from '../common/runs.js';
import { hasSeveralLabels, labelsByConcern } from './labels.js';
import { buildTable, type Cell, textColumn, type Table } from './table.js';

/** One label in one variant. */
export interface LabelWork {
  variant: Variant;
  name: string;
  /** In the typical run. */
  label: Label | undefined;
  calls: Call[];
}

const MOST_CALLS = 10;
const LONGEST_STATEMENT = 140;
const LONGEST_FULL_STATEMENT = 1500;

const kindNotes = { query: undefined, http: undefined, pool: 'wait for a connection' };

/** The labels whose time or calls are known, those of most concern first. Lone labels stand for each other. */
export function listLabelWork(report: Report): LabelWork[][] {
  const labels = labelsByConcern(report).filter(([first]) => first!.kind === 'request');
  return (hasSeveralLabels(report) ? labels : [labels.flat()])
    .map((rows) =>
      rows
        .map(({ variant, name }) => ({
          variant,
          name,
          label: typicalRun(variant)?.labels.find((label) => label.name === name && label.kind === 'request'),
          calls: variant.calls?.filter(({ label }) => label === name) ?? [],
        }))
        .sort((a, b) => report.variants.indexOf(a.variant) - report.variants.indexOf(b.variant)),
    )
    .filter((sides) => sides.some(({ label, calls }) => label?.time || calls.length > 0));
}

/** The extra run's times are inflated, so only their shares are shown. */
function shareTime({ variant, name }: LabelWork, calls: Call[]): number {
  const meanMs = variant.extraRun?.labels.find(({ label }) => label === name)?.meanMs;
  return meanMs ? Math.min(1, sum(calls.map(({ msPerRequest }) => msPerRequest)) / meanMs) : 0;
}

function countCell(side: LabelWork, alike: Call[]): Cell | null {
  if (!side.variant.extraRun?.labels.some(({ label }) => label === side.name)) return null;
  const own = alike.filter((call) => side.calls.includes(call));
  if (own.length === 0) return { text: '0', value: 0, tone: 'quiet' };
  const [value, failed] = [sum(own.map((call) => call.perRequest)), sum(own.map((call) => call.failedPerRequest))];
  const share = shareTime(side, own);
  const time = `${share < 0.01 ? 'under 1%' : percent(share)} of its time`;
  return { text: number(value), value, note: failed > 0 ? `${time}; ${percent(failed / value)} failed` : time };
}

/** A row for each statement and the function that sends it, whose line may move between variants. The last one's is shown. */
export function callsTable(sides: LabelWork[]): Table {
  const weigh = (alike: Call[]) =>
    Math.max(
      ...sides.map((side) =>
        shareTime(
          side,
          alike.filter((call) => side.calls.includes(call)),
        ),
      ),
    );
  const rows = groupBy(
    sides.flatMap(({ calls }) => calls),
    (call) => JSON.stringify([call.kind, call.statement, call.function, call.file]),
  )
    .map((alike) => ({ alike, weight: weigh(alike), call: alike.at(-1)! }))
    .sort((a, b) => b.weight - a.weight);
  type Row = (typeof rows)[number];
  const table = buildTable(rows.slice(0, MOST_CALLS), [
    {
      title: 'Statement or call',
      isText: true,
      cell({ call: { statement, kind } }) {
        const text = shortenStatement(statement, LONGEST_STATEMENT);
        const full = text === statement ? undefined : statement.slice(0, LONGEST_FULL_STATEMENT);
        return { text, full, note: kindNotes[kind] };
      },
    },
    textColumn('From', ({ call }: Row) => placeInWords(call)),
    ...sides.map((side) => ({
      title: sides.length > 1 ? side.variant.name : 'Calls',
      unit: sides.length > 1 ? 'calls a request' : 'a request',
      cell: ({ alike }: Row) => countCell(side, alike),
    })),
  ]);
  const more = rows.length - MOST_CALLS;
  return {
    ...table,
    leftOut: more > 0 ? `Left out: ${counted(more, 'quicker call')}. --csv and --json have all.` : undefined,
  };
}
