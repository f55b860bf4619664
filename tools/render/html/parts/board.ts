// The charts of the first screen, and the figures that head them.
import { changeIn } from '../../../model/changes.js';
import type { Change } from '../../../model/comparison.js';
import { labelKey } from '../../../model/labels.js';
import { limits } from '../../../model/limits.js';
import { isLatencyMetric } from '../../../model/metrics.js';
import type { Overview, Report } from '../../../model/report.js';
import type { Run } from '../../../model/run.js';
import { formatElapsed } from '../../../text/durations.js';
import { NO_VALUE } from '../../../text/format.js';
import { duration, number, percent, rate } from '../../../text/words.js';
import type { Board, LatencyTile, PageData, Tile } from '../../common/page-data.js';
import { isSearch, typicalRun, typicalRuns } from '../../common/runs.js';
import { buildBars } from './bars.js';
import { limitOn } from './curve-charts.js';
import { chooseFocus, type Focus } from '../../common/focus.js';
import { BY_TIME_SENT } from './panels.js';
import { serverTiles } from './server-tiles.js';

const SPARSE_SHARE = 0.25;
const POOLED_BUCKETS = 5;
const FEWEST_LABEL_POINTS = 3;

type Figure = number | null | undefined;

/** As the tables give it. */
const earlierFigure = (change: Change | undefined): Figure => change?.medians?.[0] ?? change?.from;

function toFigures(own: Figure, other: Figure, inWords: (value: number) => string) {
  return { figure: own == null ? NO_VALUE : inWords(own), against: other == null ? undefined : inWords(other) };
}

function readPair(focus: Focus | undefined, metric: string, read: (overview: Overview) => Figure): [Figure, Figure] {
  if (!focus) return [null, null];
  const { variant, rival, comparison } = focus;
  const other = rival ? read(rival.overview!) : comparison && earlierFigure(changeIn(comparison, metric));
  return [read(variant.overview!), other];
}

/**
 * Users who wait for each other get their responses in waves, and the rate of single buckets is all teeth. A gap or two
 * is an outage, which a mean would blur.
 */
function comesInWaves({ bursts, timeline: { plannedPerSecond, succeededPerSecond, failedPerSecond } }: Run): boolean {
  const untilLast = succeededPerSecond.slice(0, succeededPerSecond.findLastIndex(Boolean) + 1);
  const isEmpty = untilLast.map((succeeded, bucket) => !succeeded && !failedPerSecond[bucket]);
  const gaps = isEmpty.filter((empty, bucket) => empty && !isEmpty[bucket - 1]).length;
  if (plannedPerSecond || bursts.length > 0 || isEmpty.length < 3 * POOLED_BUCKETS) return false;
  return gaps > 2 && isEmpty.filter(Boolean).length >= SPARSE_SHARE * isEmpty.length;
}

/** Counted when they were sent, the successes of a server that falls behind would seem to keep up. */
function succeededTile(focus: Focus | undefined): Board['succeeded'] {
  const run = focus && typicalRun(focus.variant);
  const pooled = run &&
    comesInWaves(run) && {
      pooledBuckets: POOLED_BUCKETS,
      meaning: `a second, in ${formatElapsed(POOLED_BUCKETS * run.timeline.bucketSeconds)} steps`,
    };
  return {
    series: 'succeededPerSecond',
    title: 'Successful requests',
    meaning: 'a second',
    unit: 'req/s',
    timing: 'by time ended',
    isCount: true,
    ...pooled,
    isBad: focus?.variant.overview?.successRate === 0,
    ...toFigures(...readPair(focus, 'throughput', (overview) => overview.activeSuccessPerSecond), rate),
  };
}

function errorsTile(focus: Focus | undefined): Tile {
  const [own, other] = readPair(focus, 'error-rate', ({ successRate, failed, requests }) =>
    successRate === null ? null : failed / requests,
  );
  const dropped = focus?.variant.overview?.dropped;
  return {
    series: 'errorPercent',
    title: 'Errors',
    unit: '%',
    timing: BY_TIME_SENT,
    ...toFigures(own, other, percent),
    isBad: (own ?? 0) >= limits.notableLoss,
    note: dropped ? `${number(dropped)} dropped, never sent` : undefined,
    whyBlank: 'The results do not record failures.',
  };
}

const latencyLook = { unit: 'ms', timing: BY_TIME_SENT, whyBlank: 'No request succeeded.' };

