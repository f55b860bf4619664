// Decides which variants get an extra run, and leaves what it found beside each of their runs.
import { copyFile, mkdir } from 'node:fs/promises';
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { labelFinder } from '../analyze/calls/labels.js';
import { summarizeCalls } from '../analyze/calls/summary.js';
import { known, lowest } from '../analyze/numbers.js';
import { interruption, say } from '../caller.js';
import { InputError } from '../errors.js';
import type { ExtraRunTimes, ServedRequest } from '../model/call-events.js';
import { noCalls, type CallRecording } from '../model/calls.js';
import type { Run } from '../model/run.js';
import { knownSecrets } from '../process/secrets.js';
import { readCallEvents } from '../read/calls/events.js';
import type { Code } from '../run/against/sides.js';
import { runExtra } from '../run/extra-run.js';
import { startsServer } from '../run/targets/list.js';
import { readingsIn } from '../run/targets/probes.js';
import { runtimes } from '../runtimes/list.js';
import type { BatchPlan } from '../scenario/plan/plan.js';
import type { VariantPlan } from '../scenario/plan/variant-plan.js';
import { writeCalls } from '../store/calls.js';
import { readRunRecords } from '../store/folder.js';
import { runFiles } from '../store/layout.js';
import { masker } from '../text/masks.js';
import { redact } from '../text/redact.js';
import type { Batch } from './reporting/batch.js';

const NOTABLE_GROWTH_MB = 4;

function mayBeInlined({ culprits, server }: Run): boolean {
  const runtime = Object.entries(runtimes).find(([name]) => name === server?.runtime)?.[1];
  return culprits?.[0]?.function === null && runtime?.revealingEnvironment !== undefined;
}

/** The least in its last third is above the least in its first. Only collections can tell whether that is garbage. */
function hasMemoryGrown({ server }: Run): boolean {
  return (server?.series ?? []).some(({ role, values }) => {
    const seen = role === 'heap' || role === 'memory' ? known(values) : [];
    const third = Math.ceil(seen.length / 3);
    return third > 0 && lowest(seen.slice(-third))! - lowest(seen.slice(0, third))! >= NOTABLE_GROWTH_MB;
  });
}

async function readCalls(plan: VariantPlan, runs: Run[], file: string, times: ExtraRunTimes): Promise<CallRecording> {
  const findLabel = labelFinder(runs.flatMap(({ labels }) => labels));
  // As in the result file, which the labels come from.
  const mask = masker(plan.secrets);
  const found = new Map<ServedRequest, string | null>();
  const labelOf = (request: ServedRequest): string | null => {
    if (!found.has(request)) found.set(request, findLabel({ ...request, label: request.label && mask(request.label) }));
    return found.get(request)!;
  };
  const { calls, extraRun } = summarizeCalls(await readCallEvents(file), labelOf, times);
  const secrets = knownSecrets();
  return {
    calls: calls.map((call) => (call.kind === 'http' ? { ...call, statement: secrets.mask(call.statement) } : call)),
    extraRun: { ...extraRun, problems: extraRun.problems.map((problem) => redact(secrets.mask(problem))) },
  };
}

async function recordVariant(plan: VariantPlan, runs: Run[], code: Code, folders: string[], lastRate?: number) {
  const isProbed = runs.some(
    ({ server, warnings }) =>
      server?.runtime !== undefined && warnings.every(({ code }) => code !== 'probe-not-loaded'),
  );
  // The bundled API's database has no driver to hook.
  const wantsCalls = isProbed && plan.target === 'command';
  const readings = wantsCalls ? await readingsIn(runFiles(folders.at(-1)!).server) : [];
  const mayAddCalls = wantsCalls && (readings.some(({ hasClients }) => hasClients) || runs.some(hasMemoryGrown));
  let recording = wantsCalls ? noCalls() : undefined;

  if (mayAddCalls || runs.some(mayBeInlined)) {
    const purpose = mayAddCalls ? 'records its queries, calls and memory' : 'looks for the line that inlining hid';
    say(`${plan.name}: a short extra run ${purpose}, and counts in no figure.`);
    const [folder, ...others] = folders.map((each) => runFiles(each).extraRun) as [string, ...string[]];
    const takeCalls = async (file: string, times: ExtraRunTimes) =>
      void (recording = await readCalls(plan, runs, file, times));
    const extra = { folder, ratePerSecond: lastRate, takeCalls: wantsCalls ? takeCalls : undefined };
    const { value: failure, refusal } = await code.run(plan, () => runExtra(plan, extra));
    if (refusal) throw new InputError(refusal);
    if (failure) {
      const problem = knownSecrets().mask(`The extra run did not finish. ${failure}`);
      if (!interruption().aborted) say(`    ${problem}\n    Its logs are in ${folder}`);
      recording &&= noCalls([problem]);
    }
    for (const other of existsSync(runFiles(folder).stacks) && runs.some(mayBeInlined) ? others : []) {
      await mkdir(other, { recursive: true });
      await copyFile(runFiles(folder).stacks, runFiles(other).stacks);
    }
  } else if (!recording) return false;
  for (const folder of folders) if (recording) await writeCalls(folder, recording);
  return true;
}

/** After all measuring. Gives whether the folder has gained anything. */
export async function makeExtraRuns(plan: BatchPlan, code: Code, measured: Batch, folder: string): Promise<boolean> {
  let hasGained = false;
  const records = await readRunRecords(folder);
  for (const variant of plan.variants.filter((each) => startsServer(each) && each.settings.calls !== false)) {
    const own = records.filter(({ record }) => record.variant === variant.name && record.server);
    const runs = measured.variants.find(({ name }) => name === variant.name)?.runs ?? [];
    if (interruption().aborted || own.length === 0 || runs.every(({ summary }) => summary.requests === 0)) continue;
    // The steps of a search may share one server, and its files.
    const folders = new Set(own.map(({ runFolder, record }) => dirname(join(runFolder, record.server!.file))));
    const lastRate = variant.settings.capacity && own.at(-1)!.record.load.ratePoints[0]?.perSecond;
    if (await recordVariant(variant, runs, code, [...folders], lastRate)) hasGained = true;
  }
  return hasGained;
}
