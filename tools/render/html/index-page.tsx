import type { Listing, Trend } from '../../model/listing.js';
import { formatInstant } from '../../text/format.js';
import { describeSource } from '../common/source.js';
import { groupedBy } from '../common/runs.js';
import { stateFailures, stateGate, stateValidity } from '../common/summary.js';
import { Masthead, renderDocument } from './parts/document.js';
import { status } from './parts/first-screen.js';
import { trendChart } from './parts/trend.js';

type Batch = Pick<Listing, 'href' | 'report'>;

function entry({ href, report }: Batch) {
  return (
    <li>
      <a href={href ? `./${href}` : undefined}>{report.startedAt ? formatInstant(report.startedAt) : 'Report'}</a>
      <div>
        <p>{report.verdict.text}</p>
        {report.source && <p class="note">{describeSource(report.source)}</p>}
        {[...stateGate(report), ...stateFailures(report), stateValidity(report)].map(status)}
      </div>
    </li>
  );
}

/** Lists every batch under its scenario, the newest first, below that scenario's charts. */
export function renderIndex(batches: Batch[], trends: Trend[] = []): string {
  const startedMs = ({ report }: Batch) => (report.startedAt ? Date.parse(report.startedAt) : 0);
  const newestFirst = batches.toSorted((a, b) => startedMs(b) - startedMs(a));
  const body = (
    <>
      <Masthead />
      <main>
        <h1>Results</h1>
        {batches.length === 0 && <p>No batch has finished yet.</p>}
        {groupedBy(newestFirst, ({ report }) => report.title).map(([title, ofScenario]) => (
          <section class="batches">
            <h2>
              {title} <small>{ofScenario[0]?.report.question}</small>
            </h2>
            <div class="trends">{trends.filter(({ scenario }) => scenario === title).map(trendChart)}</div>
            <ul>{ofScenario.map(entry)}</ul>
          </section>
        ))}
      </main>
    </>
  );
  return renderDocument('Results · loadlab', body);
}
