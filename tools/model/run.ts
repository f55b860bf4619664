// One run in a report. Its parts are in run/.
import { z } from 'zod';
import { readEngineNames } from './engines.js';
import { episodeSchema } from './episodes.js';
import { loadSchema, replySchema, machineSchema, statusSchema } from './run-facts.js';
import { diagnosisSchema } from './run/diagnosis.js';
import { generatorSchema, serverSchema } from './run/machines.js';
import { errorSchema, jmeterRowSchema, labelSchema, summarySchema } from './run/requests.js';
import { spikeSchema, timelineSchema } from './run/timeline.js';
import { culpritSchema, requestTimeSchema, stacksSchema } from './stacks.js';

export type { CauseCode, Diagnosis } from './run/diagnosis.js';
export type { Generator, Server } from './run/machines.js';
export type { JmeterRow, Label, LatencyStats, OpenEndedStats, Summary } from './run/requests.js';
export type { Spike, Timeline } from './run/timeline.js';

export const warningSchema = z.object({
  code: z.string(),
  message: z.string(),
  count: z.number().optional().describe('How many records it concerns, where that matters to a judgement.'),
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
    .describe("Those in the server's log under the load, and not before it. At most the ten commonest, in that order."),
  warnings: z.array(warningSchema),
  machine: machineSchema.nullable(),
  versions: z.record(z.string(), z.string()),
});

export type Warning = z.infer<typeof warningSchema>;
export type Run = z.infer<typeof runSchema>;
