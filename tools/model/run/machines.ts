// What the server and the load generator's machine did during a run.
import { z } from 'zod';
import { seriesRoles } from '../roles.js';
import { known, series } from './timeline.js';

export const serverSchema = z.object({
  peakThreads: known,
  peakQueue: known,
  minThreads: known,
  processors: known,
  runtime: z.string().optional().describe('Such as "dotnet", where a probe recorded the server.'),
  processes: z.number().optional().describe('Where several worked at once; their figures are added up.'),
  peakCpuPercent: known,
  peakMemoryMb: known,
  cpuMsPerRequest: known.describe('With that of the proxy, if loadlab started one.'),
  proxyCpuMsPerRequest: z.number().optional().describe("The proxy's part of it."),
  workItems: known.describe('Completed during the run.'),
  timeline: z
    .object({
      threads: series.nullable(),
      minThreads: series.nullable(),
      queue: series.nullable(),
      workItemsPerSecond: series.nullable(),
      cpuPercent: series.nullable().describe("Of the server's processors."),
      memoryMb: series.nullable(),
    })
    .describe('The first series of each of these roles.'),
  series: z
    .array(z.object({ name: z.string(), role: z.enum(seriesRoles).nullable(), unit: z.string(), values: series }))
    .describe("All that was recorded of the server, on the buckets of the run's timeline."),
});

export const generatorSchema = z.object({
  filledBy: z
    .enum(['generator', 'server', 'other-programs'])
    .nullable()
    .describe("Who used most of the load generator's machine while its CPU was full; null if it was not for long."),
  fullSeconds: z.number(),
  generatorCores: z.number().describe('Kept busy while the machine was full, or else over the run, as are the others.'),
  serverCores: known.describe('Null when the server ran elsewhere or was not watched.'),
  dependencyCores: z
    .number()
    .optional()
    .describe("Of the scenario's `postgres` and `services`. They are no part of serverCores, and no other programs."),
  machineCores: z.number(),
  stolenShare: z
    .number()
    .optional()
    .describe(
      "The share of a virtual machine's CPU that its host withheld, while it did; absent if it did not for long.",
    ),
});

export type Server = z.infer<typeof serverSchema>;
export type Generator = z.infer<typeof generatorSchema>;
