import { engines, type ReadEngine } from '../../model/engines.js';
import type { Recording, SampleBlock } from '../../model/recording.js';
import type { SourceWarning } from '../../model/warnings.js';
import { limits } from '../limits.js';
import { joinCauses } from './causes.js';
import type { Part } from './collector.js';
import { checkNaming, foldsOfIds, kindAndMarks, labelNaming } from './labels.js';
import { addCounts, CustomMetrics, type MetricsData } from './metrics.js';
import { NameTable } from './name-table.js';

/** What the slices of a file, and the files of a merge, have in common. Unknown bytes are NaN. */
export type Contents = Pick<Part, 'labels' | 'causes' | 'checks' | 'dropped'> & {
  blocks: SampleBlock[];
  metrics: MetricsData;
};

const foldingMessages = {
  'labels-folded':
    `There are more than ${limits.labels} distinct labels, probably URLs that hold ids, so similar ones are folded ` +
    'into one, such as /products/:id. Every request still counts. To choose the groups, use --fold, or give requests a "name" tag in k6, or fixed names in JMeter.',
  'labels-cut':
    'Even without their ids the labels were too many, so their ends were cut off and different endpoints share a row. Group them with --fold.',
  'causes-folded': `There are more than ${limits.causes} distinct error texts, so they are folded by their first words. Every failure still counts.`,
  'checks-folded': `There are more than ${limits.checks} distinct checks, so similar ones are folded into one. Give checks fixed names.`,
  'metrics-omitted': `There are more than ${limits.customMetrics} custom metrics, so only the first ${limits.customMetrics} by name are kept.`,
};

function warningIf(applies: boolean, code: keyof typeof foldingMessages): SourceWarning[] {
  return applies ? [{ code, message: foldingMessages[code] }] : [];
}

function renumber(column: Uint16Array, length: number, ids: Uint16Array): void {
  if (ids.every((id, index) => id === index)) return;
  for (let index = 0; index < length; index++) column[index] = ids[column[index]!]!;
}

/** Puts samples under one set of names, by renumbering their blocks in place. */
export function joinContents(all: Contents[], engine: ReadEngine) {
  const labels = new NameTable(labelNaming).join(all.map((part) => part.labels));
  const causes = joinCauses(all.map((part) => part.causes));
  const checks = new NameTable(checkNaming).join(all.map((part) => part.checks));
  const metrics = new CustomMetrics();
  all.forEach((part, index) => {
    for (const { length, label, cause } of part.blocks) {
      renumber(label, length, labels.idsOf[index]!);
      renumber(cause, length, causes.idsOf[index]!);
    }
    metrics.absorb(part.metrics);
  });
  const contents = {
    engine,
    blocks: all.flatMap((part) => part.blocks),
    labels: labels.entries.map(({ name, kind, receivedBytes, sentBytes, replies }) => ({
      name,
      ...kindAndMarks(kind),
      receivedBytes: Number.isNaN(receivedBytes) ? null : receivedBytes,
      sentBytes: Number.isNaN(sentBytes) ? null : sentBytes,
      ...(replies.count > 0 && { replies }),
    })),
    causes: causes.texts,
    failureKinds: causes.kinds,
    dropped: engines[engine].recordsDrops ? addCounts(all.map((part) => part.dropped)) : null,
    checks: checks.entries.map(({ name, passed, failed }) => ({ name, passed, failed })),
    customMetrics: metrics.list(),
    warnings: [
      ...warningIf(labels.stage > 0, 'labels-folded'),
      ...warningIf(labels.stage > foldsOfIds, 'labels-cut'),
      ...warningIf(causes.stage > 0, 'causes-folded'),
      ...warningIf(checks.stage > 0, 'checks-folded'),
      ...warningIf(metrics.firstOmitted !== null, 'metrics-omitted'),
    ],
  } satisfies Partial<Recording>;
  return { contents, counts: labels.entries.map(({ samples }) => samples), areLabelsFolded: labels.stage > 0 };
}
