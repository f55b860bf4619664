import type { Chosen } from '../../analyze/measure/filter/filter.js';
import type { PrometheusRecord } from '../../model/prometheus.js';
import type { Recording } from '../../model/recording.js';
import type { Budget } from '../../model/report.js';
import type { RunFacts } from '../../model/run-facts.js';

export interface TimeOptions {
  timeZone?: string | undefined;
  dateFormat?: string | undefined;
  clockOffsetMs?: number | undefined;
}

/** One run's requests, and where the rest of what is known of it lies. */
export interface Measurement {
  recording: Recording | null;
  serverFile: string | undefined;
  stacksFile?: string | undefined;
  prometheus?: PrometheusRecord | undefined;
  times: TimeOptions;
  facts: RunFacts | null;
  repeat: number;
  budgets: Budget[];
  chosen?: Chosen;
}
