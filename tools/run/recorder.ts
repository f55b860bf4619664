// How an engine's results reach their file, and whoever watches the load. The engine itself writes only to the scratch
// folder, so that no secret is ever in the result folder, however the run ends.
import { appendFileSync, constants, openSync, readSync, rmSync } from 'node:fs';
import { Socket } from 'node:net';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { execa } from 'execa';
import { messageOf, RunError } from '../errors.js';
import { tail } from '../process/tail.js';
import { isGzip } from '../store/layout.js';
import type { RecordFormat, RecordMasks, Traffic } from './engines/records.js';
import type { Watch } from './watch.js';

export interface Recorder {
  /** Where the engine is to write. */
  path: string;
  /** Passes on the whole records that it has written since the last call. Gives the reason if they could not be kept. */
  catchUp(isLast?: boolean): string | null;
  hasLoad(): boolean;
  close(): void;
}

export interface Recording {
  format: RecordFormat;
  scratchFolder: string;
  /** Without it, nothing is kept. */
  file?: string;
  /** Without them, there is nothing to mask. */
  masks?: RecordMasks | undefined;
  traffic?: Traffic | undefined;
  take?: Watch['take'] | undefined;
}

type Source = Pick<Recorder, 'path' | 'close'> & { read(): void };

const CHUNK_BYTES = 1024 * 1024;
/** What a pipe holds on Linux. */
const PIECE_BYTES = 64 * 1024;
const GZIP_LEVEL = 3;

function readWaiting(descriptor: number, buffer: Buffer): number {
  try {
    return readSync(descriptor, buffer);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'EAGAIN') return 0;
    throw error;
  }
}

async function fromPipe(path: string, take: Watch['take']): Promise<Source> {
  await execa('mkfifo', ['-m', '600', path]).catch((error: unknown) => {
    throw new RunError(`The pipe for the results could not be made. Check TMPDIR and PATH. ${messageOf(error)}`);
  });
  const piece = Buffer.allocUnsafe(PIECE_BYTES);
  const pass = (bytes: number): boolean => (take(piece.subarray(0, bytes)), bytes > 0);
  // Open for writing too, it neither waits for the engine nor ends when that closes it.
  const fd = openSync(path, constants.O_RDWR | constants.O_NONBLOCK);
  const options = { fd, writable: false, onread: { buffer: piece, callback: pass } };
  const socket = new Socket(options).resume();
  return {
    path,
    read() {
      for (let reads = 0; reads < CHUNK_BYTES / PIECE_BYTES && pass(readWaiting(fd, piece));) reads++;
    },
    close: () => void socket.destroy(),
  };
}

export async function openRecorder({
  format,
  scratchFolder,
  file,
  masks,
  traffic,
  take,
}: Recording): Promise<Recorder> {
  const [mask, follow] = [masks && format.masker(masks), traffic && format.follower(traffic)];
  let gathered: Buffer[] = [];
  let length = 0;
  let hasLoad = false;
  let problem: string | null = null;

  function flush(): void {
    const bytes = Buffer.concat(gathered);
    const end = format.wholeIn(bytes);
    [gathered, length] = [[bytes.subarray(end)], 0];
    // Nothing may follow a record that was cut off.
    if (end === 0 || problem) return;
    const text = mask || follow || !hasLoad ? bytes.toString('utf8', 0, end) : '';
    hasLoad ||= format.holdLoad(text);
    follow?.(text);
    const masked = mask?.(text) ?? text;
    const records = masked === text ? bytes.subarray(0, end) : Buffer.from(masked);
    take?.(records);
    try {
      // A whole gzip member each time, so that the file can be read whenever the run is cut short.
      if (file) appendFileSync(file, isGzip(file) ? gzipSync(records, { level: GZIP_LEVEL }) : records);
    } catch (error) {
      problem = `The results could not be written, so the later requests are missing: ${messageOf(error)}`;
    }
  }

  function gather(piece: Buffer): void {
    gathered.push(Buffer.from(piece));
    if ((length += piece.length) >= CHUNK_BYTES) flush();
  }

  const path = join(scratchFolder, 'results');
  // Windows has no named pipe in its file system.
  const isPiped = format.takesPipe && process.platform !== 'win32';
  const source: Source = isPiped ? await fromPipe(path, gather) : { path, read: tail(path, gather), close() {} };
  return {
    path,
    catchUp(isLast) {
      source.read();
      flush();
      return (
        problem ??
        (isLast && gathered[0]!.length > 0 ? 'The last results were cut off, so requests are missing.' : null)
      );
    },
    hasLoad: () => hasLoad,
    close() {
      source.close();
      rmSync(path, { force: true });
    },
  };
}
