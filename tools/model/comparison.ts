import { z } from 'zod';

const known = z.number().nullable();
const interval = z.tuple([z.number(), z.number()]).nullable();
const counts = z.tuple([z.number(), z.number()]);
const side = z.enum(['baseline', 'variant']);

export const changeSchema = z.object({
  metric: z
    .string()
    .describe('Such as "p50", in ms, "throughput", a second, "error-rate", from 0 to 1, or "queries", a request.'),
  counting: z
    .enum(['headline', 'all', 'worst'])
    .describe(
      'As the tables count; or, where that differs, with failures, unanswered requests and idle gaps; ' +
        'or also with the worst of what the records leave open.',
    ),
  from: known.describe('Null where the side has no such figure, or it falls on an unanswered request.'),
  to: known,
  ratio: known.describe('`to` over `from`; null for failures, and where either is missing or 0.'),
  interval: interval.describe('Of the ratio, at 95%, widened for each look at a batch that could go on.'),
  verdict: z
    .enum(['worse', 'better', 'unclear', 'contested'])
    .describe('Worse and better are beyond chance among all labels. Contested is too, but an objection explains it.'),
  withinResolution: z.literal(true).optional().describe('The two are too close for the clock to tell apart.'),
  medians: counts
    .optional()
    .describe('Of the runs of each side, as the tables give them; `from` and `to` are geometric means.'),
  outlier: z.literal(true).optional().describe('A first run was far from the others, and is left out.'),
});

const labelComparisonSchema = z.object({
  name: z.string(),
  formerName: z.string().optional().describe('On the earlier side, where it differs.'),
  kind: z.string(),
  requests: counts.describe('Before and after, over all runs. A new label has none before; a gone one, none after.'),
  changes: z
    .array(changeSchema)
    .describe(
      'Its p50, p95, p10 and error-rate, its queries and bytes if measured, and what a budget names. If it is gone, only its requests.',
    ),
});

const objectionSchema = z.object({
  kind: z.enum(['lost-more', 'recorded-less', 'lighter-load', 'more-cpu', 'quieter-machine']),
  favours: side.describe('The side whose figures it flatters.'),
  text: z.string().describe('To follow the name of that side, as in "failed 19% of its requests".'),
});

export const comparisonSchema = z.object({
  baseline: z.string().describe('The variant that it is compared with.'),
  variant: z.string(),
  metric: z.string().describe('The primary one, of which the next three keys speak.'),
  ratio: known.describe('Variant over baseline; null when either has no such figure.'),
  interval: interval.describe('95%.'),
  verdict: z.enum(['better', 'worse', 'unclear', 'single-run']),
  note: z.string().nullable().describe('Why the verdict is not what the ratio alone suggests.'),
  basis: z
    .object({
      noise: z
        .enum(['paired', 'repeats', 'assumed'])
        .describe(
          'Where the intervals come from: rounds that ran both, runs of each, or with one run each, a constant.',
        ),
      runs: counts.describe('The complete runs of the baseline and of the variant.'),
    })
    .optional()
    .describe('Absent in a report of an earlier release, whose next three lists are empty.'),
  changes: z.array(changeSchema).describe('Of all requests together.'),
  labels: z.array(labelComparisonSchema),
  objections: z.array(objectionSchema),
});

export type Change = z.infer<typeof changeSchema>;
export type LabelComparison = z.infer<typeof labelComparisonSchema>;
export type Objection = z.infer<typeof objectionSchema>;
export type Comparison = z.infer<typeof comparisonSchema>;
