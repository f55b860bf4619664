// What the HTML file hands to its own script.
import type { Frame, Stacks } from '../../model/stacks.js';
import type { Line, Mark, Plot } from './plot.js';

export interface Measure extends Partial<Pick<Line, 'color' | 'dash' | 'thin'>> {
  /** A key of `PageRun.series`. */
  series: string;
  /** Beside the other measures of its panel. */
  label?: string;
  /** As a chart of its own. */
  title: string;
  /** A setting of the other measures of its panel, which must not set their scale. */
  isMinimum?: boolean;
  /** Counted in each bucket, so that it is too low in the last, which the run does not fill. */
  isCount?: boolean;
}

/** The measures that share a chart when the variants stand side by side. */
export interface Panel extends Pick<Plot, 'title' | 'unit' | 'fullScale' | 'timing'> {
  measures: Measure[];
}

/** A chart of the first screen, with the figures that head it. */
export interface Tile extends Measure, Pick<Plot, 'unit' | 'fullScale' | 'timing' | 'limit'> {
  /** Of the board's focus, and of what that is compared with. */
  figure: string;
  /** What the figures are, where the title does not say. */
  meaning?: string | undefined;
  against?: string | undefined;
  isBad?: boolean;
  note?: string | undefined;
  /** Why there is nothing to draw, should that be so. */
  whyBlank?: string;
}

export interface LatencyTile extends Tile {
  /** Its name in the menu and in the address. */
  statistic: string;
  /** An index into the labels, where it is of one label. */
  ofLabel?: number;
}

export interface Bar {
  /** An index, or null for the --baseline report. */
  variant: number | null;
  value: number;
  text: string;
  paleFrom?: number;
}

/** An answer that does not lie along time: a bar for each variant, or a pair of them for each label. */
export interface Bars {
  title: string;
  note?: string | undefined;
  rows: { name: string; isBad?: boolean; bars: Bar[] }[];
  leftOut: number;
}

/** The charts of the first screen. */
export interface Board {
  /** The index of the variant whose figures head the charts. */
  focus: number;
  isInTrouble: boolean;
  /** The index of the variant that it is compared with, or null for the --baseline report. */
  against: number | null;
  /** With `pooledBuckets`, each stretch of that many is drawn at its mean. */
  succeeded: Tile & { pooledBuckets?: number };
  errors: Tile;
  /** The first is the one that the answer rests on. */
  latencies: LatencyTile[];
  server: Tile[];
  bars: Bars[];
  /** Which chart that is not along time stands here, and so in no later section. */
  curve: 'sweep' | 'distribution' | null;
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
  recordsFailures: boolean;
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
  board: Board;
  /** The timelines that are not on the board. */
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
