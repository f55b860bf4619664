import { z } from 'zod';
import { readEngineNames } from './engines.js';
import { episodeSchema } from './episodes.js';
import { noiseSchema } from './noise.js';
import { seriesRoles } from './roles.js';
import { culpritSchema, requestTimeSchema, stacksSchema } from './stacks.js';
import { loadSchema, replySchema, machineSchema, statusSchema } from './run-facts.js';
import { timeParts } from './time.js';

const known = z.number().nullable();
const series = z.array(known).describe('One value a bucket; null where there is none.');

export const warningSchema = z.object({
  code: z.string(),
  message: z.string(),
  count: z.number().optional().describe('How many records it concerns, where that matters to a judgement.'),
});

const latencyStatsSchema = z.object({
  mean: z.number(),
  min: z.number(),
  max: z.number(),
  p50: z.number(),
  p90: z.number(),
  p95: z.number(),
  p99: z.number(),
});

/** Null where the figure falls on a request without a response. */
const openEndedStatsSchema = z.object({ mean: known, max: known, p50: known, p90: known, p95: known, p99: known });

const counts = {
  requests: z.number(),
  succeeded: z.number(),
  failed: z.number(),
  unanswered: z
    .number()
    .optional()
    .describe('The failures that got no whole response. Absent in a report that did not tell them apart.'),
  abandoned: z.number().optional().describe('Requests that the engine gave up on. They are in no other count.'),
  successRate: known.describe('Succeeded over requests, from 0 to 1.'),
  errorRate: known.describe('Failed over requests, from 0 to 1.'),
  latencyMs: z.object({
    all: latencyStatsSchema.nullable(),
    succeeded: latencyStatsSchema.nullable(),
    failed: latencyStatsSchema.nullable(),
  }),
  withUnansweredMs: openEndedStatsSchema
    .optional()
    .describe('If there are any: of all requests, the unanswered and abandoned as the slowest. Null falls on those.'),
  doubt: z
    .object({
      failures: z.number().describe('Failures that may have got no response.'),
      abandoned: z.number().describe('Further requests that may have been given up on.'),
      latencyMs: openEndedStatsSchema.describe('As withUnansweredMs, if the worst is true.'),
    })
    .optional()
    .describe('Present where the records leave open how many requests got no response.'),
  noise: noiseSchema.optional(),
  replyBytes: z
    .object({ mean: z.number(), deviation: z.number(), replies: z.number().describe('Those that were measured.') })
    .optional()
    .describe('The size of a successful reply: its body, or with JMeter its headers too.'),
};

const summarySchema = z.object({
  ...counts,
  engineDurationMs: latencyStatsSchema.nullable().describe("The engine's own figure, over all requests."),
  planned: known,
  journeys: z.number().optional().describe('Those begun, where the plan, drops and interruptions count journeys.'),
  dropped: known,
  interrupted: known,
  leftOut: z
    .object({ byTime: z.number(), byLabel: z.number(), failed: z.number().describe('Among both.') })
    .optional()
    .describe('The requests that --from, --to, --include or --exclude left out of every other figure.'),
  durationSeconds: known.describe('From the first start to the last response.'),
  successPerSecond: known.describe('Over the whole duration.'),
  activeSuccessPerSecond: known.describe('Leaving out idle gaps.'),
  peakInFlight: known,
});

const recoverySchema = z.object({
  recovered: z.boolean().nullable().describe('Null when the budget never broke.'),
  recoverySeconds: known.describe('From the first break of the budget until it held again for good.'),
});

const errorSchema = z.object({
  cause: z.string(),
  count: z.number(),
  firstAtSeconds: z.number().describe('When the first of them ended.'),
  lastAtSeconds: z.number(),
  sentFromSeconds: z
    .number()
    .optional()
    .describe('From the first to the last bucket in which one was sent, as in a finding.'),
  sentToSeconds: z.number().optional(),
});

const timelineSchema = z.object({
  bucketSeconds: z.number().describe('Bucket i starts i times this many seconds into the run.'),
  plannedPerSecond: series.nullable(),
  sentPerSecond: series.describe('By start.'),
  succeededPerSecond: series.describe('By end.'),
  failedPerSecond: series.describe('By end.'),
  droppedPerSecond: series.nullable(),
  inFlight: series.describe('The peak in the bucket.'),
  errorRate: series.optional().describe('Of the requests sent in the bucket, from 0 to 1.'),
  isErrorRateEstimated: z.literal(true).optional().describe('It is then good for a chart, and for no budget.'),
  meanMs: series.optional(),
  p50Ms: series.describe('Of the successful requests that started in the bucket, as are the other latencies.'),
  p90Ms: series.optional(),
  p95Ms: series,
  p99Ms: series,
  maxMs: series,
  withFailuresMs: z
    .object({ mean: series, p50: series, p90: series.optional(), p95: series, p99: series, max: series })
    .optional()
    .describe(
      'If any failed: of all requests that started in the bucket. Null also where it falls on an unanswered one.',
    ),
  connectMs: series.nullable().describe('Mean wait for a connection.'),
  users: series.nullable(),
  custom: z.array(z.object({ name: z.string(), meaning: z.string(), values: series })),
});

