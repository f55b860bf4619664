import { z } from 'zod';

/** What a scenario's question asks of a variant. Both a batch's record and its report have this key. */
export const askedSchema = z
  .object({
    kind: z.enum(['remedy', 'cost']).describe('Whether it helps, or what it costs.'),
    subject: z.string().describe('What it changes, in the words of the question.'),
    versus: z.string().optional().describe('The variant that it changes, if that is not the first.'),
  })
  .optional();

export type Asked = NonNullable<z.infer<typeof askedSchema>>;
