import { existsSync, statSync } from 'node:fs';
import { z } from 'zod';
import { labelsAcross } from '../model/labels.js';
import { seriesOfTimeline } from '../model/server.js';
import type { Diagnosis, Server } from '../model/run.js';
import { reportSchema, type Report } from '../model/report.js';
import { estimateErrorRate, markDoubts, migratedWarnings } from './earlier-runs.js';
import { checkStored, readStored } from './json.js';
import { batchFiles } from './layout.js';

/** The first release gave a cause's rival only in the words that end its headline. */
const RIVALS = [
  [', unless the CPU was full', 'cpu-saturation'],
  [', unless the thread pool was starved', 'thread-pool-starvation'],
] as const;

/** Fills in the keys that an earlier release did not write. What is malformed is left for the schema to name. */
function migrated(report: unknown): unknown {
  type Throughput = { successPerSecond?: unknown; activeSuccessPerSecond?: unknown };
  type EarlierVariant = {
    labels?: unknown;
    overview?: Throughput;
    capacity?: { steps?: Throughput[] };
    runs?: { server?: Partial<Server>; diagnoses?: Partial<Diagnosis>[] }[];
  };
  const listed = <Item>(items: Item[] | undefined): Item[] => (Array.isArray(items) ? items.filter(Boolean) : []);
  const variants = listed((report as { variants?: EarlierVariant[] } | null)?.variants);
  for (const figures of variants.flatMap(({ overview, capacity }) => [overview, ...listed(capacity?.steps)])) {
    if (figures?.successPerSecond !== undefined) figures.activeSuccessPerSecond ??= figures.successPerSecond;
  }
  for (const variant of variants) variant.labels ??= [];
  for (const comparison of listed((report as { comparisons?: object[] } | null)?.comparisons)) {
    Object.assign(comparison, { changes: [], labels: [], objections: [], ...comparison });
  }
  for (const { server, diagnoses } of variants.flatMap(({ runs }) => listed(runs))) {
    if (server?.timeline) server.series ??= seriesOfTimeline(server.timeline);
    for (const diagnosis of listed(diagnoses)) {
      if (typeof diagnosis.headline !== 'string' || 'unless' in diagnosis) continue;
      diagnosis.unless = RIVALS.find(([words]) => diagnosis.headline!.endsWith(words))?.[1] ?? null;
    }
  }
  return report;
}

const storedReport = z.preprocess(migrated, reportSchema).transform((report) => {
  for (const variant of report.variants) if (variant.labels.length === 0) variant.labels = labelsAcross(variant.runs);
  for (const run of report.variants.flatMap(({ runs }) => runs)) {
    run.warnings = migratedWarnings(run);
    markDoubts(run);
    estimateErrorRate(run);
  }
  return report;
});

/** Reads a report.json, or the one in a result folder. */
export function readReport(path: string): Promise<Report> {
  const isFolder = existsSync(path) && statSync(path).isDirectory();
  const advice = isFolder ? '' : 'If it is a result file, make one of it: loadlab report FILE --json report.json';
  return readStored(isFolder ? batchFiles(path).json : path, storedReport, 'a report.json', advice);
}

/** A report that a program holds, perhaps parsed from the file of an earlier release. */
export const checkReport = (value: unknown): Report =>
  checkStored(structuredClone(value), storedReport, 'The value', 'a report');
