import type { Report } from '../../../model/report.js';
import { underVerdict } from '../../common/findings.js';
import { appliedLoads } from '../../common/runs.js';
import { stateFailures, stateGate, shortfalls, stateValidity, type Statement } from '../../common/summary.js';
import { variantsTable, variantsTableNote } from '../../tables/variants.js';
import { DataTable } from './data-table.js';

export function status({ title, text, tone }: Statement) {
  return (
    <p class={tone ? `status ${tone}` : 'status'}>
      <b>{title}</b> <span>{text}</span>
    </p>
  );
}

/** Sets off the variants' names, which may themselves hold commas and numbers. */
function Verdict({ report: { verdict, variants } }: { report: Report }) {
  const names = variants
    .flatMap(({ name, group }) => [name, group])
    .sort((a, b) => b.length - a.length)
    .map((name) => name.replace(/[^\w\s]/g, '\\$&'));
  const parts = verdict.text.split(new RegExp(`(?<=^|[ ("])(${names.join('|')})(?=$|[ ,;:)"]|\\.(?!\\S))`));
  return <p class="verdict">{parts.map((part, index) => (index % 2 ? <b>{part}</b> : part))}</p>;
}

export function FirstScreen({ report, hasCharts }: { report: Report; hasCharts: boolean }) {
  const [load, ...otherLoads] = appliedLoads(report);
  return (
    <section id="answer" class={report.variants.length > 5 ? 'crowded' : undefined}>
      {report.gate && <div class="gate">{stateGate(report).map(status)}</div>}
      <h1>{report.question ?? report.title}</h1>
      <Verdict report={report} />
      {[...underVerdict(report), ...stateFailures(report), stateValidity(report), ...shortfalls(report)].map(status)}
      <DataTable report={report} name="Variants" table={variantsTable(report)} titleCells />
      <p class="note">
        {variantsTableNote(report)}{' '}
        {load && (otherLoads.length === 0 ? `Load: ${load.text}.` : 'Each load is under Set-up.')}
      </p>
      {hasCharts && (
        <div data-slot="headline">
          <p class="note">
            The charts need scripts, which are blocked here. Download this file and open it to see them.
          </p>
        </div>
      )}
    </section>
  );
}
