import { setTimeout } from 'node:timers/promises';
import { interruption } from '../../caller.js';
import { emptyPrometheusRecord, type PrometheusRecord } from '../../model/prometheus.js';
import type { PrometheusPlan } from '../../scenario/plan/prometheus.js';
import { writeJson } from '../../store/json.js';
import { runFiles } from '../../store/layout.js';
import { type Mask, masker } from '../../text/masks.js';
import { clockOf, type Period, PrometheusError } from './api.js';
import { fetchInto, rhythmOf, serviceSelector } from './fetch.js';
import { selectorsIn } from './promql.js';

/** For a scrape to be answered and stored. */
const SCRAPE_MS = 1000;
const LONGEST_WAIT_MS = 65_000;

/** How long after a run's end every metric has been scraped once more. */
async function untilScrapedMs(plan: PrometheusPlan, endMs: number): Promise<number> {
  const selectors = plan.queries.flatMap(({ query }) => selectorsIn(query)).map(({ text }) => text);
  if (plan.matchers) selectors.push(serviceSelector(plan.matchers));
  const { intervalMs, lastMs } = await rhythmOf(plan, selectors, endMs);
  const waitsMs = lastMs.map((timeMs) => intervalMs - ((endMs - timeMs) % intervalMs) + SCRAPE_MS);
  return Math.min(
    LONGEST_WAIT_MS,
    waitsMs.reduce((a, b) => Math.max(a, b), 0),
  );
}

/** Labels and messages can repeat a secret. Numbers are left alone, since a secret may be all digits. */
function masked({ problems, service, series, ...rest }: PrometheusRecord, secrets: Mask[]): PrometheusRecord {
  const mask = masker(secrets);
  const maskLines = (lines: NonNullable<typeof service>) =>
    lines.map(({ labels, points }) => ({
      labels: Object.fromEntries(
        Object.entries(labels).map(([name, value]) => [name, name === '__name__' ? value : mask(value)]),
      ),
      points,
    }));
  return {
    ...rest,
    problems: problems.map(mask),
    service: service && maskLines(service),
    series: series.map((each) => ({
      ...each,
      query: mask(each.query),
      lines: maskLines(each.lines),
      samples: maskLines(each.samples),
    })),
  };
}

/** Waits for the scrape after a run, and stores what Prometheus has of it. Its failure is stored too, and fails no run. */
export async function keepPrometheus(plan: PrometheusPlan, run: Period, folder: string, secrets: Mask[]) {
  const record = { ...emptyPrometheusRecord(), processors: plan.processors };
  try {
    const { offsetMs, delayMs } = await clockOf(plan).catch((error: unknown) => {
      if (!(error instanceof PrometheusError && error.isTemporary)) throw error;
      record.problems.push(`Asked for the time, Prometheus ${error.message} Its clock is taken to agree with ours.`);
      return { offsetMs: 0, delayMs: 0 };
    });
    record.clockOffsetMs = offsetMs;
    const scrapedMs = run.toMs + (await untilScrapedMs(plan, run.toMs - offsetMs));
    // An interrupted run keeps what has been scraped so far.
    await setTimeout(Math.max(0, scrapedMs + Math.min(delayMs, LONGEST_WAIT_MS) - Date.now()), null, {
      signal: interruption(),
    }).catch(() => null);
    const toMs = Math.min(Date.now() - delayMs, scrapedMs);
    await fetchInto(record, plan, { fromMs: run.fromMs - offsetMs, toMs: Math.max(toMs, run.fromMs) - offsetMs });
  } catch (error) {
    if (!(error instanceof PrometheusError)) throw error;
    record.problems.push(`After the run, Prometheus ${error.message}`);
  }
  await writeJson(runFiles(folder).prometheus, masked(record, [...plan.secrets, ...secrets]));
}
