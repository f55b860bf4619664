export interface Limit {
  value: number;
  label: string;
}

export interface Point {
  x: number;
  y: number | null;
  /** The x value in words, where a tooltip needs it. */
  title?: string;
  /** Drawn hollow, with these words in its tooltip. */
  caveat?: string;
  /** On a curve through several variants, the index of this point's. */
  variant?: number;
  /** Has no value because all that was sent then failed. */
  allFailed?: boolean;
}

export interface Line {
  label: string;
  /** A palette index, or the name of a colour in theme.css. */
  color: number | string;
  dash: number;
  thin?: boolean;
  filled?: boolean;
  /** Each value is level across its bucket. */
  isStepped?: boolean;
  /** The name of a colour for the area under it. */
  shade?: string | undefined;
  /** On a chart that is about one variant: that variant, or one that is neither it nor compared with it. */
  emphasis?: 'strong' | 'faint' | undefined;
  /** Empty while the line is hidden. */
  points: Point[];
  /** The variants that this line's entry in the key hides and shows. */
  variants?: number[];
  /** Set on a timeline, whose points lie in the middle of their buckets. */
  bucketSeconds?: number;
}

/** A diagnosis, on the stretches of time that show it. */
export interface Mark {
  label: string;
  /** The variant, on a chart of several. */
  subject?: string;
  color: Line['color'];
  isOfFailures?: boolean;
  spans: { fromSeconds: number; toSeconds: number }[];
}

/** Starts at zero. */
export interface XAxis {
  title: string;
  max?: number;
  ticks?: { value: number; label: string }[];
}

/** All that one chart shows. */
export interface Plot {
  title: string;
  /** Says which variant a chart of one variant is about. */
  subject?: string;
  /** At what time a request counts, such as "by time sent". */
  timing?: string | undefined;
  unit: string;
  x: XAxis | 'time';
  lines: Line[];
  /** The lines of every chart that shares this one's y axis. */
  scaleWith?: Line[];
  /** The y axis reaches at least this far. */
  fullScale?: number;
  limit?: Limit;
  /** Drawn as labelled bars above the chart. */
  marks?: Mark[];
  /** Room for this many marks, so that charts side by side are equally high. */
  lanes?: number;
  /** Drawn as a tint behind the lines. */
  bands?: Mark[];
  hasMarkers?: boolean;
  /** The chart below it has the labels of their time axis. */
  sharesAxis?: boolean;
  /** The percentage of requests that failed, drawn behind the lines on a scale of its own. */
  failures?: Line | undefined;
  /** When second 0 was. `of` names the run, on a chart of several. */
  clock?: { originSeconds: number; of?: string } | undefined;
}

/** These stand beside every number; other units stand once, in the title. */
export const unitsOnAxis = ['ms', '%'];

export function plotName({ title, subject, timing }: Plot): string {
  return `${subject ? `${subject}: ` : ''}${title}${timing ? `, ${timing}` : ''}`;
}

/** One line for each name, since the repeats of a capacity search share theirs. */
export function distinctLines(lines: Line[]): Line[] {
  return lines.filter((line, index) => lines.findIndex(({ label }) => label === line.label) === index);
}
