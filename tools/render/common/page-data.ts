// What the HTML file hands to its own script.
import type { Frame, Stacks } from '../../model/stacks.js';
import type { Line, Mark, Plot } from './plot.js';

export interface Measure extends Partial<Pick<Line, 'color' | 'dash' | 'thin' | 'filled'>>, Pick<Plot, 'limit'> {
  /** A key of `PageRun.series`. */
  series: string;
  /** Beside the other measures of its panel. */
  label: string;
  /** As a chart of its own. */
  title: string;
  /** Overlaid, these come first, so that they fit on one screen. */
  leads?: boolean;
  /** A setting of the other measures of its panel, which must not set their scale. */
  isMinimum?: boolean;
  /** Counted in each bucket, so that it is too low in the last, which the run does not fill. */
  isCount?: boolean;
  /** One of the figures of latency that the reader chooses from. */
  statistic?: string;
  /** Drawn only when it is chosen. */
  isOptional?: boolean;
}

/** The measures that share a chart when the variants stand side by side. */
export interface Panel extends Pick<Plot, 'title' | 'unit' | 'limit' | 'fullScale'> {
  measures: Measure[];
  /** Its measures are of the requests sent in each bucket. */
  bySendTime?: boolean;
}

/** Its frames are those of `PageData`. */
export interface PageStacks extends Omit<Stacks, 'frames'> {
  /** The requests that ended in each of its buckets: those that the server worked on, and the others. */
  served: number[];
  unserved: number[];
  /** How many were in flight, at most, when each bucket began. */
  crossing: number[];
}

export interface PageRun {
  repeat: number;
  /** The variant's, with "(partial)" or "at 400/s" where that alone would mislead. */
  name: string;
  /** Of second 0, since 1970. */
  originSeconds: number | null;
  /** Its requests were sent in so few buckets that latency over time is a few dots. */
  isSparse: boolean;
  bucketSeconds: number;
  series: Record<string, (number | null)[]>;
  marks: Mark[];
  /** In the order of `PageData.labels`. */
  labels: (Pick<PageRun, 'bucketSeconds' | 'series' | 'marks'> | null)[];
  stacks?: PageStacks | undefined;
  distribution: { percentile: number; latencyMs: number }[];
}

export interface PageData {
  title: string;
  /** A variant's typical run comes first. */
  variants: { name: string; shortName: string; color: number; dash: number; runs: PageRun[] }[];
  panels: Panel[];
  /** Those whose timelines are on the page. */
  labels: { key: string; name: string }[];
  labelsLeftOut: string | undefined;
  frames: Frame[];
  /** The variants that the flame graph opens on. `whyAlone` says why an expected comparison is missing. */
  flame: { variant: number; against: number | null; whyAlone?: string } | undefined;
  /** Results against a swept value or an offered rate. */
  curves: Plot[];
}
