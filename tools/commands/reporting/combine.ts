import { basename, resolve } from 'node:path';
import { InputError } from '../../errors.js';
import { version } from '../../paths.js';
import type { Batch } from './batch.js';
import type { Input } from './inputs.js';

/** Puts batches side by side. A batch's name goes before its variants', and the same name again adds repeats. */
export function combine(parts: { input: Input; batch: Batch }[], command: string): Batch {
  const [{ input: firstInput, batch: first }] = parts as [(typeof parts)[number]];
  if (parts.length === 1 && firstInput.name === undefined) return first;

  const names = parts.flatMap(({ batch }) => batch.variants.map(({ name }) => name));
  const clash = new Set(names).size < names.length;
  const variants: Batch['variants'] = [];
  for (const { input, batch } of parts) {
    const prefix =
      input.name ??
      (clash
        ? labelOf(
            input.path,
            parts.map((part) => part.input.path),
          )
        : undefined);
    const rename = (name: string): string =>
      !prefix ? name : input.name && batch.variants.length === 1 ? prefix : `${prefix}: ${name}`;
    for (const variant of batch.variants) {
      const { asked } = variant;
      const same = variants.find(({ name }) => name === rename(variant.name));
      const earlierRepeats = Math.max(0, ...(same?.runs.map(({ repeat }) => repeat) ?? []));
      if (same) same.runs.push(...variant.runs.map((run) => ({ ...run, repeat: run.repeat + earlierRepeats })));
      else
        variants.push({
          ...variant,
          name: rename(variant.name),
          group: rename(variant.group),
          // The question compares with the first variant of its own batch.
          asked: batch === first && asked ? { ...asked, versus: asked.versus && rename(asked.versus) } : undefined,
          // Rounds of different batches are no pairs.
          cpuRuns: parts.length === 1 ? variant.cpuRuns : undefined,
          runs: [...variant.runs],
        });
    }
  }
  if (new Set(variants.map(({ capacitySearch }) => capacitySearch)).size > 1) {
    throw new InputError('A capacity search cannot be compared with a plain run. Report them separately.');
  }
  const sweptSetting = parts.every(({ batch }) => batch.sweptSetting === first.sweptSetting)
    ? first.sweptSetting
    : null;
  return {
    ...first,
    command,
    source: undefined,
    against: undefined,
    // Runs of different batches are no pairs.
    rounds: parts.length === 1 ? first.rounds : undefined,
    loadlabVersion: version,
    sweptSetting,
    variants,
    warnings: parts.flatMap(({ batch }) => batch.warnings ?? []),
  };
}

function labelOf(path: string, all: string[]): string {
  const short = (each: string): string => basename(resolve(each));
  return all.filter((other) => short(other) === short(path)).length > 1 ? path : short(path);
}
