import type { Recording } from '../model/recording.js';

export interface Span {
  startMs: number;
  endMs: number;
}

/** From the first start to the last response, over samples of every kind. */
export function spanOf({ blocks }: Pick<Recording, 'blocks'>): Span {
  let [firstMs, lastMs] = [Infinity, -Infinity];
  for (const { length, startMs, latencyMs } of blocks) {
    for (let index = 0; index < length; index++) {
      const start = startMs[index]!;
      const end = start + latencyMs[index]!;
      if (start < firstMs) firstMs = start;
      if (end > lastMs) lastMs = end;
    }
  }
  return { startMs: firstMs, endMs: lastMs };
}
