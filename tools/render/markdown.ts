import type { Report } from '../model/report.js';
import { plainLine } from '../text/lines.js';
import { clip, countWords, shortenName } from '../text/report/brief.js';
import { counted } from '../text/words.js';
import { listNotes, listOtherFindings } from './common/findings.js';
import { chooseFocus } from './common/focus.js';
import { nameSubject, summarize, type Statement } from './common/summary.js';
import { warningLines } from './common/warnings.js';
import { budgetsTable, comparisonsTable } from './tables/judgements.js';
import { hasSeveralLabels, labelsTable } from './tables/labels.js';
import { headingText, type Cell, type Heading, type Table } from './tables/table.js';
import { variantsTable, variantsTableNote } from './tables/variants.js';

/** Before the first fold. Bars and other signs count as words, so that it holds however one counts. */
const MOST_OPEN_WORDS = 199;
const MOST_OPEN_ROWS = 12;
const MOST_FINDINGS = 10;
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

function titled({ title, text, href }: Statement): string {
  if (!text) return `**${escaped(title)}**`;
  return `**${escaped(title)}:** ${href ? `[${escaped(text)}](${href})` : escaped(text)}`;
}

const list = (statements: Statement[]) => statements.map((each) => `- ${titled(each)}`).join('\n');

const joinBlocks = (blocks: (string | false | null | undefined)[]) => blocks.filter(Boolean).join('\n\n');

const folded = (summary: string, body: string | false) =>
  body && `<details><summary>${summary}</summary>\n\n${body}\n\n</details>`;

function pickColumns({ headings, rows }: Table, isWanted: (heading: Heading) => boolean): Table {
  const pick = <Item>(items: Item[]) => items.filter((_, index) => index === 0 || isWanted(headings[index]!));
  return { headings: pick(headings), rows: rows.map(pick) };
}

/** The figures that answer the question, and the others. */
function splitFigures(report: Report): [Table, Table] {
  const table = variantsTable(report, { withRatios: false });
  const metric = report.primaryMetric.name;
  const isMain = ({ title }: Heading) => ['succeeded', 'success', 'budget', metric].includes(title.toLowerCase());
  return [pickColumns(table, isMain), pickColumns(table, (heading) => !isMain(heading))];
}

/** Sized for a comment on a pull request. What has no room before the folds goes into them, whole. */
export function renderMarkdown(report: Report): string {
  const summary = summarize(report);
  const { gate, answer, subject, cautions } = summary;
  const lines = nameSubject({ ...summary, subject: subject && shortenName(subject, 6) }, report);
  const [main, rest] = splitFigures(report);
  const question = report.question ? [{ title: 'Question', text: report.question }] : [];
  const shown = new Set<Statement | Cell[]>();
  const isShown = (part: Statement | Cell[]) => shown.has(part);
  const renderOpen = () =>
    joinBlocks([
      `## ${escaped(clip(report.title, 12))}`,
      gate && `> ${titled(isShown(gate) ? gate : { ...gate, text: '' })}`,
      ...question.filter(isShown).map(titled),
      // An answer that starts with a name such as "1." or "-" must not become a list.
      escaped(answer).replace(/^(\d*)([-+.)=])/, '$1\\$2'),
      list([...lines, ...cautions].filter(isShown)),
      main.rows.some(isShown) && markdownTable({ ...main, rows: main.rows.filter(isShown) }),
    ]);
  const focus = chooseFocus(report, subject);
  const isCompared = ([name]: Cell[]) => Number([focus?.variant, focus?.rival].some((one) => one === name!.variant));
  const rows = main.rows.toSorted((a, b) => isCompared(b) - isCompared(a)).slice(0, MOST_OPEN_ROWS);
  for (const part of [...cautions, ...(gate ? [gate] : []), ...lines, ...rows, ...question]) {
    shown.add(part);
    if (countWords(renderOpen()) > MOST_OPEN_WORDS) shown.delete(part);
  }

  const hidden = main.rows.filter((row) => !isShown(row));
  const [budgets, comparisons] = [budgetsTable(report), comparisonsTable(report)];
  const labels = labelsTable(report, MOST_LABEL_ROWS, LONGEST_LABEL);
  const details = [
    ...[...cautions, ...(gate ? [gate] : []), ...lines, ...question].filter((part) => !isShown(part)),
    ...listOtherFindings(report, MOST_FINDINGS),
    ...listNotes(report, summary),
    ...warningLines(report).map((text) => ({ title: 'Warning', text })),
    ...(report.command ? [{ title: 'Repeat with', text: report.command }] : []),
  ];
  const blocks = [
    renderOpen(),
    folded(counted(hidden.length, 'more variant'), hidden.length > 0 && markdownTable({ ...main, rows: hidden })),
    folded(
      'More figures',
      joinBlocks([rest.headings.length > 1 && markdownTable(rest), escaped(variantsTableNote(report))]),
    ),
    folded('Labels', hasSeveralLabels(report) && joinBlocks([markdownTable(labels), escaped(labels.leftOut ?? '')])),
    folded('Comparisons', comparisons.rows.length > 0 && markdownTable(comparisons)),
    folded('Budgets', budgets.rows.length > 0 && markdownTable(budgets)),
    folded('Findings, warnings and set-up', list(details)),
  ];
  return `${joinBlocks(blocks)}\n`;
}
