import type { Recording } from '../../../model/recording.js';
import type { Window } from '../../../model/strays.js';

export type LabelTally = ReturnType<typeof tallySamples>[number];

export interface CauseTally {
  /** Index into `Recording.causes`. */
  cause: number;
  count: number;
  firstStartMs: number;
  lastStartMs: number;
  firstEndMs: number;
  lastEndMs: number;
}

const NO_TIMES = { firstStartMs: Infinity, lastStartMs: -Infinity, lastEndMs: -Infinity };

/** Counts and time ranges of each label, and of each cause for which it failed. */
export function tallySamples(recording: Recording, window: Window) {
  const labels = recording.labels.map(({ name, kind, method, receivedBytes, sentBytes, replies }, index) => {
    const nothingYet = { succeeded: 0, failed: 0, ...NO_TIMES };
    const shownKind = kind === 'untimed' ? 'request' : kind;
    return { name, kind: shownKind, method, receivedBytes, sentBytes, replies, indexes: [index], ...nothingYet };
  });
  const causes = labels.map((): (CauseTally | undefined)[] => []);
  // With the last block first, the latest times seldom change, which the processor can predict.
  const blocks = [...recording.blocks.slice(-1), ...recording.blocks.slice(0, -1)];
  blocks.forEach(({ startMs, latencyMs, label: labelIds, cause: causeIds, length }) => {
    const { fromMs, toMs } = window;
    for (let row = 0; row < length; row++) {
      const label = labels[labelIds[row]!]!;
      const start = startMs[row]!;
      const end = start + latencyMs[row]!;
      const isInWindow = start >= fromMs && start < toMs;
      if (isInWindow && start < label.firstStartMs) label.firstStartMs = start;
      if (isInWindow && start > label.lastStartMs) label.lastStartMs = start;
      if (isInWindow && end > label.lastEndMs) label.lastEndMs = end;
      const cause = causeIds[row]!;
      if (cause === 0) {
        label.succeeded++;
        continue;
      }
      label.failed++;
      const tally = (causes[labelIds[row]!]![cause] ??= { cause, count: 0, firstEndMs: Infinity, ...NO_TIMES });
      tally.count++;
      if (!isInWindow) continue;
      if (start < tally.firstStartMs) tally.firstStartMs = start;
      if (start > tally.lastStartMs) tally.lastStartMs = start;
      if (end < tally.firstEndMs) tally.firstEndMs = end;
      if (end > tally.lastEndMs) tally.lastEndMs = end;
    }
  });
  return labels.map((label, index) => ({ ...label, causes: causes[index]!.filter((tally) => tally !== undefined) }));
}
