import { open } from 'node:fs/promises';
import type { Role } from '../../model/roles.js';
import { BadRecords } from '../collect/bad-records.js';
import { probeFile } from './probe.js';

/** Several seconds of the readings of a dozen processes. */
const TAIL_BYTES = 32 * 1024;
/** A probe that has been silent for longer says nothing of the present. */
const FRESH_MS = 3000;

async function tailOf(path: string): Promise<string> {
  const file = await open(path);
  try {
    const position = Math.max(0, (await file.stat()).size - TAIL_BYTES);
    const { buffer, bytesRead } = await file.read({ buffer: Buffer.allocUnsafe(TAIL_BYTES), position });
    return buffer.toString('utf8', 0, bytesRead);
  } finally {
    await file.close();
  }
}

/** The last reading of each role in the file that a probe is writing, if there is one. */
export async function latestReadings(path: string, nowMs: number): Promise<(role: Role) => number | null> {
  const run = { startMs: nowMs - FRESH_MS, endMs: nowMs };
  const content = Buffer.from(await tailOf(path).catch(() => ''));
  const { series = [] } = probeFile.read(content, { run, clockOffsetMs: 0, badRecords: new BadRecords() }) ?? {};
  return (role) => {
    const last = series.find((each) => each.role === role)?.points.at(-1);
    return last && last.timeMs >= run.startMs ? last.value : null;
  };
}
