import { z } from 'zod';
import { requestKeys, scalar, seconds, someSeconds, text } from '../values.js';

const { method, query, headers, body, timeout, okStatuses, followRedirects } = requestKeys;
const enabled = z.boolean().describe('false leaves it out of the load.');

const source = z
  .strictObject({
    header: text.describe('A header of the reply.'),
    cookie: text.describe('A cookie that the reply sets.'),
    pattern: z
      .string()
      .min(1)
      .describe('A regular expression; its first group is the value. Alone, it searches the body.'),
    decode: z.enum(['html', 'url']).describe('Undoes escapes such as &#x2B; (html) or %2B (url).'),
  })
  .partial();

const aboutPart = {
  type: text.optional().describe("Its Content-Type. By default, from the file's ending."),
  filename: z.string().optional().describe('The file name that it is sent under.'),
};
const parts = [
  scalar,
  z.strictObject({ file: text.describe('Relative to the scenario.'), ...aboutPart }),
  z.strictObject({ text: scalar, ...aboutPart }),
] as const;
const field = z.union([...parts, z.array(z.union(parts))], { error: 'Give text, a number or { file: PATH }.' });

export const stepSchema = z
  .strictObject({
    name: text.describe('Its label in the report. By default, the method and the route.'),
    route: text,
    ...{ method, query, headers, body, timeout, okStatuses, followRedirects },
    form: z
      .record(z.string(), field)
      .describe('Form fields. With a { file: PATH } among them, it is sent as multipart.'),
    bodyFile: text.describe('A file to send as the body, byte for byte.'),
    capture: z
      .record(
        z.string(),
        z.union([text, source], {
          error:
            'Give $.a.path, { header: NAME }, { cookie: NAME } or { pattern: REGEX }. Those three take decode: html, or url.',
        }),
      )
      .describe('Values to take from the reply, for {{name}} in later steps.'),
    expect: z
      .record(z.string(), z.json())
      .describe('What the reply must hold: $.a.path with its value, status, contains, pattern or headers.'),
    until: z
      .record(z.string(), z.json())
      .describe('As `expect`, but the step is sent again, every `think` or 1s, until it holds or `timeout` is over.'),
    think: z
      .preprocess((given) => (Array.isArray(given) ? given : [given, given]), z.tuple([seconds, seconds]))
      .refine(([least, most]) => least <= most, 'Give the shorter time first.')
      .meta({ type: ['string', 'array'], description: 'A pause after the step: 1s, or a range such as [500ms, 2s].' }),
    enabled,
  })
  .partial()
  .extend({
    route: z
      .string({ error: 'Give each step a route, such as /cart.' })
      .pipe(text)
      .describe('The path of the request. In `login`, it may be a whole URL on another server.'),
  });

const steps = z
  .array(stepSchema, { error: 'Give a list of steps, such as [{ name: Home, route: / }].' })
  .min(1, 'Give at least one step.');

const flowSchema = z.strictObject({
  name: z.string({ error: 'Give each flow a name.' }).trim().min(1),
  weight: z
    .number()
    .positive('Give a number above 0, or switch the flow off with `enabled: false`.')
    .optional()
    .describe('Its share of the journeys, against the other weights. 1 by default.'),
  headers: headers.optional().describe('For each of its steps.'),
  steps,
  enabled: enabled.optional(),
});

export const flowKeys = {
  data: text.describe('A CSV file with a row for each user. Its columns are {{name}} in `login` and `flows`.'),
  login: steps.describe('Steps that each user takes once. They are shown, but are out of the summary.'),
  loginEvery: someSeconds.describe('Each user logs in again before the first journey after this long.'),
  flows: z.array(flowSchema).min(1, 'Give at least one flow.').describe('Weighted journeys of steps.'),
};

export type StepSettings = z.output<typeof stepSchema>;
