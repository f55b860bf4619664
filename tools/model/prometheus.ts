import { z } from 'zod';
import { median } from './numbers.js';
import { seriesRoles } from './roles.js';

const linesSchema = z.array(
  z.object({ labels: z.record(z.string(), z.string()), points: z.array(z.tuple([z.number(), z.number()])) }),
);

/** A run's prometheus.json. A point is a time in milliseconds, on Prometheus's clock, and a finite value. */
export const prometheusRecordSchema = z.object({
  formatVersion: z.literal(1),
  clockOffsetMs: z.number(),
  /** What could not be fetched, and what the replies warned of. */
  problems: z.array(z.string()),
  /** The scraped samples of the service's known metrics; null where they were not asked for. */
  service: linesSchema.nullable(),
  series: z.array(
    z.object({
      name: z.string(),
      query: z.string(),
      role: z.enum(seriesRoles).nullable(),
      unit: z.string(),
      stepMs: z.number().positive(),
      /** The query's answer. */
      lines: linesSchema,
      /** The scraped samples of the known metrics that it mentions. */
      samples: linesSchema,
      /** It asks for no more than one of those, its sum or its rate. */
      isPlain: z.boolean(),
    }),
  ),
  /** The cores of one instance, where the scenario gives them. */
  processors: z.number().nullable(),
});

export type PrometheusRecord = z.infer<typeof prometheusRecordSchema>;
export type QueriedSeries = PrometheusRecord['series'][number];
/** One time series of Prometheus. */
export type Line = z.infer<typeof linesSchema>[number];

export function emptyPrometheusRecord(): PrometheusRecord {
  return { formatVersion: 1, clockOffsetMs: 0, problems: [], service: null, series: [], processors: null };
}

/** Two samples that are more intervals apart than this have a scrape missing between them. */
export const GAP_INTERVALS = 1.5;

/** The usual time between scrapes; null with no two samples of a line. */
export function intervalOf(lines: Line[]): number | null {
  return median(lines.flatMap(({ points }) => points.slice(1).map(([timeMs], index) => timeMs - points[index]![0])));
}

export const jobsOf = (lines: Line[]): string[] => [...new Set(lines.flatMap(({ labels }) => labels.job ?? []))].sort();
