// A batch's secrets, and masking them in files that other programs wrote.
import { createHash } from 'node:crypto';
import { createReadStream, createWriteStream } from 'node:fs';
import { readdir, rename, rm } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { lineGatherer } from '../process/log.js';
import { knownSecrets, Secrets } from '../process/secrets.js';
import type { BatchPlan } from '../scenario/plan/plan.js';
import { textSecretsOf } from '../scenario/plan/secrets.js';
import { isLog, runFiles } from '../store/layout.js';
import { maskRoutes } from './stacks.js';

/** Those of every variant and every user, since a server may repeat what anyone has sent it. */
export function batchSecrets({ variants }: BatchPlan): Secrets {
  const secrets = new Secrets(variants.flatMap((variant) => variant.secrets));
  for (const { settings, flows, prometheus } of variants) {
    for (const mask of [...textSecretsOf(settings), ...(prometheus?.secrets ?? [])]) secrets.add(mask);
    for (const column of flows?.journeys.secretColumns ?? []) {
      const shown = `{{${column}}}`;
      for (const row of flows!.data.rows) secrets.add({ text: row[column]!, shown });
    }
  }
  return secrets;
}

const maskLog = (bytes: string): string => knownSecrets().maskBytes(bytes)[0];

async function* linesOf(file: string): AsyncIterable<string> {
  const gather = lineGatherer({ secrets: knownSecrets() });
  for await (const bytes of createReadStream(file, 'latin1')) yield gather(bytes as string);
  yield gather('', true);
}

export function copyMasked(source: string, destination: string, mask = maskLog): Promise<void> {
  async function* masked(): AsyncIterable<string> {
    for await (const lines of linesOf(source)) yield mask(lines);
  }
  return pipeline(masked, createWriteStream(destination, 'latin1'));
}

async function isClean(file: string, mask: (bytes: string) => string): Promise<boolean> {
  const [given, masked] = [createHash('sha256'), createHash('sha256')];
  for await (const chunk of createReadStream(file)) given.update(chunk as Buffer);
  for await (const lines of linesOf(file)) masked.update(mask(lines), 'latin1');
  return masked.digest().equals(given.digest());
}

async function maskFile(file: string, mask: (bytes: string) => string): Promise<void> {
  // A program that a hook left running may still write to it.
  if (await isClean(file, mask)) return;
  // Written whole before the original goes, so that a failure loses nothing.
  const unfinished = `${file}.unfinished`;
  try {
    await copyMasked(file, unfinished, mask);
    await rename(unfinished, file);
  } finally {
    await rm(unfinished, { force: true });
  }
}

/** For what a hook has put in the folder itself, and for a secret that was captured only long after it was printed. */
export async function maskFolder(folder: string): Promise<void> {
  const secrets = knownSecrets();
  for (const name of secrets.size > 0 ? await readdir(folder, { recursive: true }) : []) {
    const isProbes = [runFiles('').stacks, runFiles('').server].includes(basename(name));
    if (isLog(name) || isProbes) await maskFile(join(folder, name), isProbes ? maskRoutes(secrets) : maskLog);
  }
}

/** A budget's label is masked as the result file is, so that the two still match. */
export function maskBudget(budget: string, mask: (text: string) => string): string {
  return budget.replace(/^.*(?=:)/s, mask);
}
