import { closeSync, existsSync, openSync, readSync } from 'node:fs';

const CHUNK_BYTES = 1024 * 1024;

/** Follows a file that another program appends to. Each call passes on what is new, which is valid only during `take`. */
export function tail(path: string, take: (chunk: Buffer) => void): () => void {
  const buffer = Buffer.allocUnsafe(CHUNK_BYTES);
  let position = 0;
  return () => {
    if (!existsSync(path)) return;
    const descriptor = openSync(path, 'r');
    try {
      for (let read; (read = readSync(descriptor, buffer, 0, CHUNK_BYTES, position)) > 0;) {
        position += read;
        take(buffer.subarray(0, read));
        if (read < CHUNK_BYTES) break;
      }
    } finally {
      closeSync(descriptor);
    }
  };
}
