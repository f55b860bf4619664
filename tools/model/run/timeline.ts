// A run's figures along time.
import { z } from 'zod';

export const known = z.number().nullable();
export const series = z.array(known).describe('One value a bucket; null where there is none.');

export const timelineSchema = z.object({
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

export const labelTimelineSchema = z.object({
  bucketSeconds: z.number().describe("A whole multiple of the run's, from the same second 0."),
  sentPerSecond: series,
  errorRate: series.describe('Of the requests sent in the bucket, from 0 to 1.'),
  p50Ms: series,
  p95Ms: series,
});

export const recoverySchema = z.object({
  recovered: z.boolean().nullable().describe('Null when the budget never broke.'),
  recoverySeconds: known.describe('From the first break of the budget until it held again for good.'),
});

export const spikeSchema = z.object({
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

export type Timeline = z.infer<typeof timelineSchema>;
export type Spike = z.infer<typeof spikeSchema>;
