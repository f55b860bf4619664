// What a scenario's flows become: plain JSON, which a small fixed runtime in each engine interprets (k6/flows/,
// jmeter/flows/, locust/). Nothing in it is code, and it holds no row of data and no value from the environment.

/**
 * How a value is written where it lands.
 * - `url`: percent-encoded. `header`: so is whatever is not printable ASCII. `xml`: with entities.
 * - `json`: inside a JSON string.
 * - `json-value`: a whole JSON value. What was captured keeps its type, a random number is one, and the rest is a string.
 * - `json-bare`: the same, but text that reads as a number or a boolean goes without quotes.
 */
export type Escape = 'text' | 'url' | 'header' | 'xml' | 'json' | 'json-value' | 'json-bare';

/** `name` is a column or a captured value, and `variable` is one of the environment. */
export type Value =
  | { name: string }
  | { variable: string }
  | { uuid: true }
  | { random: [number, number] }
  | { timestamp: 'ms' | 's' | 'iso' };

export type Template = (string | (Value & { as: Escape }))[];

/** `file` is an index into `JourneyData.files`. */
export type Body = (Template[number] | { file: number })[];

/** A part of a reply: the body, unless one of the first four says otherwise; narrowed by `pattern`, and then decoded. */
export interface Source {
  /** Null is `[*]`: from a random item on, the first that has a value. One random number serves a whole reply. */
  json?: (string | number | null)[];
  header?: string;
  cookie?: string;
  status?: true;
  pattern?: string;
  decode?: 'html' | 'url';
}

/** Fails the step with `failure` when the source is missing, or differs from what is given. */
export interface Check {
  source: Source;
  failure: string;
  equals?: Template;
  contains?: Template;
  captureAs?: string;
}

export interface Step {
  name: string;
  method: string;
  /** What comes before the path, if not the target's URL. */
  server?: Template;
  /** With its query, from the first slash. */
  path: Template;
  headers: [string, Template][];
  body: Body | null;
  timeoutSeconds: number;
  okStatuses: number[];
  /** The statuses whose Location is followed, at most MOST_REDIRECTS times. None is among `okStatuses`. */
  redirects?: number[];
  /**
   * While one of these fails, the step is sent again after the pause. It fails when that pause would end past the
   * time-out, counted from the first try. So does a reply that comes past it, at the least by the first of these.
   */
  until?: { checks: Check[]; pauseMs: [number, number] };
  checks: Check[];
  thinkMs: [number, number];
}

export const MOST_REDIRECTS = 10;

export interface Journeys {
  login: Step[];
  /** A user whose login began this long ago starts afresh with another, before the next journey. */
  loginEverySeconds?: number;
  /** The shares add up to 1. Journey n, from 0, takes the flow whose share covers the fraction of n times 0.618…. */
  flows: { name: string; share: number; steps: Step[] }[];
  /** Every `variable` that a template uses. */
  variables: string[];
  /** The columns whose values are masked, like all that is captured. */
  secretColumns: string[];
  /** The captured values that are also masked in the server's log, as are cookies and those columns. */
  secretCaptures: string[];
  /** How many users share the journeys of an arrival rate. */
  arrivingUsers: number;
  /** The most that a journey and the login can take, with each request using up its time-out. */
  longestSeconds: { journey: number; login: number };
  /** The mean of a journey's pauses. */
  thinkingSeconds: number;
}

/** What is too large to copy for each user, or too secret to export with the rest. */
export interface JourneyData {
  rows: Record<string, string>[];
  /** Base64. */
  files: string[];
  environment: Record<string, string>;
}

export interface PlannedFlows {
  journeys: Journeys;
  data: JourneyData;
}