const labelTimelineSchema = z.object({
  bucketSeconds: z.number().describe("A whole multiple of the run's, from the same second 0."),
  sentPerSecond: series,
  errorRate: series.describe('Of the requests sent in the bucket, from 0 to 1.'),
  p50Ms: series,
  p95Ms: series,
});

export const labelSchema = z.object({
  name: z.string(),
  kind: z.enum(['request', 'transaction', 'cut-off', 'sub-result', 'setup', 'monitor']),
  method: z.string().optional().describe('Of a URL that was sent with only this one, and so is named without it.'),
  ...counts,
  time: z
    .record(z.enum(timeParts), z.number())
    .optional()
    .describe('Milliseconds of its mean request, which add up to the mean latency of all. Absent without a probe.'),
  recovery: recoverySchema.optional().describe('Only for a label with a recovery budget.'),
  timeline: labelTimelineSchema.optional().describe('The more labels a run has, the wider their buckets.'),
  fullTimeline: timelineSchema
    .optional()
    .describe("Only for a label with a recovery budget. Its second 0 is earlier than the run's if it began earlier."),
  errors: z.array(errorSchema).optional().describe('The commonest first; absent when none failed.'),
});

const serverSchema = z.object({
  peakThreads: known,
  peakQueue: known,
  minThreads: known,
  processors: known,
  runtime: z.string().optional().describe('Such as "dotnet", where a probe recorded the server.'),
  processes: z.number().optional().describe('Where several worked at once; their figures are added up.'),
  peakCpuPercent: known,
  peakMemoryMb: known,
  cpuMsPerRequest: known,
  workItems: known.describe('Completed during the run.'),
  timeline: z
    .object({
      threads: series.nullable(),
      minThreads: series.nullable(),
      queue: series.nullable(),
      workItemsPerSecond: series.nullable(),
      cpuPercent: series.nullable().describe("Of the server's processors."),
      memoryMb: series.nullable(),
    })
    .describe('The first series of each of these roles.'),
  series: z
    .array(z.object({ name: z.string(), role: z.enum(seriesRoles).nullable(), unit: z.string(), values: series }))
    .describe("All that was recorded of the server, on the buckets of the run's timeline."),
});

const generatorSchema = z.object({
  filledBy: z
    .enum(['generator', 'server', 'other-programs'])
    .nullable()
    .describe("Who used most of the load generator's machine while its CPU was full; null if it was not for long."),
  fullSeconds: z.number(),
  generatorCores: z.number().describe('Kept busy while the machine was full, or else over the run, as are the others.'),
  serverCores: known.describe('Null when the server ran elsewhere or was not watched.'),
  dependencyCores: z
    .number()
    .optional()
    .describe("Of the scenario's `postgres` and `services`. They are no part of serverCores, and no other programs."),
  machineCores: z.number(),
  stolenShare: z
    .number()
    .optional()
    .describe(
      "The share of a virtual machine's CPU that its host withheld, while it did; absent if it did not for long.",
    ),
});

const jmeterRowSchema = z.object({
  label: z.string(),
  samples: z.number(),
  average: z.number(),
  min: z.number(),
  max: z.number(),
  stdDev: z.number(),
  errorPercent: z.number(),
  throughputPerSecond: z.number(),
  receivedKbPerSecond: known,
  sentKbPerSecond: known,
  averageBytes: known,
});

const spikeSchema = z.object({
  budgetBroke: z.object({ atSeconds: z.number(), offeredPerSecond: z.number() }).nullable(),
  firstErrorAtSeconds: known,
  peakBacklog: z.object({ atSeconds: z.number(), requests: z.number() }),
  drainSeconds: z.number().describe('From the last request sent to the last response.'),
  ...recoverySchema.shape,
  unjudged: z
    .literal(true)
    .optional()
    .describe('A stored report had too little to find the break and the recovery for these budgets.'),
});

