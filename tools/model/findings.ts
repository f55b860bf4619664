import { z } from 'zod';
import { callSchema } from './calls.js';
import { courseSchema } from './episodes.js';
import { findingKinds } from './finding-kinds.js';

const changeSchema = z.object({
  against: z.string().nullable().describe('The variant that it is compared with; null for the --baseline report.'),
  metric: z.string().describe('Such as "p50" or "thread-time", in ms, or "error-rate", from 0 to 1.'),
  from: z.number(),
  to: z.number(),
  singleRun: z.boolean().describe('A side has one run, so the noise between runs was not measured.'),
});

export const findingSchema = z.object({
  kind: z.enum(findingKinds),
  variant: z.string(),
  label: z.string().nullable(),
  headline: z.string().describe('In whole sentences.'),
  change: changeSchema.optional().describe('Where the finding comes from a comparison.'),
  query: callSchema
    .pick({ statement: true, perRequest: true, function: true, file: true, line: true })
    .extend({ isRepeated: z.boolean() })
    .optional()
    .describe('Of more-queries: the new loop, or else the query that was added most.'),
  isInVerdict: z.literal(true).optional().describe('The verdict has told it in other words.'),
  course: courseSchema.optional().describe('Where it comes from the course of a run.'),
  spans: z
    .array(z.object({ fromSeconds: z.number(), toSeconds: z.number() }))
    .optional()
    .describe("When it happened, in the variant's typical run."),
});

export type Finding = z.infer<typeof findingSchema>;
