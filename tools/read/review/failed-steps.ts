import { causeIn, type Draft } from './draft.js';

export const nanoseconds = (milliseconds: number) => Math.round(milliseconds * 1e6);

/** Each fails the nearest request that has its label and, to the nanosecond, its latency. */
export function markFailedSteps(draft: Draft): void {
  const {
    recording: { blocks, labels },
    failedSteps,
  } = draft;
  const hasLabel = (id: number, name: string) =>
    draft.areLabelsFolded || draft.areLabelsChosen || labels[id]!.name === name;
  if (failedSteps.length === 0) return;
  const alike = new Map(
    failedSteps.map(({ latencyMs }) => [nanoseconds(latencyMs), [] as [block: number, row: number][]]),
  );
  blocks.forEach(({ length, latencyMs }, block) => {
    for (let row = 0; row < length; row++) alike.get(nanoseconds(latencyMs[row]!))?.push([block, row]);
  });
  for (const { label, cause, latencyMs, timeMs } of failedSteps) {
    const [nearest] = alike
      .get(nanoseconds(latencyMs))!
      .map(([block, row]) => ({
        block: blocks[block]!,
        row,
        gapMs: Math.abs(timeMs - latencyMs - blocks[block]!.startMs[row]!),
      }))
      .filter(({ block, row }) => block.cause[row] === 0 && hasLabel(block.label[row]!, label))
      .sort((a, b) => a.gapMs - b.gapMs);
    if (nearest) nearest.block.cause[nearest.row] = causeIn(draft.recording, cause, 'answered');
  }
}