const causeSchema = z.enum([
  'thread-pool-starvation',
  'cpu-saturation',
  'event-loop-blocked',
  'lock-contention',
  'memory-pressure',
  'concurrency-limit',
  'repeated-query',
  'slow-query',
  'slow-call',
  'pool-exhausted',
  'connection-leak',
  'queueing',
]);

const diagnosisSchema = z.object({
  cause: z.enum([...causeSchema.options, 'none']),
  unless: causeSchema.nullable().describe('A rival cause that the recorded figures cannot rule out.'),
  headline: z.string(),
  evidence: z.array(z.string()),
  remedy: z.string().optional().describe("What to do about it, in the terms of the server's runtime."),
  spans: z.array(z.object({ fromSeconds: z.number(), toSeconds: z.number() })).describe('To mark on the charts.'),
  threadsNeeded: known,
  threadsAvailable: known,
  isStarvedOfCpu: z
    .literal(true)
    .optional()
    .describe('The machine kept the CPU from the server, so its code is not judged.'),
});

export const runSchema = z.object({
  engine: z.enum(readEngineNames),
  status: statusSchema,
  problem: z.string().nullable().describe('Why the run is partial or failed.'),
  repeat: z.number(),
  startedAt: z.string().nullable().describe("ISO 8601; second 0 of the run's timeline."),
  load: loadSchema.nullable(),
  summary: summarySchema,
  choice: z
    .object({
      leftOutBy: z.array(z.string()).describe('Such as "--from 30s".'),
      unmatched: z.array(z.string()).describe('The parts of the choice that nothing in this run matched.'),
    })
    .optional(),
  labels: z.array(labelSchema),
  urls: z.array(labelSchema).optional().describe('Each URL whose methods have labels of their own, as a whole.'),
  errors: z.array(
    errorSchema.extend({
      labels: z.array(z.string()).optional().describe('Those that had it, the most often first.'),
      firstReply: replySchema.omit({ cause: true, label: true }).optional(),
    }),
  ),
  checks: z.array(z.object({ name: z.string(), passed: z.number(), failed: z.number() })),
  timeline: timelineSchema,
  distribution: z
    .array(z.object({ percentile: z.number(), latencyMs: z.number() }))
    .describe('Of successful requests, from percentile 0 out to the tail that the samples support.'),
  server: serverSchema.optional(),
  generator: generatorSchema.optional(),
  jmeterSummary: z.array(jmeterRowSchema).nullable().describe("JMeter's Summary Report; the last row is TOTAL."),
  bursts: z
    .array(
      z.object({ atSeconds: z.number(), requests: z.number(), spreadSeconds: z.number(), peakInFlight: z.number() }),
    )
    .describe('What a burst load really delivered.'),
  spike: spikeSchema.nullable(),
  episodes: z
    .array(episodeSchema)
    .optional()
    .describe('What changed in its course. Absent where none were looked for.'),
  diagnoses: z.array(diagnosisSchema).describe('The main cause first.'),
  culprits: z
    .array(culpritSchema)
    .optional()
    .describe("The main cause's first. Absent without stacks, unless a call is to blame; the next two then are too."),
  requestTime: requestTimeSchema
    .optional()
    .describe('Where the time that requests took went, in shares that add up to 1.'),
  stacks: stacksSchema.optional().describe('Sampled by wall clock, without idle threads. Rare ones are cut short.'),
  exceptions: z
    .array(
      z.object({
        text: z.string().describe('Its first line, masked, and with … for what differed from one to the next.'),
        count: z.number(),
        isShared: z.literal(true).optional().describe('The variant that this one is compared with has it too.'),
      }),
    )
    .optional()
    .describe("Those in the server's log under the load, and not before it. The commonest first."),
  warnings: z.array(warningSchema),
  machine: machineSchema.nullable(),
  versions: z.record(z.string(), z.string()),
});

export type Warning = z.infer<typeof warningSchema>;
export type LatencyStats = z.infer<typeof latencyStatsSchema>;
export type OpenEndedStats = z.infer<typeof openEndedStatsSchema>;
export type Summary = z.infer<typeof summarySchema>;
export type Label = z.infer<typeof labelSchema>;
export type Timeline = z.infer<typeof timelineSchema>;
export type Server = z.infer<typeof serverSchema>;
export type Generator = z.infer<typeof generatorSchema>;
export type JmeterRow = z.infer<typeof jmeterRowSchema>;
export type Spike = z.infer<typeof spikeSchema>;
export type CauseCode = z.infer<typeof causeSchema>;
export type Diagnosis = z.infer<typeof diagnosisSchema>;
export type Run = z.infer<typeof runSchema>;
