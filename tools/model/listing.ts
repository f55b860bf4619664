import type { Metric } from './metrics.js';
import type { Report, Variant } from './report.js';

/** A variant's primary figure in one batch. */
export interface TrendFigure {
  variant: string;
  /** What was tested under which load, in words. */
  conditions: string;
  settings: Variant['settings'];
  /** Null when the batch gave none. */
  value: number | null;
  /** Why the figure is missing or may flatter, and so is no part of a level. */
  flaw: string | null;
}

/** A stored batch, as the index of results needs it. */
export interface Listing {
  /** The path of its report.json. */
  file: string;
  /** The address of its page from the index, percent-encoded; null if it has none. */
  href: string | null;
  /** Without its runs, which are most of it. */
  report: Report;
  isComplete: boolean;
  figures: TrendFigure[];
}

export interface Trend {
  scenario: string;
  variant: string;
  conditions: string;
  metric: Metric;
  /** The oldest first. */
  points: (TrendFigure & { batch: Listing })[];
  /** How many batches before them are left out. */
  earlier: number;
  /** `index` is that of the first point at the new level. */
  steps: { index: number; before: number; after: number }[];
}
