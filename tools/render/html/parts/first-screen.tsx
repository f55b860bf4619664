import type { ComponentChildren } from 'preact';
import type { Report } from '../../../model/report.js';
import type { PageData } from '../../common/page-data.js';
import { appliedLoads } from '../../common/runs.js';
import { shortfalls, stateValidity, type Statement, type Summary } from '../../common/summary.js';
import { variantsTable, variantsTableNote } from '../../tables/variants.js';
import { DataTable } from './data-table.js';
import { Swatch } from './swatch.js';

function Line({ title, text, tone, href, children }: Statement & { children?: ComponentChildren }) {
  return (
    <p class={tone ? `status ${tone}` : 'status'}>
      <b>{title}</b>{' '}
      <span>
        {children}
        {href ? <a href={href}>{text}</a> : text}
      </span>
    </p>
  );
}

export const status = (statement: Statement) => <Line {...statement} />;

/** Sets off the variants' names, which may themselves hold commas and numbers. */
function Answer({ text, variants }: { text: string; variants: Report['variants'] }) {
  const names = variants
    .flatMap(({ name, group }) => [name, group])
    .sort((a, b) => b.length - a.length)
    .map((name) => name.replace(/[^\w\s]/g, '\\$&'));
  const parts = text.split(new RegExp(`(?<=^|[ (])("?)(${names.join('|')})\\1(?=$|[ ,;:)]|\\.(?!\\S))`));
  // The quotes stay in the text, for a copy and for a page without styles.
  const setOff = (name: string, quote: string) => (
    <b>
      {quote && <span class="quote">{quote}</span>}
      {name}
      {quote && <span class="quote">{quote}</span>}
    </b>
  );
  return <p class="verdict">{parts.map((part, at) => [part, null, setOff(part, parts[at - 1] ?? '')][at % 3])}</p>;
}

interface Props {
  report: Report;
  summary: Summary;
  data: PageData;
}

export function FirstScreen({ report, summary: { gate, answer, subject, lines, cautions }, data }: Props) {
  const [load, ...otherLoads] = appliedLoads(report);
  const named = data.variants.length > 1 && !report.against && data.variants.find(({ name }) => name === subject);
  const isUnsaid = ({ text }: Statement) => ![answer, ...cautions.map((caution) => caution.text)].join().includes(text);
  return (
    <section id="answer">
      <div class="screen">
        {gate && <div class="gate">{status(gate)}</div>}
        <h1>{report.question ?? report.title}</h1>
        <Answer text={answer} variants={report.variants} />
        <div class="lines">
          {lines.map((line, index) => (
            <Line {...line}>
              {index === 0 && named && (
                <strong>
                  <Swatch {...named} />
                  {named.shortName} ·{' '}
                </strong>
              )}
            </Line>
          ))}
          <div class="aside">{cautions.map(status)}</div>
        </div>
        {data.variants.some(({ runs }) => runs.length > 0) && (
          <div data-slot="headline">
            <p class="note">
              The charts need scripts, which are blocked here. Download this file and open it to see them.
            </p>
          </div>
        )}
      </div>
      <DataTable report={report} name="Variants" table={variantsTable(report)} titleCells />
      <p class="note">
        {variantsTableNote(report)}{' '}
        {load && (otherLoads.length === 0 ? `Load: ${load.text}.` : 'Each load is under Set-up.')}
      </p>
      {shortfalls(report).filter(isUnsaid).map(status)}
      {report.validity.level === 'ok' && status(stateValidity(report))}
    </section>
  );
}
