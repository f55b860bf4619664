import { compareText, groupBy, known, sum } from '../../numbers.js';
import { addUpReplies } from './replies.js';
import type { SortedPart } from './sorted.js';
import type { LabelTally } from './tally.js';

export interface SortedLabel extends LabelTally {
  successes: SortedPart;
  failures: SortedPart;
  /** The failures that are not known to have got no response. */
  rejections: SortedPart;
}

export function mergeLabelRows(rows: readonly LabelTally[]): LabelTally {
  const bytes = (values: (number | null)[]) => (known(values).length === 0 ? null : sum(known(values)));
  return {
    name: rows[0]!.name,
    kind: rows[0]!.kind,
    method: rows.every(({ method }) => method === rows[0]!.method) ? rows[0]!.method : undefined,
    indexes: rows.flatMap((row) => row.indexes),
    causes: rows.flatMap((row) => row.causes),
    succeeded: sum(rows.map((row) => row.succeeded)),
    failed: sum(rows.map((row) => row.failed)),
    receivedBytes: bytes(rows.map((row) => row.receivedBytes)),
    sentBytes: bytes(rows.map((row) => row.sentBytes)),
    replies: addUpReplies(rows),
    firstStartMs: rows.reduce((least, row) => Math.min(least, row.firstStartMs), Infinity),
    lastStartMs: rows.reduce((most, row) => Math.max(most, row.lastStartMs), -Infinity),
    lastEndMs: rows.reduce((most, row) => Math.max(most, row.lastEndMs), -Infinity),
  };
}

const hasSamples = (row: LabelTally) => row.succeeded + row.failed > 0;

/** Those whose URL was also sent with another method. */
function sharingUrls(labels: readonly LabelTally[]): LabelTally[] {
  const withMethod = labels.filter((row) => row.method !== undefined && hasSamples(row));
  return groupBy(withMethod, (row) => `${row.kind} ${row.name}`).flatMap((rows) =>
    rows.some(({ method }) => method !== rows[0]!.method) ? rows : [],
  );
}

/** The labels that have samples, in the order of their first use. Each method of a URL that has several is one. */
export function buildLabelRows(labels: readonly LabelTally[]): LabelTally[] {
  const sharing = new Set(sharingUrls(labels));
  return mergeByName(
    labels
      .filter(hasSamples)
      .map((row) => (sharing.has(row) ? { ...row, name: `${row.method} ${row.name}`, method: undefined } : row)),
  );
}

/** Each URL that has several methods, as a whole. */
export const buildUrlRows = (labels: readonly LabelTally[]): LabelTally[] => mergeByName(sharingUrls(labels));

function mergeByName(used: readonly LabelTally[]): LabelTally[] {
  return groupBy(used, (row) => `${row.kind} ${row.name}`)
    .map(mergeLabelRows)
    .sort((a, b) => a.firstStartMs - b.firstStartMs || compareText(a.name, b.name) || compareText(a.kind, b.kind));
}
