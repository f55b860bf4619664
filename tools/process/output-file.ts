import { randomUUID } from 'node:crypto';
import { closeSync, openSync, readSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { PassThrough } from 'node:stream';
import { finished } from 'node:stream/promises';

const READ_MS = 100;

/**
 * The output of a program that may leave a server running. A pipe would close with the program, and end that server the
 * next time it printed. This file has no name, so it goes with its last writer.
 */
export function outputFile() {
  const path = join(tmpdir(), `loadlab-${randomUUID()}`);
  const descriptor = openSync(path, 'ax+', 0o600);
  rmSync(path);
  const stream = new PassThrough();
  let position = 0;

  function passOn(): void {
    for (let buffer, read; (read = readSync(descriptor, (buffer = Buffer.allocUnsafe(65_536)), { position })) > 0;) {
      position += read;
      stream.write(buffer.subarray(0, read));
      if (read < buffer.length) return;
    }
  }

  const timer = setInterval(passOn, READ_MS);
  async function end(): Promise<void> {
    clearInterval(timer);
    passOn();
    closeSync(descriptor);
    await finished(stream.end());
  }
  return { descriptor, stream, end };
}
