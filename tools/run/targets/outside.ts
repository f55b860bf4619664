import { appendFile } from 'node:fs/promises';
import { availableParallelism } from 'node:os';
import { treeOf } from '../../process/tree.js';
import { every, usageReader } from '../../process/usage.js';

/**
 * Records the CPU and memory of a service's processes that have no probe, in the probe's format: the one with a probe
 * may be a mere wrapper. `byChoice` marks the readings of a run that asked for no probe. Returns the function that stops it.
 */
export async function recordFromOutside(
  root: number,
  probed: unknown[],
  serverFile: string,
  marks: { byChoice?: true } = {},
) {
  const withDescendants = probed.length === 0;
  const pids = withDescendants ? [root] : await treeOf({ pid: root });
  const readers = pids
    .filter((pid) => !probed.includes(pid))
    .map((pid) => ({ pid, read: usageReader(pid, { withDescendants }) }));
  return every(500, async () => {
    for (const { pid, read } of readers) {
      const usage = await read();
      const reading = { probe: 1, timeMs: Date.now(), pid, outside: true, processors: availableParallelism() };
      if (usage) await appendFile(serverFile, `${JSON.stringify({ ...reading, ...marks, ...usage })}\n`);
    }
  });
}
