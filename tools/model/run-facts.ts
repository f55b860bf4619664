import { z } from 'zod';
import { engineNames } from './engines.js';

export const engineSchema = z.enum(engineNames);
export const statusSchema = z.enum(['complete', 'partial', 'failed']);

export const machineSchema = z.object({
  system: z.string(),
  cpu: z.string(),
  cores: z.number(),
  memoryGb: z.number(),
});

export const loadSchema = z.object({
  model: z.enum(['open', 'closed', 'burst']).nullable().describe('Null when only the script or plan knows.'),
  description: z.string().describe('In words, such as "0 to 600/s in 20 s, to 0/s in 10 s".'),
  source: z.string().describe('Where the load was defined: a script, the scenario or --stages.'),
  planned: z.number().nullable().describe('Planned iterations, where the load fixes their number.'),
  ratePoints: z
    .array(z.object({ atSeconds: z.number(), perSecond: z.number() }))
    .describe('The planned arrival rate of an open model, linear between points; otherwise empty.'),
  burstSize: z.number().nullable().describe('Requests meant to arrive at once.'),
  journeys: z
    .object({
      firstSteps: z.array(z.string()).describe('The labels with which a journey begins.'),
      steps: z.array(z.string()).optional().describe('The labels of all steps.'),
      laterUses: z.number().optional().describe('How often, on average, a whole journey sends those labels again.'),
    })
    .optional()
    .describe('Present when the rate, the burst size and the plan count journeys of several requests.'),
  ownScript: z
    .literal(true)
    .optional()
    .describe("Present when they count iterations of the user's script, which may send several."),
});

export const replySchema = z.object({
  cause: z.string(),
  label: z.string(),
  status: z.number(),
  body: z.string().describe('Masked, on one line, and cut short.'),
});

/** What the runner knows of a run and the engine's file does not say. */
export const runFactsSchema = z.object({
  engine: engineSchema,
  status: statusSchema,
  problem: z.string().nullable().describe('Why the run is partial or failed.'),
  repeat: z.number().describe('Counted from 1.'),
  paired: z
    .enum(['together', 'in-turn'])
    .optional()
    .describe("Whether the batch's other runs of this repeat were loaded at the same time, or just before and after."),
  load: loadSchema,
  interrupted: z.number().nullable().describe('Iterations that the engine abandoned, which leave no sample.'),
  replies: z.array(replySchema).optional().describe('The first of each kind of failure.'),
  sharesMachine: z.boolean().describe('The load generator and the server ran on one machine.'),
  cpu: z
    .array(
      z.object({
        timeMs: z.number(),
        generatorCores: z.number(),
        dependencyCores: z.number().optional().describe("Of the scenario's `postgres` and `services`."),
        machineCores: z.number(),
        stolenCores: z
          .number()
          .optional()
          .describe('Withheld by the host of a virtual machine. Linux only; part of machineCores.'),
      }),
    )
    .describe('Cores kept busy since the reading before, by the load generator and on its whole machine.'),
  proxyCpuSeconds: z.number().optional().describe('What all processes of the `proxy` used during the load.'),
  machine: machineSchema,
  versions: z.record(z.string(), z.string()),
});

export type Load = z.infer<typeof loadSchema>;
export type Reply = z.infer<typeof replySchema>;
export type Machine = z.infer<typeof machineSchema>;
export type RunFacts = z.infer<typeof runFactsSchema>;
