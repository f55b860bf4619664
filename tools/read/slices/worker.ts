import { parentPort, workerData } from 'node:worker_threads';
import { readerFor } from '../formats.js';
import { readNextSlice, type Job } from './slice.js';

const job = workerData as Job;
const reader = readerFor(Buffer.from(job.head), job.options);

for (let slice; (slice = readNextSlice(reader, job));) {
  const { blocks = [], lineages = [] } = slice.part ?? {};
  const columns = blocks.flatMap(({ startMs, latencyMs, connectMs, label, cause }) => [
    startMs,
    latencyMs,
    connectMs,
    label,
    cause,
  ]);
  parentPort!.postMessage(
    slice,
    [...columns, ...lineages].map(({ buffer }) => buffer as ArrayBuffer),
  );
}
