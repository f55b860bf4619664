// What the runner has to know of an engine's records while they pass from the engine to their file.

type MaskText = (text: string) => string;

export interface RecordMasks {
  /** For labels and whatever else names a request. Budgets are masked alike, so that the two still match. */
  name: MaskText;
  /** For the text of a failure, which can quote any user's secret. */
  failure: MaskText;
}

export const TARGET = 'target';

/** Is told where the requests of a user's own script went. */
export interface Traffic {
  /** `url` is TARGET where the record only shows that it went there, and undefined where it shows nothing. */
  request(url: string | undefined, label: string, isLoad: boolean): void;
  /** How many users are at work. */
  users(count: number): void;
}

/** Each function takes whole records, in the order of the file. */
export interface RecordFormat {
  /** The engine can write them into a named pipe, which spares the disk. */
  takesPipe: boolean;
  /** The length of the whole records with which these bytes begin. */
  wholeIn(bytes: Buffer): number;
  /** Whether a request of the load is among them. */
  holdLoad(records: string): boolean;
  /** Leaves alone the figures by which requests are counted. */
  masker(masks: RecordMasks): MaskText;
  follower(traffic: Traffic): (records: string) => void;
}

export const wholeLinesIn = (bytes: Buffer): number => bytes.lastIndexOf('\n') + 1;

/** Masks a JSON string, which stays valid whatever is replaced in it. */
export function maskJsonText(json: string, mask: MaskText): string {
  try {
    const text = JSON.parse(json) as string;
    const masked = mask(text);
    return masked === text ? json : JSON.stringify(masked);
  } catch {
    return '"***"';
  }
}

const MOST_REMEMBERED = 10_000;

/** Most records repeat the texts of an earlier one, and masking takes CPU from the load. */
export function remembering(mask: MaskText): MaskText {
  const known = new Map<string, string>();
  return (text) => {
    let masked = known.get(text);
    if (masked !== undefined) return masked;
    if (known.size === MOST_REMEMBERED) known.clear();
    // A slice would keep its whole chunk alive.
    const copy = Buffer.from(text).toString();
    known.set(copy, (masked = mask(copy)));
    return masked;
  };
}
