import { z } from 'zod';

export const courseSchema = z.object({
  metric: z.enum(['p50', 'p95', 'error-rate']).describe('In ms, or from 0 to 1.'),
  from: z.number().describe('At the start of a drift, before a tail rose, or outside the stretches of failures.'),
  to: z.number().describe('At the end of a drift, or within the stretch.'),
  of: z
    .string()
    .optional()
    .describe('The label that the figures are of, where those of all labels together hide the change.'),
  slow: z
    .object({ share: z.number(), medianMs: z.number() })
    .optional()
    .describe('The successes that made up a risen tail.'),
});

export const episodeSchema = z.object({
  kind: z.enum(['drift', 'tail-rise', 'failure-stretch']),
  label: z.string().nullable().describe('Null when it is not confined to some labels.'),
  fromSeconds: z.number(),
  toSeconds: z.number(),
  course: courseSchema,
});

export type Episode = z.infer<typeof episodeSchema>;
