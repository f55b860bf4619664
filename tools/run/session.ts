import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, join, posix, relative, sep } from 'node:path';
import { ExplainedError, RunError, UnsupportedError } from '../errors.js';
import type { RunRecord } from '../model/folder.js';
import { Interrupted } from '../process/interruption.js';
import { readResults } from '../read/results.js';
import { INTERRUPTED, generate, type Generated } from './generate.js';
import { runHook } from './hooks.js';
import { describeMachine } from './machine.js';
import { secondsOf, type LoadShape } from './plan/load.js';
import { DEFAULT_TIMEOUT_SECONDS } from './plan/request.js';
import type { PlannedLoad, VariantPlan } from './plan/variant-plan.js';
import { maskLogs } from './secrets.js';
import { targets } from './targets/list.js';
import type { Target, TargetContext } from './targets/target.js';

export interface FinishedRun {
  folder: string;
  record: RunRecord;
  /** What the failing program last printed. Shown to the user, and kept out of reports. */
  output: string;
}

/** Sends one load to the session's server, and keeps its files in `folder`. */
export type SendLoad = (load: PlannedLoad, folder: string) => Promise<FinishedRun>;

export interface Session {
  plan: VariantPlan;
  repeat: number;
  folder: string;
  onProgress(phase: string, elapsedSeconds?: number): void;
}

const SERVER_FILE = 'server.jsonl';
const WARM_UP_USERS = 4;

/**
 * One life of a server: `before`, start, warm-up, the loads that `use` sends, stop, `after`.
 * Whatever goes wrong ends up in the runs that it returns, of which there is at least one.
 */
export async function runSession(
  session: Session,
  use: (sendLoad: SendLoad) => Promise<unknown>,
): Promise<FinishedRun[]> {
  const { plan, folder } = session;
  await mkdir(folder, { recursive: true });
  const scratchFolder = await mkdtemp(join(tmpdir(), 'loadlab-'));
  const stops: (() => Promise<void>)[] = [];
  const context: TargetContext = {
    plan,
    folder,
    scratchFolder,
    serverFile: join(folder, SERVER_FILE),
    onStop: (stop) => stops.unshift(stop),
  };
  const runs: FinishedRun[] = [];

  const blame = (error: unknown): void => {
    if (!(error instanceof ExplainedError)) throw error;
    const [problem = '', ...output] = (error instanceof Interrupted ? INTERRUPTED : error.message).split('\n');
    const last = runs.at(-1) ?? { folder, record: emptyRecord(session, plan.load), output: '' };
    if (runs.length === 0) runs.push(last);
    if (last.record.problem) return;
    last.output = output.map((line) => `\n${line}`).join('');
    Object.assign(last.record, {
      problem,
      status: last.record.resultFile ? 'partial' : 'failed',
      skipped: error instanceof UnsupportedError,
    });
  };

  try {
    session.onProgress('starting');
    await runHook('before', context);
    try {
      const target = await targets[plan.target](context);
      if (plan.settings.warmup) await warmUp(session, target, scratchFolder, plan.settings.warmup);
      await use(async (load, runFolder) => {
        const run = await measure(session, target, scratchFolder, load, runFolder);
        runs.push(run);
        return run;
      });
    } catch (error) {
      blame(error);
    } finally {
      for (const stop of stops) await stop();
    }
    await runHook('after', context);
  } catch (error) {
    blame(error);
  } finally {
    await rm(scratchFolder, { recursive: true, force: true });
    await maskLogs(folder, plan.secrets);
  }
  for (const run of runs) run.record.server = serverOf(session, run.folder);
  return runs;
}

function serverOf({ plan: { settings }, folder }: Session, runFolder: string): RunRecord['server'] {
  const path = join(folder, SERVER_FILE);
  if (!existsSync(path)) return null;
  const file = relative(runFolder, path).replaceAll(sep, posix.sep);
  return { file, clockOffsetMs: (settings.clockOffset ?? 0) * 1000, timeZone: settings.timeZone ?? null };
}

function emptyRecord({ plan, repeat }: Session, load: PlannedLoad): RunRecord {
  return {
    variant: plan.name,
    repeat,
    engine: plan.engine.name,
    status: 'failed',
    problem: null,
    skipped: false,
    load: load.facts,
    interrupted: null,
    resultFile: null,
    server: null,
    sharesMachine: false,
    machine: describeMachine(),
    versions: {},
    cpu: [],
  };
}

