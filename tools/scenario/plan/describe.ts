import { createHash } from 'node:crypto';
import { arrivalNoun, loadInWords } from '../../model/journeys.js';
import { known, sum } from '../../model/numbers.js';
import { describeSeconds } from '../../text/durations.js';
import { masker } from '../../text/masks.js';
import { counted } from '../../text/words.js';
import type { Variant } from '../../model/report.js';
import { describeMix } from '../flows/measures.js';
import { secondsOf, type LoadShape } from './load.js';
import type { BatchPlan } from './plan.js';
import { methodOf } from './request.js';
import { ROUNDS_WITH_REF_ALONE } from './rounds.js';
import type { VariantPlan } from './variant-plan.js';

const SERVER_START_SECONDS = 2;
const TARGET_NAMES = {
  bundled: 'the bundled API',
  command: 'started by a command',
  running: 'already running',
  script: 'named by the script',
};

/** Tells apart the servers that variables name, which a report may not show. It is too short to give one away. */
function digestAddresses({ settings: { url, parameters }, target, secrets }: VariantPlan): string | undefined {
  const hidden = target === 'running' && url?.includes('${') ? [url] : [];
  if (target === 'script')
    hidden.push(...Object.values(parameters ?? {}).map(String), ...secrets.map(({ text }) => text));
  const filled = hidden.map((text) => text.replace(/\$\{(\w+)\}/g, (_, name: string) => process.env[name] ?? ''));
  const origins = new Set(filled.flatMap((text) => (/^https?:/i.test(text) && URL.parse(text)?.origin) || []));
  return origins.size > 0
    ? createHash('sha256')
        .update([...origins].sort().join())
        .digest('hex')
        .slice(0, 4)
    : undefined;
}

/** A variant's settings as a report may show them: no command, and of variables and headers only the names. */
export function shownSettings(plan: VariantPlan): Variant['settings'] {
  const { settings, target, flows, secrets } = plan;
  const { route, url, minThreads, processors, proxy, waitMs, work, queueLimit, users, burst, warmup, timeout } =
    settings;
  const namesIn = (values: object | undefined): string | undefined => Object.keys(values ?? {}).join(', ') || undefined;
  const shown = {
    server: TARGET_NAMES[target],
    request: route && `${methodOf(settings)} ${route.split('?')[0]}`,
    flows: flows && describeMix(flows.journeys),
    ...{ url, users, burst, minThreads, processors, proxy, waitMs, work, queueLimit },
    addressDigest: digestAddresses(plan),
    certificate: settings.insecure ? 'not checked' : undefined,
    warmupSeconds: warmup || undefined,
    timeoutSeconds: timeout,
    jmeterServers: settings.jmeterServers?.length,
    locustWorkers: settings.locustWorkers?.count ?? settings.locustProcesses,
    postgres: settings.postgres && (settings.postgres.seed ?? 'empty'),
    services: namesIn(settings.services),
    envNames: namesIn(settings.env),
    headerNames: namesIn(settings.headers),
  };
  const mask = masker(secrets);
  return Object.fromEntries(
    Object.entries(shown).flatMap(([key, value]) =>
      value === undefined ? [] : [[key, typeof value === 'string' ? mask(value) : value]],
    ),
  );
}

function loadSeconds({ settings, engine, flows }: VariantPlan, shape: LoadShape): number {
  const latencySeconds = flows ? flows.journeys.thinkingSeconds : (settings.waitMs ?? 0) / 1000;
  return engine.startUpSeconds + secondsOf(shape, latencySeconds);
}

/** The time for one repeat of a variant if the server keeps up; null when only the script knows. */
export function expectedSeconds(variant: VariantPlan, steps = variant.settings.capacity?.steps ?? 1): number | null {
  const { settings, engine, load, flows } = variant;
  if (!load.shape) return null;
  const trial = flows ? engine.startUpSeconds : 0;
  const start = SERVER_START_SECONDS + trial + (settings.warmup ? settings.warmup + engine.startUpSeconds : 0);
  const run = loadSeconds(variant, load.shape);
  return settings.warmup ? start + steps * run : steps * (start + run);
}

