// Prometheus's HTTP API.
import { z } from 'zod';
import { interruption } from '../../caller.js';
import { messageOf } from '../../errors.js';
import type { Line } from '../../model/prometheus.js';
import { groupBy } from '../../model/numbers.js';
import type { PrometheusPlan } from '../../scenario/plan/prometheus.js';

export interface Address extends Pick<PrometheusPlan, 'url' | 'headers'> {
  /** Hears what a successful reply warns of, such as partial data. The message completes "Prometheus". */
  onWarning?(message: string): void;
}

export interface Period {
  fromMs: number;
  toMs: number;
}

/** The message completes "Prometheus". */
export class PrometheusError extends Error {
  constructor(
    message: string,
    /** The server was overloaded or slow, which shows nothing wrong with the address, the token or the query. */
    readonly isTemporary = false,
  ) {
    super(message);
  }
}

/** For `catch`: null in place of an answer that Prometheus did not give. */
export function unanswered(error: unknown): null {
  if (error instanceof PrometheusError) return null;
  throw error;
}

const TIMEOUT_MS = 30_000;
const HURRIED_TIMEOUT_MS = 2000;
/** Prometheus refuses more than 11,000 steps at once. */
const MOST_STEPS = 10_000;

const point = z.tuple([z.number(), z.string()]);
const matrix = z.array(z.object({ metric: z.record(z.string(), z.string()), values: z.array(point).default([]) }));
/** Prometheus answers `time()` with a scalar, and VictoriaMetrics with a vector. */
const instant = z.union([point, z.tuple([z.object({ value: point })]).transform(([{ value }]) => value)]);
const reply = z.union([
  z.object({
    status: z.literal('success'),
    data: z.object({ result: z.unknown() }),
    warnings: z.array(z.string()).nullish(),
    /** VictoriaMetrics's way to warn of partial data. */
    isPartial: z.boolean().nullish(),
  }),
  z.object({ status: z.literal('error'), error: z.string() }),
]);

const isOverloaded = ({ status }: Response): boolean => status >= 500 || status === 408 || status === 429;

function problemOf(response: Response): string {
  const { status, headers } = response;
  if (isOverloaded(response)) return `or a gateway before it answered ${status}.`;
  if (status === 401 || status === 403) return `answered ${status}. Check \`token\` and \`headers\`.`;
  if (status < 300 || status >= 400) return `answered ${status}, with no reply of its query API. Check \`url\`.`;
  const place = headers.get('location')?.replace(/[?#].*/, '') ?? 'another address';
  return `redirects to ${place}, which is not followed, since credentials would go with it. Give the final \`url\`.`;
}

async function ask<Result>(address: Address, path: string, query: Record<string, string>, shape: z.ZodType<Result>) {
  const signal = AbortSignal.timeout(interruption().aborted ? HURRIED_TIMEOUT_MS : TIMEOUT_MS);
  const options = { headers: address.headers, redirect: 'manual', signal } as const;
  const url = `${address.url}/api/v1/${path}?${new URLSearchParams(query).toString()}`;
  const response = await fetch(url, options).catch((error: Error & { cause?: { code?: string } }) => {
    throw new PrometheusError(
      `did not answer (${error.cause?.code ?? messageOf(error.cause ?? error)}).`,
      signal.aborted,
    );
  });
  const { data: answer } = reply.safeParse(await response.json().catch(() => undefined));
  const isTemporary = signal.aborted || isOverloaded(response);
  if (answer?.status === 'error')
    throw new PrometheusError(`answered ${response.status}: ${answer.error.slice(0, 500)}`, isTemporary);
  const { data: result } = shape.safeParse(answer?.data.result);
  if (result === undefined)
    throw new PrometheusError(signal.aborted ? 'did not finish its answer in time.' : problemOf(response), isTemporary);
  for (const warning of answer?.warnings ?? []) address.onWarning?.(`warned: ${warning.slice(0, 500)}`);
  if (answer?.isPartial) address.onWarning?.('warned that its answer is partial.');
  return result;
}

/** NaN and the infinities are no readings. */
function linesOf(result: z.infer<typeof matrix>, shiftMs = 0): Line[] {
  return groupBy(result, ({ metric }) => JSON.stringify(metric))
    .map((parts) => ({
      labels: parts[0]!.metric,
      points: parts
        .flatMap(({ values }) => values)
        .map(([seconds, value]): [number, number] => [Math.round(seconds * 1000 + shiftMs), Number(value)])
        .filter(([, value]) => Number.isFinite(value)),
    }))
    .filter(({ points }) => points.length > 0);
}

const seconds = (milliseconds: number): string => (milliseconds / 1000).toFixed(3);

export interface Clock {
  /** What to add to Prometheus's times to have ours. A difference that the round trip could explain is none. */
  offsetMs: number;
  /** How far its answers lag behind. VictoriaMetrics holds back the last 30 s, and repeats older values in their place. */
  delayMs: number;
}

export async function clockOf(address: Address): Promise<Clock> {
  const beforeMs = Date.now();
  const [stampSeconds, value] = await ask(address, 'query', { query: 'time()' }, instant);
  const halfTripMs = (Date.now() - beforeMs) / 2;
  // VictoriaMetrics stamps its answer with the whole second of now, and gives the time for which it answered.
  const delaySeconds = Math.max(0, Math.ceil(stampSeconds - Number(value) - 0.01));
  const offsetMs = Math.round(beforeMs + halfTripMs - (Number(value) + delaySeconds) * 1000);
  return { offsetMs: Math.abs(offsetMs) > halfTripMs + 100 ? offsetMs : 0, delayMs: delaySeconds * 1000 || 0 };
}

/** The samples as they were scraped: none is repeated over a gap. */
export async function samplesOf(address: Address, selector: string, { fromMs, toMs }: Period): Promise<Line[]> {
  const query = `${selector}[${Math.ceil((toMs - fromMs) / 1000)}s]`;
  return linesOf(await ask(address, 'query', { query, time: seconds(toMs) }, matrix));
}

/** A query's value at each step. It is asked for `lagMs` later, so that it sees the scrape of that moment. */
export async function rangeOf(address: Address, query: string, period: Period, stepMs: number, lagMs = 0) {
  const parts: z.infer<typeof matrix>[] = [];
  for (let fromMs = period.fromMs; fromMs <= period.toMs; fromMs += MOST_STEPS * stepMs) {
    const toMs = Math.min(period.toMs, fromMs + (MOST_STEPS - 1) * stepMs);
    const range = { start: seconds(fromMs + lagMs), end: seconds(toMs + lagMs), step: `${stepMs}ms` };
    parts.push(await ask(address, 'query_range', { query, ...range }, matrix));
  }
  return linesOf(parts.flat(), -lagMs);
}
