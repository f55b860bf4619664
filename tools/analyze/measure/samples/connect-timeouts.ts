// k6 stamps a request that timed out while connecting with its end, and with 0 ms. Here it gets back the time when it was sent.
import type { Recording, SampleBlock } from '../../../model/recording.js';
import type { Load } from '../../../model/run-facts.js';
import type { Window } from '../../../model/strays.js';
import { highest, lowest, median } from '../../numbers.js';
import { firstArrivalMs } from '../planned.js';

/** k6 gives up on a connection after this long, unless the request's own time-out comes first. */
const dialTimeoutMs = 30_000;

/** Two views of a recording: with those requests' starts moved back, and also with their waits as latencies. */
export function backdateTimeouts(recording: Recording, window: Window, load: Load | null) {
  const { blocks, causes, labels, engine } = recording;
  const unchanged = { sent: recording, waited: recording };
  const isTimeout = causes.map((text) => engine === 'k6' && /^(request|dial: i\/o) timeout$/.test(text));
  if (!isTimeout.includes(true)) return unchanged;

  const isInWindow = ({ startMs, label }: SampleBlock, row: number) =>
    labels[label[row]!]!.kind === 'request' && startMs[row]! >= window.fromMs && startMs[row]! < window.toMs;
  const isLate = (block: SampleBlock, row: number) =>
    block.latencyMs[row] === 0 && isTimeout[block.cause[row]!] && isInWindow(block, row);
  const [stamps, timedOutMs]: [number[], number[]] = [[], []];
  let [firstMs, lastMs] = [Infinity, -Infinity];
  for (const block of blocks) {
    for (let row = 0; row < block.length; row++) {
      if (isLate(block, row)) stamps.push(block.startMs[row]!);
      else if (isInWindow(block, row)) {
        firstMs = Math.min(firstMs, block.startMs[row]!);
        lastMs = Math.max(lastMs, block.startMs[row]!);
        if (isTimeout[block.cause[row]!]) timedOutMs.push(block.latencyMs[row]!);
      }
    }
  }
  if (stamps.length === 0 || firstMs === Infinity) return unchanged;

  // Requests that timed out after connecting show the time-out. Else it is how long the stamps outlast the load.
  const points = load?.ratePoints ?? [];
  const plannedEndMs = points.length > 1 ? firstMs - firstArrivalMs(points) + 1000 * points.at(-1)!.atSeconds : null;
  const [firstStampMs, lastStampMs] = [lowest(stamps)!, highest(stamps)!];
  const unplannedMs = (firstStampMs > lastMs ? firstStampMs : lastStampMs) - lastMs;
  const timeoutMs = median(timedOutMs) ?? (plannedEndMs === null ? unplannedMs : lastStampMs + 1 - plannedEndMs);

  const moved = blocks.map((block) => {
    const [startMs, latencyMs] = [block.startMs.slice(), block.latencyMs.slice()];
    for (let row = 0; row < block.length; row++) {
      if (!isLate(block, row)) continue;
      const waitMs = causes[block.cause[row]!]!.startsWith('dial') ? dialTimeoutMs : Math.min(timeoutMs, dialTimeoutMs);
      latencyMs[row] = Math.max(0, Math.floor(Math.min(waitMs, startMs[row]! - firstMs)));
      startMs[row]! -= latencyMs[row]!;
    }
    return { sent: { ...block, startMs }, waited: { ...block, startMs, latencyMs } };
  });
  return {
    sent: { ...recording, blocks: moved.map(({ sent }) => sent) },
    waited: { ...recording, blocks: moved.map(({ waited }) => waited) },
  };
}
