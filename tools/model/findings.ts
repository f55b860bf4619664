import { z } from 'zod';
import { callSchema, siteSchema } from './calls.js';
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
  call: callSchema
    .pick({ statement: true, function: true, file: true, line: true })
    .extend({ repeated: z.number().optional().describe('How often a request sends it, if it does so in a loop.') })
    .optional()
    .describe('The query, outgoing call or pool that it names, with the line that makes or holds it.'),
  site: siteSchema
    .optional()
    .describe(
      'What allocates the memory that a leak keeps. For a larger reply, its changed query or else its handler.',
    ),
  growth: z
    .object({ fromBytes: z.number(), toBytes: z.number(), seconds: z.number(), bytesPerRequest: z.number() })
    .optional()
    .describe('Of the live heap.'),
  isInVerdict: z.literal(true).optional().describe('The verdict has told it in other words.'),
  course: courseSchema.optional().describe('Where it comes from the course of a run.'),
  spans: z
    .array(z.object({ fromSeconds: z.number(), toSeconds: z.number() }))
    .optional()
    .describe("When it happened, in the variant's typical run."),
});

export type Finding = z.infer<typeof findingSchema>;
