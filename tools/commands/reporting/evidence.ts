// What is known of a run besides its requests. Each reader loads only if there is something for it to read.
import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import type { analyzeRun } from '../../analyze/run.js';
import { spanOf, type Span } from '../../read/span.js';
import { runFiles } from '../../store/layout.js';
import type { Measurement } from './measurement.js';

type Evidence = Omit<Parameters<typeof analyzeRun>[0], 'recording' | 'facts' | 'repeat'>;
type Source = (measurement: Measurement, soFar: Evidence, run: Span) => Promise<Partial<Evidence> | undefined>;

/** Each may use what those before it have found. */
const SOURCES: Source[] = [
  async function figures({ serverFile, times }, _, { startMs, endMs }) {
    if (!serverFile) return undefined;
    const { readServerFigures } = await import('../../read/server.js');
    return { server: await readServerFigures(serverFile, { ...times, runStartMs: startMs, runEndMs: endMs }) };
  },
  async function stacks(measurement, { server }, run) {
    if (!(measurement.stacksFile || server?.hasStacks || (measurement.facts && server))) return undefined;
    return { stacks: await (await import('./stacks.js')).stacksOf(measurement, server, run) };
  },
  async function prometheus({ prometheus }, { server }, run) {
    return prometheus && { server: (await import('../../read/prometheus.js')).withPrometheus(server, prometheus, run) };
  },
  async function calls({ serverFile, facts, recording }) {
    if (!facts || !serverFile) return undefined;
    const [{ keepLabels }, { readCalls }] = [
      await import('../../model/calls.js'),
      await import('../../store/calls.js'),
    ];
    const calls = await readCalls(dirname(serverFile));
    const counted = recording!.labels.filter(({ isLeftOut }) => !isLeftOut);
    const names = counted.flatMap(({ name, method }) => [name, `${method} ${name}`]);
    return calls ? { calls: keepLabels(calls, names) } : undefined;
  },
  async function exceptions({ serverFile, facts }, _, run) {
    const log = facts && serverFile && runFiles(dirname(serverFile)).log('server');
    if (!log || !existsSync(log)) return undefined;
    return { exceptions: await (await import('../../read/exceptions.js')).readExceptions(log, run) };
  },
];

export async function gatherEvidence(measurement: Measurement): Promise<Evidence> {
  const evidence: Evidence = { server: null };
  const run = measurement.recording && spanOf(measurement.recording);
  for (const source of run ? SOURCES : []) Object.assign(evidence, await source(measurement, evidence, run!));
  return evidence;
}