/** The same for a round in which both sides are loaded at once. */
export function expectedRoundSeconds({ variants }: BatchPlan, repeat: number): number | null {
  const ref = variants[0]!;
  const { shape } = ref.load;
  return shape && expectedSeconds(ref)! + (repeat <= ROUNDS_WITH_REF_ALONE ? loadSeconds(ref, shape) : 0);
}

/** The seconds that each variant's runs should take; null where only the script knows. */
type Time = (number | null)[];

/** Without any rounds that may be added. Variants that are loaded at once share their time. */
export function expectedTime(plan: BatchPlan): Time {
  const { variants, repeat, together } = plan;
  if (!together)
    return variants.map((variant) => {
      const seconds = expectedSeconds(variant);
      return seconds && seconds * repeat + (variant.settings.capacity?.cpuRounds ?? 0) * expectedSeconds(variant, 1)!;
    });
  const rounds = Array.from({ length: repeat }, (_, index) => expectedRoundSeconds(plan, index + 1));
  return variants.map(() => (rounds.includes(null) ? null : sum(known(rounds)) / variants.length));
}

export function describeTime(batches: Time[]): string {
  const times = batches.flat();
  const total = describeSeconds(Math.round(times.reduce<number>((sum, seconds) => sum + (seconds ?? 0), 0)));
  if (times.every((seconds) => seconds === null)) return 'as long as the script takes';
  if (times.includes(null)) return `${total}, plus what the scripts with their own load take`;
  return `about ${total}, and longer where a server falls behind`;
}

export function describeRuns({ variants, repeat, settings }: BatchPlan): string {
  const count = variants.length * repeat;
  const runs = settings.capacity ? `${count} capacity search${count > 1 ? 'es' : ''}` : counted(count, 'run');
  return variants.every(({ target }) => target === 'bundled') ? `${runs} on the bundled API` : runs;
}

/** How the sides of --against get their load, and whether rounds may be added: a line each. */
export function describeRounds({ together, whyInTurn, maxSeconds, settings }: BatchPlan): string[] {
  const cpuRounds = settings.capacity?.cpuRounds;
  return [
    cpuRounds && `CPU a request is then measured at one rate, in ${counted(cpuRounds, 'round')}.`,
    together && 'Both sides are loaded at once. If that turns out to change their figures, they take turns instead.',
    whyInTurn && `The two sides take turns, since ${whyInTurn}.`,
    maxSeconds &&
      `While a budget is unknown, rounds are added, up to ${describeSeconds(maxSeconds)} in all (--max-time).`,
  ].filter((line) => typeof line === 'string');
}

/** What --dry-run prints. */
export function describePlan(plan: BatchPlan): string {
  const { capacity } = plan.settings;
  const variants = plan.variants.map((variant) => {
    const { facts } = variant.load;
    const load = capacity
      ? `up to ${counted(capacity.steps, 'step')} of ${describeSeconds(capacity.duration)}, from ${capacity.start}/s`
      : `${loadInWords(facts)}${facts.planned ? ` (${counted(facts.planned, arrivalNoun(facts))})` : ''}, set by ${facts.source}`;
    const settings = Object.entries(shownSettings(variant)).map(([key, value]) => `${key}: ${value}`);
    return `  ${variant.name}\n    ${variant.engine.name}: ${load}\n    ${settings.join('; ')}\n`;
  });
  const repeats = plan.repeat > 1 ? ` (${plan.repeat} of each variant${plan.together ? '' : ', interleaved'})` : '';
  const rounds = describeRounds(plan).map((line) => `  ${line}\n`);
  return `${plan.file.name}: ${describeRuns(plan)}${repeats}, ${describeTime([expectedTime(plan)])}\n${[...rounds, ...variants].join('')}`;
}
