import { appendFile, mkdir } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { RunError } from '../errors.js';
import { engines as traits } from '../model/engines.js';
import type { LiveFigures } from '../model/live.js';
import { knownSecrets } from '../process/secrets.js';
import { countCpuFromNow } from '../process/usage.js';
import { withAddresses } from '../scenario/flows/addresses.js';
import { secondsOf, type LoadShape } from '../scenario/plan/load.js';
import type { PlannedLoad } from '../scenario/plan/planned-load.js';
import { DEFAULT_TIMEOUT_SECONDS, type Parameter } from '../scenario/plan/request.js';
import type { VariantPlan } from '../scenario/plan/variant-plan.js';
import { runFiles } from '../store/layout.js';
import type { RunRecord } from '../store/records.js';
import { masker } from '../text/masks.js';
import { Destinations } from './destinations.js';
import { engines } from './engines/list.js';
import type { RecordMasks } from './engines/records.js';
import { followNotes } from './notes.js';
import { keepPrometheus } from './prometheus/keep.js';
import { openRecorder } from './recorder.js';
import { firstReplies, loginProblem } from './replies.js';
import { copyMasked } from './secrets.js';
import { supervise, type Supervised } from './supervise.js';
import type { Target } from './targets/target.js';
import type { Watch } from './watch.js';

export interface Sender {
  plan: VariantPlan;
  target: Target;
  scratchFolder: string;
  onProgress(phase: string, figures?: LiveFigures): void;
}

/** What sending a load adds to its record. */
export type Outcome = Omit<Supervised, 'reachedLimit'> &
  Pick<RunRecord, 'resultFile' | 'sharesMachine' | 'versions' | 'replies' | 'proxyCpuSeconds'> & {
    skipped?: boolean;
    endsBatch?: boolean;
    /** No user made a journey, since the server could not answer a login. */
    isLockedOut?: boolean;
  };

const WARM_UP_USERS = 4;

interface Start {
  script: string;
  parameters: Parameter[];
  /** Without it, the requests are not kept. */
  resultFile?: string;
  watch?: Watch;
  logFile: string;
  limitSeconds: number | null;
  phase: string;
  isDone?: () => boolean;
}

/** Runs the engine once, to its end. */
export async function start(
  sender: Sender,
  { script, resultFile, watch, logFile, limitSeconds, phase, isDone, ...job }: Start,
) {
  const { plan, target, scratchFolder } = sender;
  const { settings, flows } = plan;
  const engine = engines[plan.engine.name];
  const parameters = [
    ...(flows ? withAddresses(plan.request, flows, target.addresses) : plan.request),
    ...job.parameters,
    ...(target.url ? [{ name: 'baseUrl', value: target.url }] : []),
  ];
  const secrets = knownSecrets();
  const notes = followNotes(scratchFolder);
  const destinations =
    plan.isOwnScript && script === plan.script && target.url ? new Destinations(target.url) : undefined;
  const recording = { format: engine.records, scratchFolder, traffic: destinations };
  const masks = secrets.size > 0 || flows || plan.hasOwnLabels ? recordMasksOf(sender) : undefined;
  const recorder = resultFile
    ? await openRecorder({ ...recording, file: resultFile, masks, take: watch?.take })
    : destinations && (await openRecorder(recording));
  if (flows) secrets.captures.add(notes.catchUp);
  try {
    const prepared = await engine.prepare({
      script,
      parameters,
      settings,
      resultFile: recorder?.path ?? null,
      notesFile: notes.file,
      takesNotes: plan.takesNotes || script !== plan.script,
      scratchFolder,
    });
    const supervised = await supervise(prepared, {
      logFile,
      scratchFolder,
      servers: target.children,
      dependencies: target.dependencies,
      limitSeconds,
      isDone,
      async onTick() {
        notes.catchUp();
        const loss = recorder?.catchUp();
        const seen = await watch?.look();
        sender.onProgress(phase, seen?.figures);
        return loss ?? destinations?.problem() ?? seen?.problem ?? null;
      },
    });
    notes.catchUp();
    const loss = recorder?.catchUp(true);
    supervised.problem ??= loss ?? destinations?.problem(true) ?? null;
    supervised.warnings.push(...(destinations?.warnings() ?? []));
    await watch?.end(supervised.problem === null);
    if (notes.printed.length > 0) await appendFile(logFile, secrets.maskBytes(notes.printed.join(''))[0], 'latin1');
    const { ownLog, versions } = prepared;
    if (ownLog && resultFile) await copyMasked(ownLog, join(dirname(resultFile), basename(ownLog)));
    return { ...supervised, failures: notes.failures, versions, hasLoad: recorder?.hasLoad() ?? false };
  } finally {
    secrets.captures.delete(notes.catchUp);
    recorder?.close();
  }
}

