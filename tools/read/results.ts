import { availableParallelism } from 'node:os';
import type { RunChoice } from '../model/choice.js';
import type { Recording } from '../model/recording.js';
import { Feed } from './bytes/feed.js';
import { decoded, nameOf, withInput, type Input } from './bytes/input.js';
import { Collector, type Part } from './collect/collector.js';
import { naming } from './errors.js';
import type { Reader } from './format.js';
import { readerFor } from './formats.js';
import { MEBIBYTE } from './limits.js';
import { draftOf } from './review/draft.js';
import { review } from './review/review.js';
import { unsentStepsOf } from './review/unsent-steps.js';
import { cutsOf } from './slices/slice.js';
import type { TimeOptions } from './time/dates.js';

export interface ReadOptions extends TimeOptions {
  /** Its labels and encoding take effect here. What it leaves out is marked, and stays until the run is narrowed. */
  choice?: RunChoice | undefined;
  onProgress?: (bytesRead: number, bytesTotal: number | null) => void;
}

/** How the work is divided, which never changes the result. */
export interface Division {
  threads: number;
  /** The least; a slice of a large file has up to 16 times as many. */
  sliceBytes: number;
  windowBytes: number;
}

const USUAL_DIVISION: Division = {
  // Each thread takes about 15 MB, and beyond a few they only wait for the disk.
  threads: Math.min(availableParallelism(), 4),
  sliceBytes: 4 * MEBIBYTE,
  // Small enough to stay in a core's cache between the read and the scan.
  windowBytes: 256 * 1024,
};

async function readInSlices({ file, head }: Input, reader: Reader, options: ReadOptions, division: Division) {
  if (!file) return null;
  const { descriptor, bytes } = file;
  const cuts = cutsOf(reader, descriptor, bytes, division.sliceBytes);
  if (cuts.length <= 2) return null;
  const { readSlices } = await import('./slices/threads.js');
  const { timeZone, dateFormat, choice, onProgress } = options;
  const next = new Int32Array(new SharedArrayBuffer(4));
  const job = {
    descriptor,
    head,
    options: { timeZone, dateFormat },
    choice,
    cuts,
    next,
    windowBytes: division.windowBytes,
  };
  return readSlices(reader, job, division.threads, (bytesRead) => onProgress?.(bytesRead, bytes));
}

async function readInOrder(input: Input, reader: Reader, options: ReadOptions, division: Division): Promise<Part[]> {
  const collector = new Collector(reader.engine, options.choice);
  collector.line += reader.preamble.lines;
  const feed = new Feed(reader.createScanner(collector), collector, division.windowBytes);
  let [toSkip, reported] = [reader.preamble.bytes, 0];
  for await (const chunk of input.chunks) {
    feed.write(chunk.subarray(toSkip));
    toSkip = Math.max(0, toSkip - chunk.length);
    if (input.state.bytesRead - reported >= MEBIBYTE)
      options.onProgress?.((reported = input.state.bytesRead), input.bytesTotal);
  }
  feed.end();
  options.onProgress?.(input.state.bytesRead, input.bytesTotal);
  return [collector.finish()];
}

/** Reads a result file in any known format. The path "-" is standard input. */
export function readResults(path: string, options: ReadOptions = {}, division = USUAL_DIVISION): Promise<Recording> {
  const name = nameOf(path);
  const encoding = options.choice?.encoding;
  return naming(encoding === undefined ? name : `${name}, read as ${encoding},`, () =>
    withInput(path, async (stored) => {
      const input = encoding === undefined ? stored : await decoded(stored, encoding);
      const reader = readerFor(input.head, options);
      const parts =
        (await readInSlices(input, reader, options, division)) ?? (await readInOrder(input, reader, options, division));
      const draft = draftOf(parts, reader);
      if (options.choice?.steps) draft.recording.unsentSteps = unsentStepsOf(draft, options.choice);
      return review(draft, name, input.state.isGzipCut);
    }),
  );
}
