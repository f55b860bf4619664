import TextTable from 'cli-table3';
import wrapAnsi from 'wrap-ansi';
import type { Comparison, Report } from '../model/report.js';
import { plainLine } from '../text/lines.js';
import { listNotes, listOtherFindings } from './common/findings.js';
import { groupedBy } from './common/runs.js';
import { nameSubject, summarize, type Statement } from './common/summary.js';
import { allComparisons } from './tables/judgements.js';
import { hasSeveralLabels, labelsTable } from './tables/labels.js';
import type { Table } from './tables/table.js';
import {
  comparisonVerdictCell,
  intervalText,
  ratioInWords,
  variantsTable,
  variantsTableNote,
} from './tables/variants.js';

const GAP = 2;
const WIDEST_PROSE = 100;
const MOST_FINDINGS = 3;
const MOST_LABEL_ROWS = 20;
const LONGEST_LABEL = 60;

/** What gives way, in this order, until the names have so many characters to a line. */
const dispensable = {
  Succeeded: 40,
  mean: 32,
  p50: 24,
  p99: 24,
  Requests: 16,
  'Peak queue': 16,
  'Peak threads': 16,
  CPU: 12,
  Errors: 12,
};

const borderless = Object.fromEntries(
  'top top-mid top-left top-right bottom bottom-mid bottom-left bottom-right left left-mid mid mid-mid right right-mid'
    .split(' ')
    .map((part) => [part, '']),
);

function wrapped(text: string, width: number): string {
  return wrapAnsi(plainLine(text), width, { hard: true });
}

function textColumns({ headings, rows }: Table) {
  return headings.map(({ title, unit }, index) => {
    const head = unit ? `${title}\n${unit}` : title.replace(' ', '\n');
    const cells = rows
      .flatMap((row) => row[index] ?? [])
      .map(({ text, note }) => plainLine(note ? `${text} (${note})` : text));
    const width = Math.max(...[...head.split('\n'), ...cells].map((text) => text.length));
    return { title, head, cells, width };
  });
}

function textTable(table: Table, terminalWidth: number): string {
  const [names, ...allFigures] = textColumns(table);
  if (!names) return '';
  let figures = allFigures;
  const roomForNames = () => figures.reduce((room, { width }) => room - width - GAP, terminalWidth);
  for (const [title, wantedWidth] of Object.entries(dispensable)) {
    if (roomForNames() < Math.min(names.width, wantedWidth)) figures = figures.filter((kept) => kept.title !== title);
  }
  const namesWidth = Math.max(roomForNames(), names.head.length);
  const drawn = new TextTable({
    chars: { ...borderless, middle: ' '.repeat(GAP) },
    style: { head: [], border: [], 'padding-left': 0, 'padding-right': 0 },
    colAligns: ['left', ...figures.map(() => 'right' as const)],
    head: [names.head, ...figures.map(({ head }) => head)],
  });
  drawn.push(...names.cells.map((name, row) => [wrapped(name, namesWidth), ...figures.map(({ cells }) => cells[row])]));
  return drawn.toString().replace(/ +$/gm, '');
}

/** Indented, so that no label starts a line. A variant's name shares the label's column, which wraps. */
function labelBlocks(report: Report, columns: number): string[] {
  const { headings, rows, leftOut = '' } = labelsTable(report, MOST_LABEL_ROWS, LONGEST_LABEL);
  const names = headings.filter(({ isText }) => isText);
  const nameCell = ([label, variant]: Table['rows'][number]) => ({
    ...label!,
    note: [label!.note, names.length > 1 && variant!.text].filter(Boolean).join('; '),
  });
  const table = {
    headings: [headings[0]!, ...headings.slice(names.length)],
    rows: rows.map((row) => [nameCell(row), ...row.slice(names.length)]),
  };
  return [textTable(table, columns - GAP).replace(/^/gm, ' '.repeat(GAP)), wrapped(leftOut, columns)];
}

function comparisonLine(comparison: Comparison, before: Comparison | undefined, answer: string): string {
  const { variant, ratio, interval } = comparison;
  // A note about the baseline is the same for each variant.
  const note = comparison.note === before?.note || answer.includes(comparison.note ?? '') ? null : comparison.note;
  const size = ratio === null ? 'no ratio' : ratioInWords(ratio);
  const certainty = interval ? `; 95% interval of the ratio ${intervalText(comparison)}` : '';
  return `${variant}: ${size} (${comparisonVerdictCell(comparison).text}${certainty})${note ? `. ${note}` : ''}`;
}

interface Layout {
  columns: number;
  /** The gate's reasons are printed after it, so its own line need not give them. */
  isGateExplained?: boolean;
}

/** The answer in plain text, no wider than `columns`. Warnings are not in it: they belong on stderr. */
export function renderTerminal(report: Report, { columns, isGateExplained }: Layout): string {
  const width = Math.min(columns, WIDEST_PROSE);
  const paragraph = (text: string) => wrapped(text, width);
  const item = (text: string) => wrapped(text, width - 2).replaceAll('\n', '\n  ');

  const items = (statements: Statement[]) => statements.map(({ title, text }) => item(`${title}: ${text}`)).join('\n');

  const summary = summarize(report);
  const { gate, answer, cautions } = summary;
  const blocks = [
    paragraph(report.question ? `${report.title}: ${report.question}` : report.title),
    gate && paragraph(`${gate.title}. ${isGateExplained ? '' : gate.text}`),
    paragraph(answer),
    items([...nameSubject(summary, report), ...cautions]),
    textTable(variantsTable(report, { withRatios: false }), columns),
    paragraph(variantsTableNote(report)),
    ...(hasSeveralLabels(report) ? labelBlocks(report, columns) : []),
    ...groupedBy(allComparisons(report), ({ baseline, metric }) => `${metric} against ${baseline}:`).map(
      ([title, comparisons]) =>
        [
          paragraph(title),
          ...comparisons.map((each, index) => `  ${item(comparisonLine(each, comparisons[index - 1], answer))}`),
        ].join('\n'),
    ),
    items([...listOtherFindings(report, MOST_FINDINGS), ...listNotes(report, summary)]),
  ];
  return `${blocks.filter(Boolean).join('\n\n')}\n`;
}
