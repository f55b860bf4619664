// What the extra run recorded. It is dear to record, so its times are good for shares and for no figure.
import { z } from 'zod';

export const callKinds = ['query', 'http', 'pool'] as const;

const label = z.string().nullable().describe('Null where it is not known whose request it was.');

const siteKeys = {
  function: z.string().nullable().describe("Of the user's own code; null where the stack had none."),
  file: z.string().nullable(),
  line: z.number().nullable(),
};

export const siteSchema = z.object(siteKeys);

export const callSchema = z.object({
  label,
  kind: z.enum(callKinds),
  statement: z.string().describe("Without literals; or method, host and path; or the pool's name."),
  perRequest: z.number().describe("The mean over the label's requests, as is the time."),
  msPerRequest: z.number().describe('Calls that overlap share the time, so that all add up to no more than a request.'),
  medianMs: z.number().describe('Of one call.'),
  repeats: z.number().describe('How often a request that makes it does so: the median.'),
  loopMsPerRequest: z
    .number()
    .optional()
    .describe('Of a loop: from its first call to its last, with the work between them.'),
  failedPerRequest: z.number(),
  ...siteKeys,
});

const holderSchema = z.object({
  label,
  taken: z.number().describe('The connections that this line took.'),
  heldShare: z.number().describe("Of all the time for which the pool's connections were out, from 0 to 1."),
  meanHeldMs: z.number(),
  busyShare: z.number().describe('Of the time that it held them, the share in which its request had a query running.'),
  leaked: z
    .number()
    .describe('Those that were still out when the service had come to rest, or that only the collector gave back.'),
  ...siteKeys,
});

const poolSchema = z.object({
  name: z.string(),
  size: z.number().nullable().describe('The most connections that it may open, in one process.'),
  fullShare: z.number().describe('Of the time, the share in which all were out and a request waited; from 0 to 1.'),
  holders: z.array(holderSchema).describe('The longest held first.'),
});

const allocationSchema = siteSchema.extend({
  bytesPerRequest: z.number().describe('What the live objects that this line allocated gained, over all requests.'),
});

export const extraRunSchema = z.object({
  seconds: z.number().describe('Of load that the figures stand on.'),
  labels: z.array(
    z.object({
      label,
      requests: z.number(),
      unfinished: z.number().describe('Among them, those that the service had not answered by the end.'),
      meanMs: z.number().describe('Inside the service; an unfinished request counts until the end.'),
      handler: siteSchema.optional().describe("The outermost line that leads to its calls, and to no other label's."),
    }),
  ),
  pools: z.array(poolSchema),
  liveHeap: z
    .array(
      z.object({
        atSeconds: z.number(),
        bytes: z.number(),
        requests: z.number().describe('Begun so far.'),
        inFlight: z.number(),
      }),
    )
    .describe('After each full collection, under the load and then at rest; all processes together.'),
  heapAfterRepeat: z
    .object({ bytes: z.number(), requests: z.number().describe('Answered in that load.') })
    .optional()
    .describe('At rest after the same load again, which is sent only where the live heap grew.'),
  allocations: z
    .array(allocationSchema)
    .optional()
    .describe('Traced only once the live heap has been found to grow. The largest first.'),
  unhooked: z.array(z.string()).describe('Drivers that the service loaded, and whose calls are not seen.'),
  failing: z
    .array(z.object({ label, errorRate: z.number() }))
    .optional()
    .describe('Labels that failed clearly more than in the measured runs, so that their counts may be too low.'),
  problems: z.array(z.string()).describe('Why calls may be missing.'),
  hasFailed: z.literal(true).optional().describe('It was due and left no record. `problems` says why.'),
});

/** As a run's folder stores it, and with the same keys as a variant of the report. */
export const callRecordingSchema = z.object({
  calls: z.array(callSchema).describe('The most time first.'),
  extraRun: extraRunSchema,
});

export type Allocation = z.infer<typeof allocationSchema>;
export type Call = z.infer<typeof callSchema>;
export type Pool = z.infer<typeof poolSchema>;
export type Holder = z.infer<typeof holderSchema>;
export type ExtraRun = z.infer<typeof extraRunSchema>;
export type CallRecording = z.infer<typeof callRecordingSchema>;

/** Of a service that has no client to call with and whose memory did not grow. */
export const noCalls = (): CallRecording => ({
  calls: [],
  extraRun: { seconds: 0, labels: [], pools: [], liveHeap: [], unhooked: [], problems: [] },
});

export const failedRecording = (problem: string): CallRecording => ({
  calls: [],
  extraRun: { ...noCalls().extraRun, problems: [problem], hasFailed: true },
});

/** Without the labels that a report leaves out, or knows by another name. They still hold the pools' connections. */
export function keepLabels({ calls, extraRun }: CallRecording, names: string[]): CallRecording {
  const kept = new Set([null, ...names]);
  const isKept = ({ label }: { label: string | null }) => kept.has(label);
  const pools = extraRun.pools.map((pool) => ({
    ...pool,
    holders: pool.holders.map((holder) => (isKept(holder) ? holder : { ...holder, label: null })),
  }));
  const failing = extraRun.failing && { failing: extraRun.failing.filter(isKept) };
  return {
    calls: calls.filter(isKept),
    extraRun: { ...extraRun, labels: extraRun.labels.filter(isKept), pools, ...failing },
  };
}
