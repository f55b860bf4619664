import { engines } from '../../model/engines.js';
import type { Report } from '../../model/report.js';
import { formatInstant } from '../../text/format.js';
import { allRuns } from '../common/runs.js';
import { summarize } from '../common/summary.js';
import { Masthead, renderDocument } from './parts/document.js';
import { FirstScreen } from './parts/first-screen.js';
import { pageData } from './parts/page-data.js';
import { buildSections } from './parts/sections.js';

/** The report as one file that works offline. Its words and tables are in the markup; its script adds the charts. */
export function renderHtml(report: Report): string {
  const summary = summarize(report);
  const data = pageData(report, summary.subject);
  const sections = buildSections(report, data, summary);
  const used = new Set(allRuns(report).map(({ run }) => engines[run.engine].title));
  const facts = [report.question && report.title, ...used, report.startedAt && formatInstant(report.startedAt)];
  const body = (
    <>
      <Masthead facts={facts.filter(Boolean).join(' · ')}>
        <nav aria-label="Sections">
          <span data-slot="index" />
          {sections.map(({ id, title }) => [<a href={`#${id}`}>{title}</a>, ' '])}
          <span data-slot="theme" />
        </nav>
      </Masthead>
      <main>
        <FirstScreen report={report} summary={summary} data={data} />
        {sections.map(({ id, title, parts, onlyCharts }) => (
          <section id={id} hidden={onlyCharts}>
            <h2>{title}</h2>
            {parts}
          </section>
        ))}
      </main>
    </>
  );
  return renderDocument(`${report.title} · loadlab`, body, data);
}
