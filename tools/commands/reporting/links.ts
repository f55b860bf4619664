import type { Report } from '../../model/report.js';
import { linkFiles } from '../../run/git/links.js';
import { replaceSource } from '../../store/folder.js';

const MOST_FILES = 20;

/** Adds the web addresses of the files that are blamed, also to the batch's record, from which a report is rebuilt. */
export async function withLinks(report: Report, scenarioFolder: string, batchFolder: string): Promise<Report> {
  if (!report.source) return report;
  // The ref's lines are those of another commit.
  const variants = report.variants.slice(report.against ? 1 : 0);
  const sites = [
    ...(report.findings ?? []).flatMap(({ call, site }) => [call, site]),
    ...variants.flatMap(({ runs, capacity }) => [capacity?.firstMiss, ...runs].map((run) => run?.culprits?.[0])),
  ];
  const files = [...new Set(sites.flatMap((site) => site?.file ?? []))].slice(0, MOST_FILES);
  const links = await linkFiles(scenarioFolder, report.source.commit, files);
  if (!links) return report;
  const source = { ...report.source, links };
  await replaceSource(batchFolder, source);
  return { ...report, source };
}
