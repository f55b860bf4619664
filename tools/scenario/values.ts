// The kinds of value, and the keys of a request, which a scenario shares with its steps.
import { z } from 'zod';
import { InputError } from '../errors.js';
import { methods } from '../model/methods.js';
import { parseSeconds } from '../text/durations.js';

/** Turns a parser's `InputError` into a schema issue, so that it gets a file and a line. */
export function by<Input, Output>(parse: (input: Input) => Output) {
  return (input: Input, context: z.RefinementCtx): Output => {
    try {
      return parse(input);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      context.addIssue({ code: 'custom', message: error.message });
      return z.NEVER;
    }
  };
}

const DURATION_HINT = 'Write a duration with its unit, such as 500ms, 20s or 1m30s.';
export const signedSeconds = z.string({ error: DURATION_HINT }).transform(
  by((text: string) => {
    const parsed = parseSeconds(text);
    if (parsed === undefined) throw new InputError(DURATION_HINT);
    return parsed;
  }),
);
export const seconds = signedSeconds.refine((value) => value >= 0, 'A duration cannot be negative.');
export const wholeSeconds = seconds.refine(
  Number.isInteger,
  'Give whole seconds, which is all that JMeter takes here.',
);
export const someSeconds = wholeSeconds.refine((value) => value > 0, 'Give at least 1s.');
export const count = z.int().min(1);
export const text = z.string().trim().min(1);
export const scalar = z
  .union([z.string(), z.number(), z.boolean()], { error: 'Give text or a number.' })
  .transform(String);
export const variables = z.record(z.string().regex(/^[^=\s]+$/), scalar);

export const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;

export const requestKeys = {
  method: z.enum(methods).describe('GET, or POST with a body.'),
  route: text
    .refine((route) => !/^\w+:\/\//.test(route), 'Give only the path here, and the scheme and host as `url`.')
    .describe('The path of the request. ${NAME} takes a value from the environment.'),
  query: z.record(z.string(), scalar).describe('Query parameters.'),
  headers: z.record(z.string().regex(HEADER_NAME), scalar).describe('Request headers.'),
  body: z.unknown().describe('Text is sent as it is; anything else as JSON.'),
  timeout: someSeconds.describe('How long the client waits for a response. 60s by default.'),
  okStatuses: z.array(z.int().min(100).max(599)).describe('Statuses that count as success besides 2xx.'),
  followRedirects: z.boolean().describe('true follows redirects within the target. Each is one more request.'),
  parameters: variables.describe('Environment variables for a k6 script, or properties for a JMeter plan.'),
};
