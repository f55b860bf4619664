import { z } from 'zod';

const bisectSchema = z.object({
  suspects: z
    .array(
      z.object({
        commit: z.string().nullable().describe('Null for what is not committed.'),
        subject: z.string(),
        isStart: z.literal(true).optional().describe('The branch left the ref here, and the ref has moved on.'),
      }),
    )
    .min(1)
    .describe('The commit that made it worse, or those of which one did; the oldest first.'),
  share: z.number().describe('Their part of the change, from 0 to 1.'),
  effect: z
    .string()
    .optional()
    .describe('What they changed, where that is not all that the report shows. Empty if their own runs do not tell.'),
});

/** Which code a batch measured. Both its record and its report have these keys. */
export const sourceKeys = {
  source: z
    .object({
      commit: z.string(),
      branch: z.string().nullable(),
      hasChanges: z.boolean(),
      links: z
        .array(z.object({ file: z.string(), address: z.string() }))
        .optional()
        .describe('Where the blamed files are on GitHub or GitLab, if the commit has them as they ran.'),
    })
    .optional()
    .describe("What was checked out in the scenario's folder, if that is in a git repository."),
  against: z
    .object({
      ref: z.string(),
      commit: z.string(),
      unproven: z.string().optional().describe('Why it is not shown that each side ran its own code.'),
      bisect: bisectSchema.optional(),
    })
    .optional()
    .describe('With --against: what the first variant ran. The second is the working tree.'),
};

export type Bisect = z.infer<typeof bisectSchema>;
export type Source = NonNullable<z.infer<typeof sourceKeys.source>>;
export type Origin = z.infer<z.ZodObject<typeof sourceKeys>>;
