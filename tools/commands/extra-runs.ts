// Decides which variants get an extra run, and leaves what it found beside each of their runs.
import { copyFile, mkdir } from 'node:fs/promises';
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { findFailingLabels } from '../analyze/calls/failures.js';
import { labelFinder } from '../analyze/calls/labels.js';
import { addUpAllocations } from '../analyze/calls/memory.js';
import { summarizeCalls } from '../analyze/calls/summary.js';
import { findHeapAtRest, findHeapGrowth } from '../analyze/measure/live-heap.js';
import { known, lowest } from '../analyze/numbers.js';
import { interruption, say } from '../caller.js';
import { InputError } from '../errors.js';
import type { ServedRequest } from '../model/call-events.js';
import { failedRecording, noCalls, type CallRecording } from '../model/calls.js';
import type { RecordedLabel } from '../model/recording.js';
import type { Run } from '../model/run.js';
import { knownSecrets } from '../process/secrets.js';
import { readCallEvents } from '../read/calls/events.js';
import { readResults } from '../read/results.js';
import type { Code } from '../run/against/sides.js';
import { runExtra, type SentLoad, type TakeCalls } from '../run/extra-run.js';
import { withoutWarmUp } from '../run/lockout.js';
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
const UNFINISHED = 'The extra run did not finish.';

interface Measured {
  plan: VariantPlan;
  runs: Run[];
  /** Of its servers' files. */
  folders: string[];
  lastRate: number | undefined;
}

const findRuntime = ({ server }: Run) => Object.entries(runtimes).find(([name]) => name === server?.runtime)?.[1];

const mayBeInlined = (run: Run): boolean =>
  run.culprits?.[0]?.function === null && findRuntime(run)?.revealingEnvironment !== undefined;

/** The least in its last third is above the least in its first. Only collections can tell whether that is garbage. */
function hasMemoryGrown({ server }: Run): boolean {
  return (server?.series ?? []).some(({ role, values }) => {
    const seen = role === 'heap' || role === 'memory' ? known(values) : [];
    const third = Math.ceil(seen.length / 3);
    return third > 0 && lowest(seen.slice(-third))! - lowest(seen.slice(0, third))! >= NOTABLE_GROWTH_MB;
  });
}

/** Undefined where the engine was stopped before any request had ended. */
const readSent = (file: string) =>
  readResults(file).catch((error: unknown) => {
    if (!(error instanceof InputError)) throw error;
    return undefined;
  });

async function readCalls(plan: VariantPlan, runs: Run[], { files, times }: SentLoad): Promise<CallRecording> {
  const findLabel = labelFinder(runs.flatMap(({ labels }) => labels));
  // As in the result file, which the labels come from.
  const mask = masker(plan.secrets);
  const found = new Map<object, string | null>();
  // A label that the scenario leaves out keeps its name, so that a report leaves out its calls too.
  const mayBeLeftOut = Boolean(plan.settings.include ?? plan.settings.exclude);
  const labelOf = (request: Pick<ServedRequest, 'label' | 'route'>): string | null => {
    if (!found.has(request)) {
      const label = request.label && mask(request.label);
      found.set(request, findLabel({ ...request, label }) ?? (mayBeLeftOut ? label : null));
    }
    return found.get(request)!;
  };
  const { calls, extraRun } = summarizeCalls(await readCallEvents(files.calls), labelOf, times);
  const findSent = ({ name, method }: RecordedLabel) =>
    labelOf({ label: name, route: method ? `${method} ${name}` : name });
  const sent = await readSent(files.results);
  const failing = sent ? findFailingLabels(sent, times.toMs, findSent, runs) : [];
  const secrets = knownSecrets();
  return {
    calls: calls.map((call) => (call.kind === 'http' ? { ...call, statement: secrets.mask(call.statement) } : call)),
    extraRun: {
      ...extraRun,
      ...(failing.length > 0 && { failing }),
      problems: extraRun.problems.map((problem) => redact(secrets.mask(problem))),
    },
  };
}

/** Undefined where its calls cannot be recorded. */
async function mayAddCalls({ plan, runs, folders }: Measured): Promise<boolean | undefined> {
  // The bundled API's database has no driver to hook.
  if (plan.target !== 'command') return undefined;
  // From the probe's file, since a run that fell between two readings has no figures of the server.
  const readings = await readingsIn(runFiles(folders.at(-1)!).server);
  const wasMissed = runs.every(({ warnings }) => warnings.some(({ code }) => code === 'probe-not-loaded'));
  if (wasMissed || !(readings.some(({ runtime }) => runtime) || runs.some(({ server }) => server?.runtime)))
    return undefined;
  return readings.some(({ hasClients }) => hasClients) || runs.some(hasMemoryGrown);
}

