// What is too dear for a measured run is recorded in one more, which is short and counts in no figure.
import { mkdtemp, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { escape } from 'node:querystring';
import { setTimeout } from 'node:timers/promises';
import { clearProgress, showProgress, unlessInterrupted } from '../caller.js';
import { RunError } from '../errors.js';
import type { ExtraRunTimes } from '../model/call-events.js';
import { tail } from '../process/tail.js';
import type { Step } from '../scenario/flows/journeys.js';
import { flowParameters } from '../scenario/flows/plan.js';
import { secondsOf, steadyLoad, type LoadShape } from '../scenario/plan/load.js';
import type { VariantPlan } from '../scenario/plan/variant-plan.js';
import { runFiles } from '../store/layout.js';
import { traceAllocations } from './allocations.js';
import { engines } from './engines/list.js';
import { start, type Sender } from './send.js';
import { getReady, withServer } from './session.js';

const LOAD_SECONDS = 8;
const TRACED_SECONDS = 5;
const LEAST_TRACED_RATE = 10;
/** For the service to give back the connections that it is done with, and for one more collection. */
const REST_MS = 2000;
/** The load is timed from the first request that a probe sees, which may be never. */
const LONGEST_START_SECONDS = 50;

/** Repeats the load, at a share of its rate, while the probes trace allocations. Gives when it began, if it could be done. */
type Trace = (share: number) => Promise<number | undefined>;
/** A load and the rest after it. Both files hold literals, and are removed afterwards. */
export interface SentLoad {
  files: { calls: string; results: string };
  times: ExtraRunTimes;
}
/** Each `send` loads the same server. */
export type TakeCalls = (send: () => Promise<SentLoad>, trace: Trace) => Promise<void>;

interface Stretch {
  mostSeconds: number;
  /** Of an arrival rate. Users slow down by themselves. */
  share: number;
  resultFile?: string;
}

export interface ExtraRun {
  folder: string;
  /** What a capacity search ended on. */
  ratePerSecond?: number | undefined;
  /** Sends the load, and reads what the probes and the engine wrote. Without it, no calls are recorded. */
  takeCalls?: TakeCalls | undefined;
}

/** Has each request tell the probe its label. A script of the user's is told to do so by a listener. */
function withLabels(plan: VariantPlan): VariantPlan {
  if (!plan.flows) return { ...plan, request: [...plan.request, { name: 'loadlabLabels', value: 'true' }] };
  const labelled = (step: Step): Step => ({
    ...step,
    headers: [...step.headers, ['Loadlab-Label', [escape(step.name)]]],
  });
  const { login, flows: all } = plan.flows.journeys;
  const journeys = {
    ...plan.flows.journeys,
    login: login.map(labelled),
    flows: all.map((flow) => ({ ...flow, steps: flow.steps.map(labelled) })),
  };
  const flows = { ...plan.flows, journeys };
  const changed = flowParameters(flows, plan.load.shape).find(({ name }) => name === 'journeys')!;
  return { ...plan, flows, request: plan.request.map((each) => (each.name === changed.name ? changed : each)) };
}

/** The load at its height, with no ramp. */
function atHeight(shape: LoadShape, { ratePerSecond }: ExtraRun, { mostSeconds, share }: Stretch): LoadShape {
  const seconds = Math.min(mostSeconds, 2 * Math.ceil(secondsOf(shape, 0)));
  switch (shape.kind) {
    case 'open': {
      const peak = Math.max(shape.startRate, ...shape.stages.map(({ target }) => target));
      const rate = ratePerSecond ?? peak;
      return steadyLoad(Math.min(rate, Math.max(LEAST_TRACED_RATE, Math.ceil(share * rate))), seconds);
    }
    case 'think-time':
      return { ...shape, rampUpSeconds: 0, seconds };
    case 'closed':
      return { ...shape, rampUpSeconds: 0 };
    case 'burst':
      return shape;
  }
}

async function sendBriefly(sender: Sender, run: ExtraRun, callsFile: string, stretch: Stretch) {
  const seconds = stretch.mostSeconds;
  const { engine, settings, load, script } = sender.plan;
  // A script that is the one definition of its load takes no other.
  const shape = load.parameters.some(({ name }) => name !== 'vus') ? load.shape : null;
  const changed = shape ? engine.loadParameters(atHeight(shape, run, stretch), settings) : [];
  const kept = load.parameters.filter(({ name }) => changed.every((each) => each.name !== name));

  let firstMs: number | undefined;
  const fromMs = Date.now();
  const look = tail(callsFile, (chunk) => {
    // A probe may still be writing the warm-up's last requests.
    const begun = `${chunk}`.matchAll(/"type": ?"request".*?"timeMs": ?(\d+)/g);
    if ([...begun].some(([, ms]) => Number(ms) > fromMs)) firstMs ??= Date.now();
  });
  const { problem, output, reachedLimit, warnings } = await start(sender, {
    script,
    parameters: [...kept, ...changed],
    ...(stretch.resultFile && { resultFile: stretch.resultFile }),
    logFile: runFiles(run.folder).log(engine.name),
    limitSeconds: seconds + LONGEST_START_SECONDS,
    phase: 'sending',
    isDone: () => (firstMs === undefined ? (look(), false) : Date.now() - firstMs > 1000 * seconds),
  });
  const times = { fromMs, toMs: Math.min(Date.now(), (firstMs ?? Infinity) + 1000 * seconds) };
  // A script's own limits are for the load that counts.
  const isExpected = reachedLimit || warnings.some(({ code }) => code === 'script-verdict');
  if (problem && !isExpected) throw new RunError(`${problem}${output}`);
  return times;
}

/** Starts a variant once more, with calls recorded and inlining off. Gives what went wrong, if anything did. */
export async function runExtra(plan: VariantPlan, run: ExtraRun): Promise<string | undefined> {
  const { folder, takeCalls } = run;
  const onProgress = (phase: string) => showProgress(`    ${phase}`);
  const callsIn = (scratchFolder: string) => join(scratchFolder, 'calls.jsonl');
  const extraRun = (scratchFolder: string) => ({ callsFile: takeCalls && callsIn(scratchFolder) });
  const failure = await withServer({ plan: withLabels(plan), folder, onProgress, extraRun }, async (sender) => {
    const callsFile = callsIn(sender.scratchFolder);
    await writeFile(callsFile, '', { flag: 'a' });
    await getReady(sender, folder);
    const send = async (): Promise<SentLoad> => {
      // In a folder of its own, since an engine's log is copied from the scratch folder to beside its results.
      const resultFile = join(
        await mkdtemp(join(sender.scratchFolder, 'extra-')),
        engines[plan.engine.name].resultFileName,
      );
      const times = await sendBriefly(sender, run, callsFile, { mostSeconds: LOAD_SECONDS, share: 1, resultFile });
      if (takeCalls) await unlessInterrupted(setTimeout(REST_MS));
      return { files: { calls: callsFile, results: resultFile }, times: { ...times, restedMs: Date.now() } };
    };
    const trace: Trace = (share) =>
      traceAllocations(callsFile, () => sendBriefly(sender, run, callsFile, { mostSeconds: TRACED_SECONDS, share }));
    await (takeCalls ? takeCalls(send, trace) : send());
  }).finally(clearProgress);
  return failure?.message.split('\n')[0];
}
