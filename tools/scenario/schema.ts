import { z } from 'zod';
import { parseBudget } from '../model/budget.js';
import { parseStopLimit } from '../model/live.js';
import { primaryMetrics } from '../model/metrics.js';
import { engineNames, engines, type Engine } from '../model/engines.js';
import { engineSchema } from '../model/run-facts.js';
import { zoneOf } from '../text/zones.js';
import { choiceSchemas } from './choice.js';
import { dependencyKeys } from './dependencies.js';
import { flowKeys } from './flows/schema.js';
import { prometheusSchema } from './prometheus.js';
import { parseStages } from './stages.js';
import {
  by,
  count,
  requestKeys,
  seconds,
  signedSeconds,
  someSeconds,
  text,
  variables,
  wholeSeconds,
} from './values.js';

export const MOST_REPEATS = 100;

const stages = z
  .union([z.string(), z.array(z.union([z.string(), z.strictObject({ duration: z.string(), target: z.number() })]))], {
    error: 'Write stages as 20s:600,10s:0, or as a list of { duration: 20s, target: 600 }.',
  })
  .transform(
    by((given) =>
      parseStages(
        [given]
          .flat()
          .map((stage) => (typeof stage === 'string' ? stage : `${stage.duration}:${stage.target}`))
          .join(','),
      ),
    ),
  );

const serverKeys = {
  url: text.describe('Where the load goes. Without `command`, a server that is already running.'),
  command: text.describe('Starts your service for each run, in a shell, with a free port in PORT.'),
  ready: text.describe('A path or URL that answers once the server is ready.'),
  readyTimeout: someSeconds.describe('120s by default.'),
  insecure: z.boolean().describe('true accepts any HTTPS certificate of the server, such as a self-signed one.'),
  cert: text.describe('A client certificate: a PEM file, relative to this file.'),
  key: text.describe("Its private key, unless the certificate's file holds that too."),
  dotnet: z.boolean().describe('The command starts a .NET 8+ service. By default, whether it mentions dotnet.'),
  env: variables.describe("The server's environment variables."),
  ...dependencyKeys,
  minThreads: count.max(32767).describe("The minimum of the .NET thread pool's worker threads."),
  processors: count.describe('The cores that a .NET server may use.'),
  proxy: z.enum(['nginx', 'nginx-socket']).describe('Puts nginx in front, over TCP or a Unix socket.'),
  before: text.describe('A shell command to run before each run.'),
  after: text.describe('A shell command to run after each run. It can save server figures as LOADLAB_SERVER_FILE.'),
  prometheus: prometheusSchema.describe("Reads the server's figures from Prometheus after each run."),
  clockOffset: signedSeconds.describe("Added to the times in the server's file."),
  timeZone: text
    .transform(by((zone: string) => zoneOf(zone) && zone))
    .describe('The zone of a server file whose times have none.'),
};

const bundledApiKeys = {
  waitMs: z.int().min(0).describe('Bundled API: how long a request waits.'),
  work: z.int().min(0).describe('Bundled API: CPU work for each request; 1000 is about a millisecond.'),
  queueLimit: count.describe("Bundled API: answer 503 while the pool's queue is longer."),
  database: z.boolean().describe('Bundled API: start PostgreSQL for it.'),
};

const loadKeys = {
  rate: count.describe('A steady arrival rate: requests, or journeys, a second. Needs `duration`.'),
  stages: stages.describe("An arrival rate, such as 20s:600,10s:0. Overrides the script's stages."),
  vus: count.describe('How many VUs k6 gets for an arrival rate: the most requests that can be in flight.'),
  users: count.describe('A closed load. Needs `loops` or `duration`.'),
  loops: count.describe('Requests, or journeys, for each user.'),
  duration: someSeconds.describe('How long the `rate` or the `users` keep going, ramp included.'),
  rampUp: wholeSeconds.describe('The time over which the users join, or the rate rises from zero.'),
  joinPerSecond: z.number().positive().describe('Instead of `rampUp`.'),
  think: z.tuple([seconds, seconds]).describe('The shortest and longest pause between requests, with `duration`.'),
  burst: count.describe('Requests at once.'),
  bursts: count.describe('How many bursts. 1 by default.'),
  every: someSeconds.describe('From one burst to the next. 15s by default.'),
};

const sweepSchema = z
  .strictObject({
    users: z.array(loadKeys.users).min(1),
    burst: z.array(loadKeys.burst).min(1),
    minThreads: z.array(serverKeys.minThreads).min(1),
    processors: z.array(serverKeys.processors).min(1),
    waitMs: z.array(bundledApiKeys.waitMs).min(1),
    work: z.array(bundledApiKeys.work).min(1),
  })
  .partial()
  .refine((sweep) => Object.keys(sweep).length === 1, 'Sweep one setting, such as { users: [10, 30, 60] }.');