/** Every request timing out twice, once to connect and once to answer, and a minute for the engine. */
export function longestSeconds({ settings, flows }: VariantPlan, shape: LoadShape): number {
  const { journey = settings.timeout ?? DEFAULT_TIMEOUT_SECONDS, login = 0 } = flows?.journeys.longestSeconds ?? {};
  const logins = shape.kind === 'open' ? (flows?.journeys.arrivingUsers ?? 0) : 2;
  return secondsOf(shape, 2 * journey) + login * (logins + 1) + 60;
}

/** A few users, who leave no backlog behind. Without a described request, the script itself, cut short. */
export async function warmUp(sender: Sender, seconds: number, folder: string): Promise<void> {
  const { plan, target } = sender;
  const { engine, settings } = plan;
  const users = WARM_UP_USERS * (engine.generatorsOf?.(settings) ?? 1);
  const shape: LoadShape = { kind: 'think-time', users, rampUpSeconds: 0, seconds, thinkSeconds: [0, 0] };
  const isDescribed = (settings.route ?? settings.flows) !== undefined && target.url !== null;
  const script = isDescribed ? await engine.scriptFor(shape.kind, settings) : plan.script;
  const load = isDescribed ? engine.loadParameters(shape, settings) : plan.load.parameters;
  const { problem, reachedLimit, output, warnings } = await start(sender, {
    script,
    parameters: load,
    logFile: runFiles(folder).log('warm-up'),
    limitSeconds: isDescribed ? longestSeconds(plan, shape) : seconds + engine.startUpSeconds,
    phase: 'warming up',
  });
  // A script's own limits are for the load that counts, and a cold server may well cross them.
  const isCutShort = !isDescribed && (reachedLimit || warnings.some(({ code }) => code === 'script-verdict'));
  if (problem && !isCutShort) throw new RunError(`During the warm-up: ${problem}${output}`);
}

/** Sends the load that counts, and keeps the engine's files in `folder`. */
export async function measure(sender: Sender, load: PlannedLoad, folder: string, watch: Watch): Promise<Outcome> {
  const { plan, target } = sender;
  const engine = engines[plan.engine.name];
  await mkdir(folder, { recursive: true });
  const readProxyCpu = target.proxy?.pid ? await countCpuFromNow(target.proxy.pid) : undefined;
  const fromMs = Date.now();
  const { problem, interrupted, warnings, cpu, output, failures, versions, hasLoad } = await start(sender, {
    script: plan.script,
    parameters: load.parameters,
    resultFile: join(folder, engine.resultFileName),
    watch,
    logFile: runFiles(folder).log(engine.name),
    limitSeconds: plan.settings.timeLimit ?? load.maxSeconds ?? (load.shape && longestSeconds(plan, load.shape)),
    phase: 'sending',
  });
  const proxyCpuSeconds = await readProxyCpu?.();
  if (plan.prometheus) {
    sender.onProgress('waiting for Prometheus');
    await keepPrometheus(plan.prometheus, { fromMs, toMs: Date.now() }, folder, plan.secrets);
  }
  return {
    ...{ interrupted, warnings, cpu, output },
    ...(proxyCpuSeconds !== undefined && { proxyCpuSeconds }),
    problem: problem ?? (hasLoad ? null : sentNothing(plan, interrupted)),
    ...(!problem && loginProblem(failures)),
    isLockedOut: !hasLoad && failures.some(({ isLogin, reply }) => isLogin && (reply?.status ?? 500) >= 500),
    ...(failures.length > 0 && { replies: firstReplies(failures, recordMasksOf(sender)) }),
    resultFile: hasLoad ? engine.resultFileName : null,
    sharesMachine: target.sharesMachine,
    versions: { ...versions, ...target.versions },
  };
}

function recordMasksOf({ plan, target: { url } }: Sender): RecordMasks {
  // A started server has another port in each run, and a label must be the same in all.
  const origin = plan.hasOwnLabels && plan.target !== 'running' && url ? new URL(url).origin : undefined;
  const withoutOrigin = masker(origin ? [`${origin}/`, origin].map((text) => ({ text, shown: '/' })) : []);
  const [maskName, secrets] = [masker(plan.secrets), knownSecrets()];
  return {
    name: (text) => maskName(withoutOrigin(text)),
    failure(text) {
      secrets.catchUp();
      return secrets.mask(withoutOrigin(text));
    },
  };
}

function sentNothing({ engine, script }: VariantPlan, interrupted: number | null): string {
  const next = interrupted
    ? 'Raise its gracefulStop above the time that a request takes.'
    : `Check its log, and the load in ${basename(script)}.`;
  return `${traits[engine.name].title} ended without an error, but recorded no request. ${next}`;
}
