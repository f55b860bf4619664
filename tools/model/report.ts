import { z } from 'zod';
import { askedSchema } from './asked.js';
import { callRecordingSchema } from './calls.js';
import { changeSchema, comparisonSchema } from './comparison.js';
import { findingSchema } from './findings.js';
import { runSchema, warningSchema } from './run.js';
import { labelSchema } from './run/requests.js';
import { sourceKeys } from './source.js';

const known = z.number().nullable();
const setting = z.union([z.string(), z.number(), z.boolean()]);

const activeSuccessPerSecond = known.describe('Leaving out idle gaps.');

const budgetSchema = z.object({
  text: z.string().describe('As written, such as "p95<500ms".'),
  metric: z.string(),
  label: z.string().nullable(),
  operator: z.enum(['<', '<=', '>', '>=']),
  limit: z.number().describe('In `unit`.'),
  unit: z.enum(['ms', 's', '%', 'count', '/s', 'B', 'MB']),
  relativeToBaseline: z.boolean().describe('The limit is a change from the --baseline report.'),
});

const outcomeSchema = z.enum(['met', 'missed', 'unknown']);

const budgetResultSchema = z.object({
  budget: z.string(),
  outcome: outcomeSchema,
  message: z.string().describe('What was measured against the limit, or why it cannot be judged.'),
  needsMoreRuns: z.literal(true).optional().describe('It is unknown because of noise, which more runs would lessen.'),
  couldHaveMissed: z
    .object({ metric: z.string(), label: z.string().nullable(), ratio: z.number() })
    .optional()
    .describe('Of a relative limit that is met: the worst ratio that its intervals leave possible.'),
});

const overviewSchema = z.object({
  runs: z.number().describe('The runs that these figures stand on.'),
  requests: z.number().describe('Counts are totals over the runs, peaks the highest, other figures the median.'),
  failed: z.number(),
  dropped: known,
  successRate: known,
  activeSuccessPerSecond,
  meanMs: known,
  p50Ms: known,
  p95Ms: known,
  p99Ms: known,
  peakThreads: known,
  peakQueue: known,
  cpuMsPerRequest: known,
  primary: known.describe('The primary metric.'),
  primaryByRun: z.array(known).describe('The primary metric of each run, in the order of `runs`.'),
  typicalRun: known.describe(
    'Index of the run whose primary metric is the median, or the nearest with the culprit that most runs have.',
  ),
});

const labelRowSchema = labelSchema.pick({ name: true, kind: true, requests: true, failed: true }).extend({
  errorRate: known.describe('From 0 to 1; null when the result file does not record failures.'),
  meanMs: known.describe('Of successful requests, as are the percentiles.'),
  p50Ms: known,
  p95Ms: known,
  p99Ms: known,
});

const capacityStepSchema = z.object({
  repeat: z.number(),
  ratePerSecond: z.number(),
  outcome: z.enum(['met', 'missed', 'generator-limited', 'failed']),
  activeSuccessPerSecond,
  p50Ms: known,
  p95Ms: known,
  p99Ms: known,
  errorRate: known,
  dropped: known,
  cpuMsPerRequest: known,
});

const capacitySchema = z.object({
  lowPerSecond: known.describe('The highest rate that met the budget; null when none did.'),
  highPerSecond: known.describe('The lowest rate above it at which the server missed; null when there was none.'),
  atLeast: z.boolean().describe('The load generator, or the number of steps, gave out before the server.'),
  generatorLimited: z.boolean(),
  cpuMsPerRequest: known,
  steps: z.array(capacityStepSchema),
  atOneRate: z
    .object({
      ratePerSecond: z.number(),
      runs: z.number().describe('Those that served the load.'),
      cpuMsPerRequest: z.number().describe("The median, with the proxy's."),
      proxyCpuMsPerRequest: known,
      versus: z.string().optional().describe('The variant that `change` is from.'),
      change: changeSchema.optional(),
    })
    .optional()
    .describe('From the `cpuRounds`, which gave every variant the same rate.'),
  firstMiss: capacityStepSchema
    .pick({ repeat: true, ratePerSecond: true, outcome: true })
    .extend(runSchema.pick({ diagnoses: true, culprits: true, warnings: true }).shape)
    .extend({ budgets: z.array(z.string()).describe('Those that it missed.') })
    .optional()
    .describe('The lowest step above the capacity: what limits it shows there, and not in the steps that passed.'),
});

const variantSchema = z.object({
  name: z.string(),
  group: z.string().describe('The name without the swept value; the same as `name` outside a sweep.'),
  settings: z.record(z.string(), setting),
  asked: askedSchema,
  skipped: z.string().nullable().describe('Why this system could not run the variant.'),
  overview: overviewSchema.nullable().describe('The headline figures; null when no run has a request.'),
  labels: z.array(labelRowSchema).describe('A row a label: counts are totals over the runs, latencies the median.'),
  budget: outcomeSchema.nullable().describe('Over all budgets; null when there is none.'),
  budgetResults: z.array(budgetResultSchema),
  runs: z.array(runSchema).describe("One a repeat; after a capacity search, each repeat's highest passing step."),
  capacity: capacitySchema.optional(),
  ...callRecordingSchema.partial().shape,
});

export const reportSchema = z.object({
  schemaVersion: z.literal(1),
  loadlabVersion: z.string(),
  title: z.string(),
  question: z.string().nullable(),
  command: z.string().nullable().describe('Repeats the batch.'),
  startedAt: z.string().nullable(),
  ...sourceKeys,
  primaryMetric: z.object({ name: z.string(), unit: z.string(), higherIsBetter: z.boolean() }),
  sweep: z.object({ setting: z.string() }).nullable().describe("Names the swept key of each variant's settings."),
  verdict: z.object({
    text: z.string(),
    winner: z.string().nullable().describe("A variant's name; in a sweep, a group."),
  }),
  validity: z.object({ level: z.enum(['ok', 'caution', 'unreliable']), text: z.string() }),
  findings: z.array(findingSchema).optional().describe('The gravest first. Absent where none were looked for.'),
  budgets: z.array(budgetSchema),
  gate: z
    .object({
      variants: z.array(z.string()).describe('The variants or sweep groups that decide it; all of them if empty.'),
      outcome: outcomeSchema,
      reasons: z.array(z.string()).describe('The misses first.'),
      note: z.string().optional().describe('What a pass could have missed, or how to settle what noise left open.'),
    })
    .optional()
    .describe('Only when a gate was asked for.'),
  variants: z.array(variantSchema),
  rounds: z
    .object({
      paired: z.enum(['together', 'in-turn']).optional().describe('How the runs of one repeat were made.'),
      most: z.number().optional().describe('How many there could have been, where they went on until it was decided.'),
    })
    .optional(),
  comparisons: z.array(comparisonSchema).describe('Each variant with the first.'),
  baselineComparisons: z.array(comparisonSchema).optional().describe('Each variant with itself in --baseline.'),
  warnings: z.array(warningSchema).describe('About the batch; each run has its own.'),
});

export type Budget = z.infer<typeof budgetSchema>;
export type BudgetResult = z.infer<typeof budgetResultSchema>;
export type Overview = z.infer<typeof overviewSchema>;
export type LabelRow = z.infer<typeof labelRowSchema>;
export type Capacity = z.infer<typeof capacitySchema>;
export type CapacityStep = z.infer<typeof capacityStepSchema>;
export type Variant = z.infer<typeof variantSchema>;
export type { Comparison } from './comparison.js';
export type Report = z.infer<typeof reportSchema>;