export const capacitySchema = z.strictObject({
  start: count.default(100).describe('The first rate to try, in requests a second.'),
  max: count.default(20000).describe('No step goes above this rate.'),
  steps: count.max(30).default(8).describe('The most steps in one search.'),
  duration: someSeconds.prefault('10s').describe('The length of a step.'),
  cpuRounds: count
    .max(MOST_REPEATS)
    .optional()
    .describe('Rounds after the search, at one rate that all variants sustain, which compare their CPU a request.'),
});

const settingsSchema = z.strictObject({ ...requestKeys, ...flowKeys, ...serverKeys, ...bundledApiKeys }).partial();

const variantSchema = z.strictObject({
  name: z.union([text, z.number()], { error: 'Give each variant a name.' }).transform(String),
  ...settingsSchema.shape,
  remedy: text
    .optional()
    .describe('What it changes from the first variant. The verdict opens with whether that helps.'),
  costOf: text.optional().describe('What it adds to the first variant. The verdict opens with what that costs.'),
  versus: text.optional().describe('An earlier variant that `remedy` or `costOf` speaks of, instead of the first.'),
  only: z.array(z.number()).optional().describe('In a sweep, the values at which this variant runs.'),
});

const sizeSchema = z
  .strictObject({
    ...settingsSchema.shape,
    ...loadKeys,
    ...choiceSchemas,
    sweep: sweepSchema.describe('Runs every variant at each of these values.'),
    capacity: capacitySchema.describe('Searches for the highest arrival rate that meets the budget.'),
    warmup: wholeSeconds.describe('Load that is sent before each run and left out of the figures. 2s under --against.'),
    repeat: count.max(MOST_REPEATS).describe('Runs of each variant. Intervals need at least 2.'),
    timeLimit: someSeconds.describe('Stop an engine that runs for longer.'),
    budget: z
      .array(z.string().transform(by((budget: string) => parseBudget(budget).text)), {
        error: 'Give a list, such as [p95<500ms, error-rate<1%].',
      })
      .describe('Limits such as p95<500ms or error-rate<1%.'),
    stopUnless: z
      .array(z.string().transform(by((limit: string) => parseStopLimit(limit).text)), {
        error: 'Give a list, such as [error-rate<20%, p95<2s].',
      })
      .describe('Limits that must hold during a load, such as error-rate<20%. Crossing one stops the run.'),
  })
  .partial();

const scriptKeys = Object.fromEntries(
  engineNames.map((name) => [
    name,
    text.optional().describe(`A ${engines[name].title} ${engines[name].scriptNoun}, relative to this file.`),
  ]),
) as Record<Engine, z.ZodOptional<typeof text>>;

export const scenarioSchema = z.strictObject({
  title: text.optional(),
  question: text.optional().describe('What the report should answer.'),
  engine: engineSchema.optional().describe('By default k6, or the engine whose file is named.'),
  ...scriptKeys,
  build: text.optional().describe('A shell command that builds your service: once for each tree, before any run.'),
  jmeterServers: z
    .array(z.string().regex(/^[\w.-]+(:\d+)?$/, 'Write HOST or HOST:PORT.'))
    .min(1)
    .optional()
    .describe('JMeter servers that share the load.'),
  locustProcesses: count.optional().describe('Locust workers on this machine that share the load. Each uses one core.'),
  locustWorkers: z
    .strictObject({
      count: count.describe('How many to wait for.'),
      listen: z
        .string()
        .regex(/^[\w.-]+:\d+$/, 'Write HOST:PORT, an address of this machine that the workers can reach.')
        .describe('The address of this machine to which they connect.'),
    })
    .optional()
    .describe('Locust workers that you start yourself, and that share the load.'),
  inTurn: z.boolean().optional().describe('true never loads the two sides of --against at once.'),
  probe: z.boolean().optional().describe('false loads no probe into the service, in any variant.'),
  stacks: z.boolean().optional().describe('false samples no stacks, in any variant.'),
  calls: z.boolean().optional().describe('false makes no extra run to record queries, calls and memory.'),
  metric: z.enum(primaryMetrics).optional().describe('The figure that decides the verdict. p95 by default.'),
  ...sizeSchema.shape,
  variants: z.array(variantSchema).min(1).optional().describe('The first is the baseline.'),
  full: sizeSchema.optional().describe('What --full changes.'),
});

export function scenarioJsonSchema(): z.core.JSONSchema.JSONSchema {
  return z.toJSONSchema(scenarioSchema, { io: 'input', target: 'draft-7' });
}

export const bundledApiKeyNames = Object.keys(bundledApiKeys) as (keyof typeof bundledApiKeys)[];
export const serverKeyNames = Object.keys(serverKeys);
export const loadKeyNames = Object.keys(loadKeys) as (keyof typeof loadKeys)[];

export type Scenario = z.output<typeof scenarioSchema>;
export type CapacitySearch = z.output<typeof capacitySchema>;
/** A scenario's keys, with those of its size and of one variant laid over them. */
export type Settings = Omit<Scenario, 'variants' | 'full'>;
