import type { Report } from '../model/report.js';
import { plainLine } from '../text/lines.js';
import { underVerdict } from './common/findings.js';
import { stateGate, listNotes } from './common/summary.js';
import { warningLines } from './common/warnings.js';
import { budgetsTable, comparisonsTable } from './tables/judgements.js';
import { hasSeveralLabels, labelsTable } from './tables/labels.js';
import { headingText, type Cell, type Table } from './tables/table.js';
import { variantsTable, variantsTableNote } from './tables/variants.js';

const MOST_LABEL_ROWS = 30;
const LONGEST_LABEL = 80;

/** No markup, link, mention or reference to an issue can come of the text. A backslash does not stop the last two. */
function escaped(text: string): string {
  return plainLine(text)
    .replace(/[\\`*_[\]<>|~&$#]|:(?=\S)|(?<=www)\./gi, '\\$&')
    .replace(/[@#](?=\w)/g, '$&&#8288;');
}

function cellText({ text, note, tone }: Cell): string {
  const shown = tone === 'bad' ? `**${escaped(text)}**` : escaped(text);
  return note ? `${shown} (${escaped(note)})` : shown;
}

function markdownTable({ headings, rows }: Table): string {
  return [
    headings.map((heading) => escaped(headingText(heading))),
    headings.map(({ isText }) => (isText ? ':--' : '--:')),
    ...rows.map((row) => row.map(cellText)),
  ]
    .map((cells) => `| ${cells.join(' | ')} |`)
    .join('\n');
}

function titled(title: string, text: string): string {
  return `**${escaped(title)}:** ${escaped(text)}`;
}

function list(items: string[]): string {
  return items.map((item) => `- ${item}`).join('\n');
}

function folded(summary: string, body: string): string {
  return `<details><summary>${summary}</summary>\n\n${body}\n\n</details>`;
}

/** Sized for a comment on a pull request. */
export function renderMarkdown(report: Report): string {
  const budgets = budgetsTable(report);
  const comparisons = comparisonsTable(report);
  const labels = labelsTable(report, MOST_LABEL_ROWS, LONGEST_LABEL);
  const warnings = warningLines(report);
  const blocks = [
    `## ${escaped(report.title)}`,
    ...stateGate(report).map(({ title, text }) => `> ${titled(title, text)}`),
    report.question && titled('Question', report.question),
    titled('Verdict', report.verdict.text),
    list(underVerdict(report).map(({ title, text }) => titled(title, text))),
    markdownTable(variantsTable(report)),
    escaped(variantsTableNote(report)),
    list(listNotes(report).map(({ title, text }) => titled(title, text))),
    hasSeveralLabels(report) && markdownTable(labels),
    labels.leftOut && escaped(labels.leftOut),
    comparisons.rows.length > 0 && folded('Comparisons', markdownTable(comparisons)),
    budgets.rows.length > 0 && folded('Budgets', markdownTable(budgets)),
    warnings.length > 0 && folded('Warnings', list(warnings.map((line) => titled('Warning', line)))),
    report.command && titled('Repeat with', report.command),
  ];
  return `${blocks.filter(Boolean).join('\n\n')}\n`;
}
