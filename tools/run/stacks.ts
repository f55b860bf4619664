// A probe sees a request's path, which can hold a token. So it writes to the scratch folder, and loadlab keeps a masked copy.
import { appendFileSync, existsSync } from 'node:fs';
import { lineGatherer } from '../process/log.js';
import { maskedFile } from '../process/masked-file.js';
import { knownSecrets } from '../process/secrets.js';
import { tail } from '../process/tail.js';
import { runFiles } from '../store/layout.js';
import { fromBytes, toBytes } from '../text/escapes.js';
import type { Masker } from '../text/masks.js';
import { maskJsonText } from './engines/records.js';
import type { Scope } from './scope.js';

const COPY_MS = 500;
/** A stack's route follows its activity, and ends its list. Frames are the service's own code. */
const ROUTE_OR_PROBLEM = /(?<=\], ?"\w+", ?)"(?:[^"\\]|\\.)*"(?=\])|(?<="problem": ?)"(?:[^"\\]|\\.)*"/g;

export function maskRoutes({ mask }: Masker): (bytes: string) => string {
  return (bytes) => bytes.replace(ROUTE_OR_PROBLEM, (text) => toBytes(maskJsonText(fromBytes(text), mask)));
}

/** Gives the file for the probes, whose lines then reach `folder`. Call it before the server starts, so that it ends after. */
export function keepStacks({ scratchFolder, onStop }: Scope, folder: string): string {
  const [raw, kept] = [runFiles(scratchFolder).stacks, runFiles(folder).stacks];
  const secrets = knownSecrets();
  const file = maskedFile(kept, secrets, maskRoutes(secrets));
  const gather = lineGatherer({ longest: Infinity });
  const copy = tail(raw, (chunk) => file.write(gather(chunk.toString('latin1'))));
  const timer = setInterval(copy, COPY_MS);
  onStop(async () => {
    clearInterval(timer);
    copy();
    file.close();
    // Left empty, it says that no thread was ever found at work.
    if (existsSync(raw)) appendFileSync(kept, '');
  });
  return raw;
}
