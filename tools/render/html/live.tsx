import { describeFigures } from '../../model/live-words.js';
import type { LiveFigures } from '../../model/live.js';
import type { Report } from '../../model/report.js';
import { Masthead, renderDocument } from './parts/document.js';
import { status } from './parts/first-screen.js';
import { pageData } from './parts/page-data.js';

const PROVISIONAL =
  'Requests that still wait for a reply are in no figure, so the last seconds can look better than they are. The charts are redrawn every few seconds at most, to leave the CPU to the test. This page becomes the report when the batch ends.';

export function liveStatus(figures: LiveFigures): string {
  return `${figures.variant}${figures.repeat > 1 ? `, repeat ${figures.repeat}` : ''} · ${describeFigures(figures)}`;
}

/** The page of a batch in progress: the report's charts, and none of its judgements. */
export function renderLive(report: Report): string {
  const body = (
    <>
      <Masthead facts={report.question ? report.title : ''}>
        <nav>
          <span data-slot="theme" />
        </nav>
      </Masthead>
      <main>
        <section id="answer">
          <div class="screen">
            <div class="gate">{status({ title: 'Provisional', text: PROVISIONAL, tone: 'caution' })}</div>
            <h1>{report.question ?? report.title}</h1>
            <p class="verdict" id="live-status">
              Waiting for the load to start.
            </p>
            <div data-slot="headline" />
          </div>
        </section>
        <section id="timelines">
          <h2>Timelines, provisional</h2>
          <div data-slot="timelines" />
        </section>
      </main>
    </>
  );
  return renderDocument(`Provisional: ${report.title} · loadlab`, body, pageData(report), { isLive: true });
}