function parametersFor(
  { request }: VariantPlan,
  { url }: Target,
  load: PlannedLoad['parameters'],
): PlannedLoad['parameters'] {
  return [...request, ...load, ...(url ? [{ name: 'baseUrl', value: url }] : [])];
}

/** A few users, who leave no backlog behind. Without a described request, the script itself, cut short. */
async function warmUp(session: Session, target: Target, scratchFolder: string, seconds: number): Promise<void> {
  const { plan, folder } = session;
  const { engine, settings } = plan;
  const users = WARM_UP_USERS * (settings.jmeterServers?.length ?? 1);
  const shape: LoadShape = { kind: 'think-time', users, rampUpSeconds: 0, seconds, thinkSeconds: [0, 0] };
  const isDescribed = settings.route !== undefined;
  const script = isDescribed ? engine.bundledScript(shape.kind) : plan.script;
  const parameters = parametersFor(
    plan,
    target,
    isDescribed ? engine.loadParameters(shape, settings) : plan.load.parameters,
  );
  const { problem, reachedLimit, output } = await generate(
    engine,
    { script, parameters, settings, resultFile: null, scratchFolder },
    {
      logFile: join(folder, 'warm-up.log'),
      servers: target.children,
      limitSeconds: isDescribed ? longestSeconds(plan, shape) : seconds + engine.startUpSeconds,
      onTick: () => session.onProgress('warming up'),
    },
  );
  if (problem && (isDescribed || !reachedLimit)) throw new RunError(`During the warm-up: ${problem}${output}`);
}

/** Every request timing out twice, once to connect and once to answer, and a minute for the engine. */
function longestSeconds({ settings }: VariantPlan, shape: LoadShape): number {
  return secondsOf(shape, 2 * (settings.timeout ?? DEFAULT_TIMEOUT_SECONDS)) + 60;
}

async function measure(
  session: Session,
  target: Target,
  scratchFolder: string,
  load: PlannedLoad,
  folder: string,
): Promise<FinishedRun> {
  const { plan } = session;
  const { engine, settings, script } = plan;
  await mkdir(folder, { recursive: true });
  const rawFile = join(folder, engine.resultFileName);
  const generated = await generate(
    engine,
    { script, parameters: parametersFor(plan, target, load.parameters), settings, resultFile: rawFile, scratchFolder },
    {
      logFile: join(folder, `${engine.name}.log`),
      servers: target.children,
      limitSeconds: settings.timeLimit ?? load.maxSeconds ?? (load.shape && longestSeconds(plan, load.shape)),
      onTick: (elapsedSeconds) => session.onProgress(load.facts.description, elapsedSeconds),
    },
  );
  const { interrupted, cpu, output } = generated;
  const hasRequests = await holdsRequests(rawFile);
  const resultFile = existsSync(rawFile) ? await storeResults(plan, rawFile) : null;
  const problem = generated.problem ?? (hasRequests ? null : sentNothing(plan, generated));
  const record: RunRecord = {
    ...emptyRecord(session, load),
    ...{ problem, interrupted, cpu },
    status: !hasRequests ? 'failed' : problem ? 'partial' : 'complete',
    resultFile: hasRequests && resultFile ? basename(resultFile) : null,
    server: serverOf(session, folder),
    sharesMachine: target.sharesMachine,
    versions: { ...generated.versions, ...target.versions },
  };
  return { folder, record, output };
}

async function holdsRequests(file: string): Promise<boolean> {
  try {
    await readResults(file);
    return true;
  } catch (error) {
    if (error instanceof ExplainedError) return false;
    throw error;
  }
}

async function storeResults({ engine, secrets }: VariantPlan, rawFile: string): Promise<string> {
  return engine.store(rawFile, secrets).catch((error: NodeJS.ErrnoException) => {
    // With no room for a second copy, the first still serves.
    if (error.code === 'ENOSPC') return rawFile;
    throw error;
  });
}

function sentNothing({ engine, script }: VariantPlan, { interrupted }: Generated): string {
  const next = interrupted
    ? 'Raise its gracefulStop above the time that a request takes.'
    : `Check its log, and the load in ${basename(script)}.`;
  return `${engine.name === 'k6' ? 'k6' : 'JMeter'} ended without an error, but recorded no request. ${next}`;
}
