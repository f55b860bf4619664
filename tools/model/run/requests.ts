// What the client saw of a run's requests, as a whole and by label.
import { z } from 'zod';
import { noiseSchema } from '../noise.js';
import { timeParts } from '../time.js';
import { known, labelTimelineSchema, recoverySchema, timelineSchema } from './timeline.js';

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

export const summarySchema = z.object({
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

export const errorSchema = z.object({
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

export const jmeterRowSchema = z.object({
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

export type LatencyStats = z.infer<typeof latencyStatsSchema>;
export type OpenEndedStats = z.infer<typeof openEndedStatsSchema>;
export type Summary = z.infer<typeof summarySchema>;
export type Label = z.infer<typeof labelSchema>;
export type JmeterRow = z.infer<typeof jmeterRowSchema>;
