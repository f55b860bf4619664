import { z } from 'zod';
import { known } from './timeline.js';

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

export const diagnosisSchema = z.object({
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

export type CauseCode = z.infer<typeof causeSchema>;
export type Diagnosis = z.infer<typeof diagnosisSchema>;
