import { parentPort, workerData } from 'node:worker_threads';
import { readerFor } from '../formats.js';
import { readNextSlice, type Job } from './slice.js';

const job = workerData as Job;
const reader = readerFor(Buffer.from(job.head), job.options);

// Nothing is transferred: once one buffer has been detached, V8 checks every access to a typed array.
for (let slice; (slice = readNextSlice(reader, job));) parentPort!.postMessage(slice);
