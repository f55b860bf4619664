import { readFileSync } from 'node:fs';
import { join } from 'node:path';

/** A path inside the package, which may be read-only. */
export function bundledPath(...parts: string[]): string {
  return join(import.meta.dirname, '..', ...parts);
}

export const { version } = JSON.parse(readFileSync(bundledPath('package.json'), 'utf8')) as { version: string };
