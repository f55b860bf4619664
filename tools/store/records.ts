import { z } from 'zod';
import { askedSchema } from '../model/asked.js';
import { runFactsSchema } from '../model/run-facts.js';
import { warningSchema } from '../model/run.js';
import { sourceKeys } from '../model/source.js';

export const FOLDER_FORMAT_VERSION = 1;

export const CUT_SHORT =
  'The run was cut short, as by a second Ctrl-C, a kill or a full disk. Its last requests are missing.';

const texts = z.array(z.string());

/** A result folder's batch.json, written before the first run: what was to be run, and how to judge it. */
export const batchRecordSchema = z.object({
  formatVersion: z.literal(FOLDER_FORMAT_VERSION),
  loadlabVersion: z.string(),
  scenario: z.string(),
  title: z.string(),
  question: z.string().nullable(),
  command: z.string(),
  ...sourceKeys,
  metric: z.string().nullable(),
  budgets: z.array(z.string()),
  choice: z
    .object({
      from: z.string(),
      to: z.string(),
      include: texts,
      exclude: texts,
      fold: texts,
      by: z.string(),
      encoding: z.string(),
    })
    .partial()
    .optional(),
  sweptSetting: z.string().nullable(),
  capacitySearch: z.boolean(),
  repeat: z.number().describe('The rounds that were planned or, if that is more, begun.'),
  mostRounds: z.number().optional().describe('Where rounds are added until all is decided: the most that could be.'),
  variants: z.array(
    z.object({
      name: z.string(),
      group: z.string(),
      asked: askedSchema,
      settings: z.record(z.string(), z.union([z.string(), z.number(), z.boolean()])),
    }),
  ),
});

/** A run's run.json, written before its load and again when it is over. File names are relative to it. */
export const runRecordSchema = runFactsSchema.extend({
  variant: z.string(),
  skipped: z.boolean().describe('This system cannot run the variant; `problem` says why.'),
  unfinished: z.literal(true).optional().describe('The load began, and its end was never recorded.'),
  skippedWarmUp: z.literal(true).optional().describe('With the warm-up, nobody could log in.'),
  warnings: z.array(warningSchema).describe("From the engine's console."),
  resultFile: z.string().nullable(),
  server: z.object({ file: z.string(), clockOffsetMs: z.number(), timeZone: z.string().nullable() }).nullable(),
});

export type BatchRecord = z.infer<typeof batchRecordSchema>;
export type RunRecord = z.infer<typeof runRecordSchema>;
