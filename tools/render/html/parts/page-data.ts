import { labelKey } from '../../../model/labels.js';
import type { Report, Variant } from '../../../model/report.js';
import type { Run } from '../../../model/run.js';
import { formatElapsed } from '../../../text/durations.js';
import { formatQuantity } from '../../../text/format.js';
import { shortenedAmong } from '../../../text/names.js';
import { findingStatement } from '../../common/findings.js';
import { styleVariant } from '../../common/looks.js';
import type { PageData, PageRun } from '../../common/page-data.js';
import type { Mark } from '../../common/plot.js';
import { allRuns, hasRepeats, typicalRun, typicalRuns } from '../../common/runs.js';
import { buildBoard } from './board.js';
import { curveCharts } from './curve-charts.js';
import { chartedLabels, describeUncharted } from './details.js';
import { MOST_CUSTOM_METRICS, buildPanels, listSeries } from './panels.js';
import { chooseFlame, framePool } from './stacks.js';

/** At five or six bytes each, about half of the 2 MB that a page may take. */
const MOST_VALUES = 190_000;
const LONGEST_NAME = 48;

/** As many digits as the page shows. */
function rounded(value: number | null): number | null {
  if (value === null || Number.isInteger(value)) return value;
  // A share that is nearly all must not become all.
  if (value > 0.999 && value < 1) return value;
  return Math.abs(value) >= 100 ? Math.round(value) : Number(value.toPrecision(3));
}

function runName(name: string, { capacity }: Variant, { load, status }: Run): string {
  const rate = capacity && load?.ratePoints[0]?.perSecond;
  return [name, rate && `at ${formatQuantity(rate, '/s')}`, status !== 'complete' && `(${status})`]
    .filter(Boolean)
    .join(' ');
}

function pageRun(report: Report, name: string, run: Run, color: number): PageRun {
  return {
    repeat: run.repeat,
    name,
    originSeconds: run.startedAt ? Date.parse(run.startedAt) / 1000 : null,
    recordsFailures: run.summary.errorRate !== null,
    labels: [],
    bucketSeconds: run.timeline.bucketSeconds,
    series: Object.fromEntries(listSeries(run, report).map(([name, values]) => [name, values.map(rounded)])),
    marks: run.diagnoses
      .filter(({ spans }) => spans.length > 0)
      .map(({ headline, spans }) => ({ label: headline, color, spans })),
    distribution: run.distribution.map(({ percentile, latencyMs }) => ({ percentile, latencyMs: rounded(latencyMs)! })),
  };
}

function allRunsFit(report: Report): boolean {
  const series = allRuns(report).flatMap(({ run }) => listSeries(run, report));
  return series.reduce((count, [, values]) => count + values.length, 0) <= MOST_VALUES;
}

/** What the charts had no room for, in words. */
export function chartOmissions(report: Report): string[] {
  const repeatsLeftOut = !allRunsFit(report) && hasRepeats(report);
  const metricsLeftOut = allRuns(report).some(({ run }) => run.timeline.custom.length > MOST_CUSTOM_METRICS);
  return [
    ...(repeatsLeftOut ? ['Only the typical run of each variant fits this page; --csv has every run.'] : []),
    ...(metricsLeftOut ? [`The first ${MOST_CUSTOM_METRICS} custom metrics are drawn; --csv has more.`] : []),
  ];
}

/** A finding's spans are those of the typical run. */
function findingMarks(report: Report, variant: Variant, run: Run, labelName?: string): Mark[] {
  const { color } = styleVariant(report, variant);
  return (run === typicalRun(variant) ? (report.findings ?? []) : [])
    .filter((finding) => finding.variant === variant.name && (labelName === undefined || finding.label === labelName))
    .flatMap((finding) => {
      const { spans = [], course } = finding;
      if (spans.length === 0) return [];
      const isOfFailures = course?.metric === 'error-rate';
      const times = spans.map((span) => `${formatElapsed(span.fromSeconds)} to ${formatElapsed(span.toSeconds)}`);
      const label = [
        isOfFailures && times.length === 1 ? `Failing from ${times[0]}` : findingStatement(report, finding).title,
        finding.label && shortenedAmong([], LONGEST_NAME)(finding.label),
      ];
      return { label: label.filter(Boolean).join(': '), color, spans, ...(isOfFailures && { isOfFailures }) };
    });
}

function labelRun(report: Report, variant: Variant, run: Run, key: string): PageRun['labels'][number] {
  const label = run.labels.find((each) => labelKey(each) === key);
  if (!label?.timeline) return null;
  const { bucketSeconds, errorRate, ...others } = label.timeline;
  const series = Object.fromEntries(Object.entries(others).map(([name, values]) => [name, values.map(rounded)]));
  return {
    bucketSeconds,
    series: label.failed > 0 ? { ...series, errorRate } : series,
    marks: findingMarks(report, variant, run, label.name),
  };
}

/** `subject` names the variant in trouble. */
export function pageData(report: Report, subject?: string): PageData {
  const withRepeats = allRunsFit(report);
  const short = shortenedAmong(
    report.variants.map(({ name }) => name),
    LONGEST_NAME,
  );
  const labels = chartedLabels(
    report,
    typicalRuns(report).map(({ run }) => run),
  );
  const { frames, packStacks } = framePool();
  const variants = report.variants.map((variant) => {
    const typical = typicalRun(variant);
    const others = withRepeats ? variant.runs.filter((run) => run !== typical) : [];
    const runs = typical ? [typical, ...others].filter(({ summary }) => summary.requests > 0) : [];
    const look = styleVariant(report, variant);
    const shortName = short(variant.name);
    const drawn = runs.map((run): PageRun => {
      const plain = pageRun(report, runName(shortName, variant, run), run, look.color);
      if (run !== typical) return plain;
      return {
        ...plain,
        marks: [...plain.marks, ...findingMarks(report, variant, run)],
        labels: labels.map(({ key }) => labelRun(report, variant, run, key)),
        stacks: packStacks(run),
      };
    });
    return { name: variant.name, shortName, ...look, runs: drawn };
  });
  const curves = curveCharts(report);
  const board = buildBoard(report, subject, { labels, curves });
  const panels = buildPanels(
    report,
    board.server.map(({ series }) => series),
  );
  return {
    title: report.title,
    variants,
    board,
    panels,
    curves,
    labels,
    labelsLeftOut: describeUncharted(report, labels),
    frames,
    flame: chooseFlame(report),
  };
}
