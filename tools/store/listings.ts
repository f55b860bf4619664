import { existsSync, statSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { basename, join, relative, resolve, sep } from 'node:path';
import { InputError } from '../errors.js';
import type { Listing } from '../model/listing.js';
import { ranAsPlanned } from '../model/metrics.js';
import type { Report } from '../model/report.js';
import { batchFiles } from './layout.js';
import { readReport } from './report.js';

/** Every batch with a readable report under a folder, at any depth, newest first. A batch that was copied in twice counts once. */
export async function listBatches(
  root: string,
  figuresOf: (report: Report) => Listing['figures'] = () => [],
): Promise<Listing[]> {
  const batches = new Map<string, Listing>();
  for (const folder of await batchFoldersIn(root)) {
    const { json, html } = batchFiles(folder);
    const report = await readReport(json).catch(() => undefined);
    if (!report) continue;
    batches.set(report.startedAt ? `${report.startedAt} ${report.title}` : folder, {
      file: json,
      href: existsSync(html) ? relative(root, html).split(sep).map(encodeURIComponent).join('/') : null,
      report: {
        ...report,
        startedAt: report.startedAt ?? readStart(folder),
        variants: report.variants.map((variant) => ({ ...variant, runs: [] })),
      },
      isComplete: ranAsPlanned(report),
      figures: figuresOf(report),
    });
  }
  return [...batches.values()].sort((a, b) => (b.report.startedAt ?? '').localeCompare(a.report.startedAt ?? ''));
}

/** A batch without requests has its time only in its folder's name, on the local clock. */
function readStart(folder: string): string | null {
  const [, day, time] = /^(\d{4}-\d\d-\d\d)T(\d\d-\d\d-\d\d)/.exec(basename(folder)) ?? [];
  const startMs = time ? Date.parse(`${day}T${time.replaceAll('-', ':')}`) : NaN;
  return Number.isNaN(startMs) ? null : new Date(startMs).toISOString();
}

async function batchFoldersIn(folder: string): Promise<string[]> {
  const { json, record } = batchFiles(folder);
  if (existsSync(json) || existsSync(record)) return [folder];
  const entries = await readdir(folder, { withFileTypes: true }).catch(() => []);
  const inside = entries.filter((entry) => entry.isDirectory()).map(({ name }) => batchFoldersIn(join(folder, name)));
  return (await Promise.all(inside)).flat();
}

/** What --baseline names: a report, a batch's folder, or a scenario's, whose latest complete batch counts, apart from those being judged. */
export async function readBaseline(path: string, judged: string[] = []): Promise<Report> {
  const isFolder = statSync(path, { throwIfNoEntry: false })?.isDirectory();
  if (!isFolder || (await batchFoldersIn(path)).includes(path)) return readReport(path);

  const batches = await listBatches(path);
  const titles = [...new Set(batches.map(({ report }) => `"${report.title}"`))];
  if (titles.length > 1)
    throw new InputError(`--baseline ${path} holds several scenarios: ${titles.join(', ')}. Name the folder of one.`);
  const own = judged.flatMap((each) => [resolve(each), resolve(batchFiles(each).json)]);
  const latest = batches.find(
    ({ file, isComplete, report }) => isComplete && !report.against && !own.includes(resolve(file)),
  );
  if (!latest)
    throw new InputError(`--baseline ${path} holds no earlier complete batch. Run the scenario once without it.`);
  return readReport(latest.file);
}
