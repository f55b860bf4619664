// The keys for what a service needs beside it.
import { z } from 'zod';
import { someSeconds, text, variables } from './values.js';

const serviceSchema = z.strictObject({
  command: text.describe('Starts it for each run, in a shell, with a free port in PORT.'),
  ready: z
    .union([text, z.literal(false)], { error: 'Give a path such as /health, or false.' })
    .optional()
    .describe('A path that answers once it is ready. By default an open port will do; false waits for nothing.'),
  readyTimeout: someSeconds.optional().describe('120s by default.'),
  env: variables.optional().describe('Its environment variables.'),
});

export const dependencyKeys = {
  postgres: z
    .strictObject(
      { seed: text.optional().describe('SQL, or an archive of pg_dump, relative to this file.') },
      {
        error: ({ code }) =>
          code === 'invalid_type' ? 'Write { seed: seed.sql }, or {} for an empty one.' : undefined,
      },
    )
    .describe('A private PostgreSQL. Each run gets a fresh copy of the seed, at ${DATABASE_URL}.'),
  services: z
    .record(z.string().regex(/^[A-Za-z][\w-]*$/), serviceSchema)
    .describe('Programs that run beside your service, each at ${NAME_URL}.'),
};
