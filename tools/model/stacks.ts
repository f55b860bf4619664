import { z } from 'zod';

/** What a thread does for a request. */
export const activities = ['sleep', 'wait', 'lock', 'io', 'cpu'] as const;
/** The collector's own time has no frames, and is no line's. */
export const stackActivities = [...activities, 'gc'] as const;

const frameSchema = z.object({
  function: z.string(),
  file: z.string().nullable(),
  line: z.number().nullable(),
  own: z.boolean().describe("Of the user's own code, and not of the runtime or a package."),
});

export const stacksSchema = z.object({
  frames: z.array(frameSchema),
  stacks: z.array(
    z.object({
      frames: z.array(z.number()).describe('Indexes into `frames`, root first.'),
      activity: z.enum(stackActivities),
    }),
  ),
  bucketSeconds: z.number().describe("A whole multiple of the timeline's, from the same second 0."),
  samples: z
    .array(z.tuple([z.number(), z.number(), z.number()]))
    .describe('A bucket, an index into `stacks`, and the milliseconds that threads spent there.'),
});

export const culpritSchema = z.object({
  function: z
    .string()
    .nullable()
    .describe("The deepest frame of the user's own code; null where the stacks have none."),
  file: z.string().nullable(),
  line: z.number().nullable(),
  activity: z
    .enum([...activities, 'query', 'http', 'pool', 'leak', 'reply'])
    .describe(
      "After those of a thread: it makes a call, holds or leaks a pool's connections, or reads a reply that grew.",
    ),
  statement: z.string().optional().describe("Of the call, without literals; or the pool's name and size."),
  repeats: z.number().optional().describe('How often a request makes the call, if more than once.'),
  call: z.string().nullable().describe('The function of the runtime or of a package that it was in.'),
  share: z.number().describe('Of the time spent on requests, from 0 to 1: in this line, or queued behind it.'),
  labels: z.array(z.string()).describe('Those whose requests run it; empty where that cannot be told.'),
  source: z.string().optional().describe("The line's text. Only with --source."),
});

export const requestTimeSchema = z.object({
  onThreads: z.number().describe('On a thread of the service, computing or blocked: what the stacks show.'),
  queued: z.number().describe('Waiting while the threads, the event loop or the CPU were taken.'),
  unseen: z.number().describe('On no thread: in an awaited call, in another program, or on the network.'),
});

export type Frame = z.infer<typeof frameSchema>;
export type Stacks = z.infer<typeof stacksSchema>;
export type Culprit = z.infer<typeof culpritSchema>;
export type RequestTime = z.infer<typeof requestTimeSchema>;
export type Activity = (typeof stackActivities)[number];

export interface RecordedStack {
  /** Root first. Equal frames are one object. */
  frames: Frame[];
  activity: Activity;
  /** The request that the thread served, where the runtime can tell. */
  route: string | null;
}

/** Thread time by stack, over a stretch of the load generator's clock. */
export interface StackWindow {
  fromMs: number;
  toMs: number;
  threadMs: Map<RecordedStack, number>;
}

/** What the probes sampled during a run, all processes together. */
export interface StackRecording {
  windows: StackWindow[];
  /** From a run of its own in which nothing was inlined. They may name a line, and count in no figure. */
  revealed?: StackWindow[];
}
