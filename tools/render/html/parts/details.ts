// The labels' timelines, as far as the page has room for them.
import { labelKey } from '../../../model/labels.js';
import { sum } from '../../../model/numbers.js';
import type { Report } from '../../../model/report.js';
import type { Run } from '../../../model/run.js';
import { shortenedAmong } from '../../../text/names.js';
import type { PageData } from '../../common/page-data.js';
import { describeLabels, hasSeveralLabels, labelsByConcern } from '../../tables/labels.js';

const MOST_LABEL_VALUES = 20_000;
const SERIES_A_LABEL = 4;
const LONGEST_LABEL = 80;

const timelineOfLabel = (run: Run, key: string) => run.labels.find((label) => labelKey(label) === key)?.timeline;

/** The labels of most concern whose timelines fit, and the first in any case. */
export function chartedLabels(report: Report, runs: Run[]): PageData['labels'] {
  const labels = hasSeveralLabels(report) ? labelsByConcern(report).map(([first]) => first!) : [];
  const short = shortenedAmong(
    labels.map(({ name }) => name),
    LONGEST_LABEL,
  );
  const charted: PageData['labels'] = [];
  let values = 0;
  for (const label of labels) {
    const key = labelKey(label);
    const buckets = sum(runs.map((run) => timelineOfLabel(run, key)?.p95Ms.length ?? 0));
    values += buckets * SERIES_A_LABEL;
    if (values > MOST_LABEL_VALUES && charted.length > 0) break;
    if (buckets > 0)
      charted.push({ key, name: short(label.name) + (label.kind === 'request' ? '' : ` (${label.kind})`) });
  }
  return charted;
}

/** Undefined when every label has its timeline on the page. */
export function describeUncharted(report: Report, charted: PageData['labels']): string | undefined {
  const keys = new Set(charted.map(({ key }) => key));
  const others = labelsByConcern(report).filter(([first]) => !keys.has(labelKey(first!)));
  if (others.length === 0) return undefined;
  return `Timelines left out: ${describeLabels(others)}. --json has those of every run.`;
}
