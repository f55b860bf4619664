// What the HTML file hands to its own script.

/** Indexes into the palette and the dash patterns. */
export interface Look {
  color: number;
  dash: number;
}

export interface Limit {
  value: number;
  label: string;
}

export interface PageRun {
  repeat: number;
  /** Follows the variant's name where that alone would mislead, such as "(partial)" or "at 400/s". */
  qualifier: string;
  bucketSeconds: number;
  /** By the names of the report model; a custom metric's name follows "custom:". */
  series: Record<string, (number | null)[]>;
  diagnoses: { label: string; spans: { fromSeconds: number; toSeconds: number }[] }[];
  distribution: { percentile: number; latencyMs: number }[];
}

export interface PageVariant extends Look {
  name: string;
  /** The typical run comes first. */
  runs: PageRun[];
}

export interface CurvePoint {
  x: number;
  y: number | null;
  /** Index into `PageData.variants`. */
  variant: number;
  /** Drawn hollow, with these words in its tooltip. */
  caveat?: string;
}

/** Results against a swept value or an offered rate. */
export interface CurveChart {
  title: string;
  unit: string;
  xTitle: string;
  /** What a hollow point means. */
  hollow: string;
  /** The values that were tried. */
  xTicks?: { value: number; label: string }[];
  limit?: Limit;
  curves: (Look & { label: string; points: CurvePoint[] })[];
}

export interface PageData {
  title: string;
  variants: PageVariant[];
  /** The budgets that a chart can show, by series. */
  limits: Record<string, Limit | undefined>;
  curveCharts: CurveChart[];
}
