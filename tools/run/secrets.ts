import { createReadStream } from 'node:fs';
import { readFile, readdir, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Settings } from './scenario/schema.js';

const SECRET_NAME = /TOKEN|SECRET|PASSW|CREDENTIAL|API_?KEY|ACCESS_?KEY|AUTHORIZATION/i;
// Masking anything shorter would garble ordinary text, and hide little.
const SHORTEST_SECRET = 6;

/**
 * The values that must stay out of results, in the spellings that they can take there: every variable that the scenario
 * or the script takes from the environment, and every variable and header whose name says that it is secret.
 */
export function secretsOf(settings: Settings, scriptSource: string): string[] {
  const mentions = JSON.stringify(settings).matchAll(/\$\{(\w+)\}/g);
  const scriptReads = scriptSource.matchAll(/(?:__ENV(?:\.|\[['"])|getenv\((?:['"]|&quot;))(\w+)/g);
  const names = [...mentions, ...scriptReads].map(([, name = '']) => name);
  const named = Object.entries({ ...process.env, ...settings.env, ...settings.parameters, ...settings.headers });
  const values = [
    ...names.map((name) => process.env[name]),
    ...named.filter(([name]) => SECRET_NAME.test(name)).map(([, value]) => value),
  ];

  const spellings = values
    .map((value) => value?.trim() ?? '')
    .filter((value) => value.length >= SHORTEST_SECRET)
    .flatMap((value) => {
      const inJson = JSON.stringify(value).slice(1, -1);
      const inGoJson = inJson.replace(/[&<>]/g, (mark) => `\\u00${mark.charCodeAt(0).toString(16)}`);
      return [value, encodeURIComponent(value), inJson, inGoJson];
    });
  return [...new Set(spellings)].sort((a, b) => b.length - a.length);
}

export function mask(text: string, secrets: string[]): string {
  return secrets.reduce((masked, secret) => masked.replaceAll(secret, '***'), text);
}

export async function holdsAny(file: string, secrets: string[]): Promise<boolean> {
  if (!secrets[0]) return false;
  let carried = '';
  for await (const chunk of createReadStream(file, 'utf8')) {
    const text = carried + (chunk as string);
    if (secrets.some((secret) => text.includes(secret))) return true;
    carried = text.slice(-secrets[0].length);
  }
  return false;
}

/** Writes `destination` whole before `original` goes, so that a failure loses nothing. */
export async function replaceFile(
  original: string,
  destination: string,
  write: (path: string) => Promise<void>,
): Promise<string> {
  const unfinished = `${destination}.unfinished`;
  try {
    await write(unfinished);
    await rename(unfinished, destination);
  } finally {
    await rm(unfinished, { force: true });
  }
  if (destination !== original) await rm(original);
  return destination;
}

export async function maskLogs(folder: string, secrets: string[]): Promise<void> {
  for (const name of await readdir(folder, { recursive: true })) {
    const log = join(folder, name);
    if (!name.endsWith('.log') || !(await holdsAny(log, secrets))) continue;
    await replaceFile(log, log, async (path) => writeFile(path, mask(await readFile(log, 'utf8'), secrets)));
  }
}
