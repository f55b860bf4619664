import type { Report } from '../../../model/report.js';
import { styleVariant } from '../../common/looks.js';
import { headingText, type Cell, type Heading, type Table } from '../../tables/table.js';
import { Swatch } from './swatch.js';

const MOST_UNSCROLLED_ROWS = 20;
/** These keep a table legible where styles are blocked, as under Jenkins. */
const unstyledLayout: object = { cellpadding: 4, rules: 'rows' };

function Dots({ dots, color }: { dots: number[]; color: number }) {
  return (
    <svg class="dots" fill={`var(--color-${color})`} width="320" height="14" aria-hidden="true">
      <path d="M6 2v10M6 7h308M314 2v10" />
      {dots.map((share) => (
        <circle cx={(6 + share * 308).toFixed(1)} cy="7" r="4" />
      ))}
    </svg>
  );
}

function bodyCell(report: Report, cell: Cell, heading: Heading, isFirst: boolean, titled?: boolean) {
  const { text, value, tone, note, full, variant, dots } = cell;
  const Tag = isFirst ? 'th' : 'td';
  const look = variant && styleVariant(report, variant);
  return (
    <Tag
      scope={isFirst ? 'row' : undefined}
      class={[heading.isText && 'text', heading.isOutcome && 'outcome', tone].filter(Boolean).join(' ') || undefined}
      title={full}
      data-value={value && Number(value.toPrecision(9))}
      data-title={titled ? headingText(heading) : undefined}
    >
      {look && (dots ? <Dots dots={dots} color={look.color} /> : <Swatch {...look} />)}
      {text}
      {note && <small> ({note})</small>}
    </Tag>
  );
}

interface Props {
  report: Report;
  name: string;
  table: Table;
  /** Lets a narrow screen set each row as a card. */
  titleCells?: boolean;
}

export function DataTable({ report, name, titleCells, table: { headings, rows, leftOut } }: Props) {
  const isLong = rows.length > MOST_UNSCROLLED_ROWS;
  return (
    <>
      <div
        class={['table', isLong && 'long', titleCells && 'cards'].filter(Boolean).join(' ')}
        role="group"
        aria-label={name}
        tabIndex={0}
      >
        <table {...unstyledLayout}>
          <thead>
            <tr>
              {headings.map(({ title, unit, isText }) => (
                <th scope="col" class={isText ? 'text' : undefined}>
                  {title}
                  {unit && <small> {unit}</small>}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.map((row) => (
              <tr>{row.map((cell, index) => bodyCell(report, cell, headings[index]!, index === 0, titleCells))}</tr>
            ))}
          </tbody>
        </table>
      </div>
      {leftOut && <p class="note">{leftOut}</p>}
    </>
  );
}