function latencyTile(report: Report, focus: Focus | undefined, statistic: string): LatencyTile {
  const [own, other] = readPair(focus, statistic, (overview) =>
    statistic === report.primaryMetric.name ? overview.primary : overview[`${statistic as 'p50'}Ms`],
  );
  const limit = limitOn(report, statistic);
  const missed = report.budgets.filter(
    ({ text, label }) =>
      label === null &&
      focus?.variant.budgetResults.some(({ budget, outcome }) => budget === text && outcome === 'missed'),
  );
  const isWorse = focus?.comparison && changeIn(focus.comparison, statistic)?.verdict === 'worse';
  const isFarBehind = own != null && other != null && own >= limits.clearFactor * other;
  return {
    ...latencyLook,
    series: `${statistic}Ms`,
    statistic,
    title: `Latency, ${statistic}`,
    meaning: focus?.variant.overview?.failed ? 'of successes' : undefined,
    limit,
    ...toFigures(own, other, duration),
    isBad: isWorse || missed.some(({ metric }) => metric === statistic || (isFarBehind && isLatencyMetric(metric))),
  };
}

/** Where only some labels got slower, the figures of all requests together may well hide it. */
function slowerLabelTile(report: Report, { variant, rival, comparison }: Focus, charted: PageData['labels']) {
  const slower = (report.findings ?? []).filter(
    (each) => each.kind === 'label-slower' && each.variant === variant.name,
  );
  const lead = slower.find(({ isInVerdict }) => isInVerdict) ?? slower[0];
  const label = comparison?.labels.find(({ name }) => name === lead?.label);
  if (!label || new Set(slower.map((each) => each.label)).size >= variant.labels.length) return [];
  const metric = ['p10', 'p50', 'mean'].includes(lead!.change!.metric) ? 'p50' : 'p95';
  const ofLabel = charted.findIndex(({ key }) => key === labelKey(label));
  const { timeline } = typicalRun(variant)?.labels.find((each) => labelKey(each) === labelKey(label)) ?? {};
  if (ofLabel < 0 || (timeline?.p50Ms.filter(Boolean).length ?? 0) < FEWEST_LABEL_POINTS) return [];
  const change = changeIn(label, metric);
  const before = change?.from;
  const statistic = `${metric} of ${charted[ofLabel]!.name}`;
  return {
    ...latencyLook,
    series: `${metric}Ms`,
    statistic,
    ofLabel,
    title: `Latency, ${statistic}`,
    limit: rival || before == null ? undefined : { value: before, label: 'Baseline' },
    ...toFigures(change?.to, before, duration),
    isBad: change?.verdict === 'worse',
    whyBlank: 'One label is drawn only for the typical run.',
  };
}

/** A burst is sent in a moment, so its latency along time is a few dots. */
function isSparse({ bursts, timeline: { sentPerSecond } }: Run): boolean {
  return bursts.length > 0 || sentPerSecond.filter(Boolean).length < sentPerSecond.length * SPARSE_SHARE;
}

function chooseCurve(report: Report, curves: PageData['curves']): Board['curve'] {
  if (report.sweep && curves.length > 0) return 'sweep';
  const runs = typicalRuns(report).filter(({ run }) => run.summary.succeeded > 0);
  return !isSearch(report) && runs.length > 0 && runs.every(({ run }) => isSparse(run)) ? 'distribution' : null;
}

export function buildBoard(
  report: Report,
  subject: string | undefined,
  { labels, curves }: Pick<PageData, 'labels' | 'curves'>,
): Board {
  const focus = chooseFocus(report, subject);
  const { name } = report.primaryMetric;
  const statistics = new Set([isLatencyMetric(name) ? name : 'p95', 'p50', 'p95', 'p99', 'mean']);
  const curve = chooseCurve(report, curves);
  const bars = focus && !curve ? buildBars(report, focus) : [];
  return {
    focus: focus ? report.variants.indexOf(focus.variant) : 0,
    isInTrouble: subject !== undefined && focus?.variant.name === subject,
    against: focus?.rival ? report.variants.indexOf(focus.rival) : null,
    succeeded: succeededTile(focus),
    errors: errorsTile(focus),
    latencies: [
      focus ? slowerLabelTile(report, focus, labels) : [],
      [...statistics].map((statistic) => latencyTile(report, focus, statistic)),
    ].flat(),
    server: focus ? serverTiles(report, focus).slice(0, curve || bars.length > 0 ? 1 : 2) : [],
    bars,
    curve,
  };
}
