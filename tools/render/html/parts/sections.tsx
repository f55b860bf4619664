import type { ComponentChildren } from 'preact';
import { engines } from '../../../model/engines.js';
import type { Report } from '../../../model/report.js';
import type { PageData } from '../../common/page-data.js';
import { findingStatement, listUntoldFindings } from '../../common/findings.js';
import { allRuns, hasRepeats, isSearch } from '../../common/runs.js';
import type { Summary } from '../../common/summary.js';
import { groupWarnings } from '../../common/warnings.js';
import {
  budgetsTable,
  capacityStepsTable,
  comparisonsTable,
  settingsTable,
  spreadTable,
} from '../../tables/judgements.js';
import {
  burstsTable,
  checksTable,
  errorsTable,
  jmeterSummaryTable,
  labelErrorsTable,
  runLabelsTable,
} from '../../tables/lists.js';
import { listLabelWork } from '../../tables/calls.js';
import { hasSeveralLabels, labelsTable } from '../../tables/labels.js';
import { deliveryTable, latencyTable, serverTable, spikeTable } from '../../tables/runs.js';
import type { Table } from '../../tables/table.js';
import { DataTable } from './data-table.js';
import { Diagnoses, Warnings } from './findings.js';
import { status } from './first-screen.js';
import { chartOmissions } from './page-data.js';
import { Provenance } from './provenance.js';
import { Times } from './time.js';

export interface Section {
  id: string;
  title: string;
  parts: ComponentChildren[];
  /** Has nothing to show without scripts. */
  onlyCharts?: boolean;
}

const MOST_LABEL_ROWS = 200;
const LONGEST_LABEL = 120;

const notes = {
  byConcern:
    'The labels of most concern come first: those with a finding, the most failing and the slowest. Over repeats, counts are totals and latencies medians.',
  search:
    "The diagnosis is of each variant's first rate that was missed. The other sections are about its highest rate that met the budget, or its lowest if none did.",
  spike:
    'A time "at" counts from the start of the run. Time to drain is from the last request sent to the last response, and time to recover from the break of the budget until it held again. A lone second over the budget may be left out as a blip. The backlog is the requests sent and not yet answered.',
  bursts: 'What the load generator really delivered of "at once".',
  comparisons:
    'Each ratio is the variant over the baseline. With one run each, its interval rests on an assumed noise between runs.',
  labels:
    'Latencies are of successful requests. A row with its kind in brackets stays out of the other figures. A ratio has its 95% interval beside it.',
  runLabelsLeftOut: 'Each label in each run is too long a table for this page; --csv has it.',
  jmeter: "By JMeter's own formulas: times are in ms and include failed samples.",
};

/** Everything below the first screen, in reading order, without what this report has nothing for. */
export function buildSections(report: Report, data: PageData, summary: Summary): Section[] {
  const findings = listUntoldFindings(report).map((finding) => findingStatement(report, finding));
  const gateNote = report.gate?.note;
  const table = (name: string, content: Table, note?: string, asCards = false) =>
    content.rows.length > 0 && (
      <div class="block">
        <h3>{name}</h3>
        {note && <p class="note">{note}</p>}
        <DataTable
          report={report}
          name={name}
          table={content}
          titleCells={asCards || content.headings.some(({ isOutcome }) => isOutcome)}
        />
      </div>
    );
  const runs = allRuns(report).map(({ run }) => run);
  const searched = isSearch(report);
  const drawn = data.variants.some((variant) => variant.runs.length > 0);
  const latencyNotes = new Set(runs.map(({ engine }) => engines[engine].latencyNote));
  const runLabels = runLabelsTable(report);
  const labelWork = listLabelWork(report);
  const warnings = groupWarnings(report);
  const sections: Section[] = [
    {
      id: 'curves',
      title: report.sweep ? 'Sweep' : 'Capacity',
      onlyCharts: !searched,
      parts: [
        data.curves.length > (data.board.curve === 'sweep' ? 1 : 0) && <div data-slot="curves" />,
        table('Steps of the search', capacityStepsTable(report)),
        searched && <p class="note">{notes.search}</p>,
      ],
    },
    {
      id: 'why',
      title: 'Diagnosis',
      parts: [
        findings.length > 0 && <div class="findings">{findings.map(status)}</div>,
        runs.some(({ diagnoses }) => diagnoses.length > 0) && <Diagnoses report={report} summary={summary} />,
        table('Bursts', burstsTable(report), notes.bursts),
        !searched && table('Break and recovery', spikeTable(report), notes.spike),
      ],
    },
    { id: 'time', title: 'Time', parts: [labelWork.length > 0 && <Times report={report} labels={labelWork} />] },
    { id: 'stacks', title: 'Stacks', onlyCharts: true, parts: [data.flame && <div data-slot="flame" />] },
    {
      id: 'labels',
      title: 'Labels',
      parts: hasSeveralLabels(report)
        ? [
            table(
              'Labels',
              labelsTable(report, MOST_LABEL_ROWS, LONGEST_LABEL),
              `${notes.byConcern} ${notes.labels}`,
              true,
            ),
            data.labels.length > 0 && <div data-slot="label" class="block" />,
            table('Errors by label', labelErrorsTable(report)),
          ]
        : [],
    },
    { id: 'warnings', title: 'Warnings', parts: [warnings.length > 0 && <Warnings groups={warnings} />] },
    {
      id: 'timelines',
      title: 'Timelines',
      onlyCharts: true,
      parts: [
        drawn && <div data-slot="timelines" />,
        ...chartOmissions(report).map((text) => <p class="note">{text}</p>),
      ],
    },
    {
      id: 'comparison',
      title: 'Comparison',
      parts: [
        table('Ratios', comparisonsTable(report), notes.comparisons),
        hasRepeats(report) && table('Spread across repeats', spreadTable(report)),
        table(
          'Budgets',
          budgetsTable(report),
          gateNote && !summary.gate?.text.includes(gateNote) ? gateNote : undefined,
        ),
      ],
    },
    {
      id: 'latency',
      title: 'Latency',
      parts: [
        drawn && data.board.curve !== 'distribution' && <div data-slot="distribution" />,
        table('By outcome', latencyTable(report), [...latencyNotes].join(' ')),
      ],
    },
    {
      id: 'requests',
      title: 'Requests',
      parts: [
        table('Delivery', deliveryTable(report)),
        table('Errors by cause', errorsTable(report)),
        // A part of it would add nothing to the table across repeats.
        runLabels.leftOut ? (
          <p class="note">{notes.runLabelsLeftOut}</p>
        ) : (
          table('Each label in each run', runLabels, notes.labels)
        ),
        table('Checks', checksTable(report)),
        table('Summary Report', jmeterSummaryTable(report), notes.jmeter),
      ],
    },
    {
      id: 'setup',
      title: 'Set-up',
      parts: [
        table('Server', serverTable(report)),
        table('Settings', settingsTable(report)),
        <Provenance report={report} />,
      ],
    },
  ];
  return sections.filter(({ parts }) => parts.some(Boolean));
}
