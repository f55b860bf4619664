import { z } from 'zod';

const errors = z
  .tuple([z.number(), z.number(), z.number()])
  .describe("The standard error of the figure's logarithm, downwards and upwards, and its clustering.")
  .optional();

export const noiseSchema = z
  .object({
    mean: errors,
    p10: errors,
    p50: errors,
    p90: errors,
    p95: errors,
    p99: errors,
    max: errors,
    failures: z.number(),
    p10Ms: z.number().optional().describe('The latency that a busy machine moves least. Comparisons use it too.'),
  })
  .describe(
    'How far chance within the run moves each figure. Clustering, which is all that `failures` gives, is how many ' +
      'times larger an error is than that of independent requests.',
  );

export type Noise = z.infer<typeof noiseSchema>;
