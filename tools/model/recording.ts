import type { ReadEngine } from './engines.js';
import type { Label, Warning } from './run.js';

/** Whether a whole response came to a request that failed. `unclear` where the file does not tell. */
export type FailureKind = 'answered' | 'unanswered' | 'unclear';

export type Durations = Float64Array | Uint32Array;

/** Samples as columns, in no particular order. Only the first `length` entries of a column hold samples. */
export interface SampleBlock {
  length: number;
  /** Epoch milliseconds. The sample ends `latencyMs` later. */
  startMs: Float64Array;
  /** All that the client waited: JMeter's `elapsed`, or k6's `http_req_duration` plus `http_req_blocked`. */
  latencyMs: Durations;
  /** The part of the latency spent getting a connection: JMeter's `Connect`, or k6's `http_req_blocked`. */
  connectMs: Durations;
  /** Index into `Recording.labels`. */
  label: Uint16Array;
  /** 0 for a success, otherwise an index into `Recording.causes`. */
  cause: Uint16Array;
}

/** Of successful replies: all of them, or with k6 a sample. */
export interface ReplySizes {
  count: number;
  bytes: number;
  squares: number;
}

export interface RecordedLabel {
  name: string;
  /**
   * Only samples of the kind `request` enter a run's summary. One name can occur with several kinds.
   * `untimed` is a successful request without a response time, whose sample's latency means nothing.
   */
  kind: Label['kind'] | 'untimed';
  /** Where the name is a URL or a path, and the file tells its HTTP method. */
  method?: string | undefined;
  /** By the user's choice. Its samples stay until the run is narrowed, since others are told by them. */
  isLeftOut?: true | undefined;
  /** A journey begins with it. Only where labels are chosen, since its name may then no longer tell. */
  isFirstStep?: true | undefined;
  /** A step's further try or redirect, with which no journey begins. */
  isRepeat?: true | undefined;
  receivedBytes: number | null;
  sentBytes: number | null;
  replies?: ReplySizes | undefined;
}

/** One value for each whole epoch second that has one, in time order. */
export interface BySecond<Value> extends Iterable<[number, Value]> {
  values(): Iterable<Value>;
}

export interface CustomMetric {
  name: string;
  type: 'counter' | 'gauge' | 'rate' | 'trend';
  seconds: BySecond<{ count: number; sum: number; min: number; max: number }>;
}

/** What a choice of labels met in a file. */
export interface ChoiceNotes {
  /** Its parts that matched something, as a message quotes them. */
  matched: string[];
  /** The first in the alphabet. */
  leftOutNames: string[];
}

/** What an engine's result file says, whatever its format. */
export interface Recording {
  engine: ReadEngine;
  blocks: SampleBlock[];
  labels: RecordedLabel[];
  /** Why requests failed, such as "HTTP 503". Entry 0 is empty. */
  causes: string[];
  /** One for each cause. */
  failureKinds: FailureKind[];
  /** False when the file has no connect times, and `connectMs` holds zeros. */
  hasConnectTimes: boolean;
  /** 1000 when the file's timestamps are whole seconds. */
  timeResolutionMs: number;
  /** The most users (k6 VUs, JMeter threads) active in each second, added up over load generators. */
  users: BySecond<number>;
  /** Arrivals that the engine skipped; null when the format cannot tell. */
  dropped: Map<number, number> | null;
  checks: { name: string; passed: number; failed: number }[];
  customMetrics: CustomMetric[];
  /** Where the file itself shows it, as JMeter's thread names can. */
  loadModel: 'open' | 'closed' | null;
  /** How many threads JMeter started, by their numbers. */
  threads?: number;
  /** The steps of the run's flows that no sample is of, and that the user did not leave out. */
  unsentSteps?: string[];
  warnings: Warning[];
  choiceNotes?: ChoiceNotes;
}
