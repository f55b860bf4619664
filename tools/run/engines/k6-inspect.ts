import { dirname } from 'node:path';
import { execa } from 'execa';
import { InputError } from '../../errors.js';
import { interruption } from '../../caller.js';
import { sum } from '../../model/numbers.js';
import { oncePerCall } from '../../process/once.js';
import type { Environment } from '../../process/child.js';
import type { Inspection } from '../../scenario/plan/engine.js';
import { parseSeconds } from '../../text/durations.js';
import { masker } from '../../text/masks.js';
import { textSecretsOf } from '../../scenario/plan/secrets.js';
import { ensureTool } from '../../setup/tools.js';
import type { LoadShape } from '../../scenario/plan/load.js';

interface K6Scenario {
  executor: string;
  timeUnit?: string | null;
  startRate?: number | null;
  rate?: number | null;
  duration?: string | null;
  vus?: number | null;
  startVUs?: number | null;
  iterations?: number | null;
  stages?: { duration: string; target: number }[];
}

/** Runs a k6 command that evaluates a script's top level and sends nothing. Variants often ask the same. */
function evaluate(args: string[], script: string, env: Environment): Promise<Buffer> {
  return oncePerCall(JSON.stringify([args, script, env]), async () => {
    const k6 = await ensureTool('k6');
    const result = await execa(k6.command, [...args, '--include-system-env-vars', '--log-format=raw', script], {
      env: { ...k6.env, ...env },
      cwd: dirname(script),
      encoding: 'buffer',
      stripFinalNewline: false,
      maxBuffer: 2 ** 30,
      timeout: 120_000,
      reject: false,
      cancelSignal: interruption(),
    });
    interruption().throwIfAborted();
    if (!result.failed) return Buffer.from(result.stdout);
    const mask = masker(textSecretsOf({ env: env as Record<string, string> }));
    const reason = mask(Buffer.from(result.stderr).toString()).trim().split('\n').slice(0, 4).join('\n  ');
    throw new InputError(`k6 cannot load ${script}. Mend the script and run again.\n  ${reason}`);
  });
}

/** A tar file of the script and all that it imports or opens. */
export function archiveOf(script: string, env: Environment): Promise<Buffer> {
  return evaluate(['archive', '--exclude-env-vars', '--archive-out=-'], script, env);
}

async function readOptions(script: string, env: Environment) {
  const args = ['inspect', '--execution-requirements'];
  // `k6 run` gives a script that sets no `vus` one. `k6 inspect` gives it none, and then refuses it.
  const output = await evaluate(args, script, env).catch((refusal: unknown) =>
    evaluate(args, script, { ...env, K6_VUS: '1' }).catch(() => Promise.reject(refusal)),
  );
  return JSON.parse(output.toString()) as {
    scenarios: Record<string, K6Scenario>;
    totalDuration: string;
    setupTimeout: string | null;
    teardownTimeout: string | null;
  };
}

/** By name. k6 makes one called "default" of shortcuts such as `vus`, and of no options at all. */
export const scenariosIn = async (script: string, env: Environment) => (await readOptions(script, env)).scenarios;

export async function inspect(script: string, env: Environment): Promise<Inspection> {
  const options = await readOptions(script, env);
  const scenarios = Object.entries(options.scenarios).flatMap(([name, scenario]) =>
    name === 'monitor' ? [] : scenario,
  );
  const open = scenarios.filter(({ executor }) => executor.endsWith('arrival-rate'));
  const limits = [options.totalDuration, options.setupTimeout ?? '60s', options.teardownTimeout ?? '60s'];
  return {
    shape: open[0] && scenarios.length === 1 ? shapeOf(open[0]) : null,
    model: open.length === scenarios.length ? 'open' : open.length === 0 ? 'closed' : null,
    parts: scenarios.map(partOf),
    steady: scenarios.length === 1 ? steadyLevel(scenarios[0]!) : undefined,
    maxSeconds: sum(limits.map(secondsIn)),
  };
}

function steadyLevel({ executor, vus, rate, timeUnit, duration }: K6Scenario): Inspection['steady'] {
  if (executor.startsWith('ramping')) return undefined;
  const seconds = Math.ceil(secondsIn(duration ?? '0s'));
  if (!rate) return { users: vus ?? 1, seconds };
  const perSecond = rate / secondsIn(timeUnit ?? '1s');
  return Number.isInteger(perSecond) ? { rate: perSecond, seconds } : undefined;
}

function partOf(scenario: K6Scenario): Inspection['parts'][number] {
  const { executor, vus, startVUs, iterations, duration, stages = [] } = scenario;
  if (executor.endsWith('arrival-rate')) return {};
  const users = Math.max(vus ?? startVUs ?? 1, ...stages.map(({ target }) => target));
  if (executor.endsWith('iterations'))
    return { users, loops: (iterations ?? 1) / (executor.startsWith('shared') ? users : 1) };
  return { users, seconds: sum([duration ?? '0s', ...stages.map((stage) => stage.duration)].map(secondsIn)) };
}

function shapeOf({ timeUnit, startRate, rate, duration, stages }: K6Scenario): LoadShape {
  const unitSeconds = secondsIn(timeUnit ?? '1s');
  return {
    kind: 'open',
    startRate: (rate ?? startRate ?? 0) / unitSeconds,
    stages: (stages ?? [{ duration: duration ?? '0s', target: rate ?? 0 }]).map((stage) => ({
      seconds: secondsIn(stage.duration),
      target: stage.target / unitSeconds,
    })),
  };
}

function secondsIn(duration: string): number {
  return parseSeconds(duration) ?? 0;
}
