import type { Report } from '../../model/report.js';
import { plainLine } from '../../text/lines.js';
import { counted } from '../../text/words.js';
import { allRuns, groupedBy, nameRuns, factInWords, type Fact } from './runs.js';

export interface WarningGroup extends Fact {
  /** Warnings of the same kind, with other figures. */
  more?: { summary: string; warnings: Fact[] };
}

/** One entry for each kind of warning, however many runs have it. */
export function groupWarnings(report: Report): WarningGroup[] {
  const runs = allRuns(report);
  const raised = runs.flatMap((variantRun) => {
    const miss = variantRun.variant.capacity?.firstMiss;
    // A search that never passed has that step as its run.
    const isApart =
      miss?.repeat === variantRun.run.repeat && miss.ratePerSecond !== variantRun.run.load?.ratePoints[0]?.perSecond;
    return [...(isApart ? miss.warnings : []), ...variantRun.run.warnings].map((warning) => ({
      ...variantRun,
      ...warning,
    }));
  });
  const ofRuns = groupedBy(raised, ({ code }) => code).map(([, sameKind]) => {
    const [first, ...warnings] = groupedBy(sameKind, ({ message }) => message).map(([text, sameWords]) => ({
      where: runs.length > 1 ? nameRuns(report, sameWords) : null,
      text,
    }));
    const others = sameKind.filter(({ message }) => message !== first!.text);
    const summary = `${counted(warnings.length, 'more warning')} of this kind: ${nameRuns(report, others)}`;
    return { ...first!, more: warnings.length > 0 ? { summary, warnings } : undefined };
  });
  return [...report.warnings.map(({ message }) => ({ where: null, text: message })), ...ofRuns];
}

export function warningLines(report: Report): string[] {
  return groupWarnings(report).map(({ more, ...first }) =>
    plainLine(factInWords(first) + (more ? ` (${more.summary}.)` : '')),
  );
}
