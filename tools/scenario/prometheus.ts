import { z } from 'zod';
import { seriesRoles } from '../model/roles.js';

const text = z.string().trim().min(1);
const scalar = z.union([z.string(), z.number(), z.boolean()], { error: 'Give text or a number.' }).transform(String);

const described = z
  .strictObject({
    query: text,
    role: z.enum(seriesRoles).optional().describe("What the figure is. The query must give it in the role's unit."),
    unit: text.optional().describe('For the chart of a series with no role.'),
  })
  .refine(({ role, unit }) => !(role && unit), 'A role has its own unit. Leave `unit` out.');

export const prometheusSchema = z.strictObject({
  url: text.describe('The address of Prometheus, without /api/v1.'),
  token: text.optional().describe('A bearer token, as ${NAME}.'),
  headers: z
    .record(z.string().regex(/^[\w!#$%&'*+.^`|~-]+$/), scalar)
    .optional()
    .describe('Headers for Prometheus, such as X-Scope-OrgID.'),
  labels: z
    .record(z.string().regex(/^[a-zA-Z_]\w*$/), scalar)
    .optional()
    .describe('Select the service, such as { job: shop }. Its usual metrics are then found by name.'),
  series: z
    .record(text, z.union([text, described], { error: 'Give a query, or { query, role } or { query, unit }.' }))
    .optional()
    .describe('Queries, by the name of their chart.'),
  processors: z.number().positive().optional().describe('The cores of one instance, if no metric gives them.'),
});

export type PrometheusSettings = z.output<typeof prometheusSchema>;