async function storeCalls({ folders }: Measured, recording: CallRecording): Promise<void> {
  for (const folder of folders) await writeCalls(folder, recording);
}

async function recordVariant(variant: Measured, code: Code, addsCalls: boolean | undefined): Promise<void> {
  const { plan, runs, folders, lastRate } = variant;
  const purpose = addsCalls ? 'records its queries, calls and memory' : 'looks for the line that inlining hid';
  say(`${plan.name}: a short extra run ${purpose}, and counts in no figure.`);
  const [folder, ...others] = folders.map((each) => runFiles(each).extraRun) as [string, ...string[]];
  let hasLeak = false;
  const takeCalls: TakeCalls = async (send, trace) => {
    const sent = await send();
    const recording = await readCalls(plan, runs, sent);
    await storeCalls(variant, recording);
    hasLeak = findHeapGrowth(recording) !== undefined;
    if (!hasLeak) return;
    say('    Its memory grew, so the load is repeated to see whether that goes on.');
    recording.extraRun.heapAfterRepeat = findHeapAtRest(await readCalls(plan, runs, await send()));
    await storeCalls(variant, recording);
    const share = lowest(runs.map((run) => findRuntime(run)?.tracedShare));
    if (!findHeapGrowth(recording) || !share) return;
    say('    It does, so the load is repeated to find the line.');
    const tracedMs = await trace(share);
    if (!tracedMs) return;
    recording.extraRun.allocations = addUpAllocations(await readCallEvents(sent.files.calls), tracedMs);
    await storeCalls(variant, recording);
  };
  const extra = { folder, ratePerSecond: lastRate, takeCalls: addsCalls === undefined ? undefined : takeCalls };
  const { value: failure, refusal } = await code.run(plan, () => runExtra(plan, extra));
  if (refusal) throw new InputError(refusal);
  // A leak that was recorded stands, whatever became of the later loads.
  if (failure && !hasLeak) {
    const problem = knownSecrets().mask(`${UNFINISHED} ${failure}`);
    if (!interruption().aborted) say(`    ${problem}\n    Its logs are in ${folder}`);
    if (addsCalls !== undefined) await storeCalls(variant, addsCalls ? failedRecording(problem) : noCalls());
  }
  for (const other of existsSync(runFiles(folder).stacks) && runs.some(mayBeInlined) ? others : []) {
    await mkdir(other, { recursive: true });
    await copyFile(runFiles(folder).stacks, runFiles(other).stacks);
  }
}

/** After all measuring. Gives whether the folder has gained anything. */
export async function makeExtraRuns(plan: BatchPlan, code: Code, measured: Batch, folder: string): Promise<boolean> {
  let hasGained = false;
  const records = await readRunRecords(folder);
  const due: [Measured, boolean | undefined][] = [];
  for (const each of plan.variants.filter((one) => startsServer(one) && one.settings.calls !== false)) {
    const own = records.filter(({ record }) => record.variant === each.name && record.server);
    const runs = measured.variants.find(({ name }) => name === each.name)?.runs ?? [];
    if (own.length === 0 || runs.every(({ summary }) => summary.requests === 0)) continue;
    // The steps of a search may share one server, and its files.
    const folders = new Set(own.map(({ runFolder, record }) => dirname(join(runFolder, record.server!.file))));
    const lastRate = each.settings.capacity && own.at(-1)!.record.load.ratePoints[0]?.perSecond;
    const isCold = own.some(({ record }) => record.skippedWarmUp);
    const variant = { plan: isCold ? withoutWarmUp(each) : each, runs, folders: [...folders], lastRate };
    const addsCalls = await mayAddCalls(variant);
    if (addsCalls || runs.some(mayBeInlined)) due.push([variant, addsCalls]);
    if (addsCalls === undefined) continue;
    // Before any begins, so that a batch that is cut short does not look as if it needed none.
    await storeCalls(variant, addsCalls ? failedRecording(UNFINISHED) : noCalls());
    hasGained = true;
  }
  for (const [variant, addsCalls] of due) {
    if (interruption().aborted) break;
    await recordVariant(variant, code, addsCalls);
    hasGained = true;
  }
  return hasGained;
}
