// Reads the file to which the probes append in the extra run.
import { open } from 'node:fs/promises';
import { unescape } from 'node:querystring';
import { z } from 'zod';
import type {
  CallEvents,
  Census,
  Checkout,
  Collection,
  MadeCall,
  ServedRequest,
  WatchedPool,
} from '../../model/call-events.js';
import { parseJson } from '../json.js';
import { stripSql, stripUrl } from './statements.js';

const orNull = <Schema extends z.ZodType>(schema: Schema) => schema.nullable().default(null);
const frameSchema = z.object({ function: orNull(z.string()), file: orNull(z.string()), line: orNull(z.number()) });
const any = z.object({ pid: z.number(), timeMs: z.number() });
const numbered = any.extend({ id: z.number() });
const call = numbered.extend({ request: orNull(z.number()), frames: z.array(frameSchema).default([]) });

const eventSchema = z.discriminatedUnion('type', [
  numbered.extend({ type: z.literal('request'), label: orNull(z.string()), route: z.string() }),
  call.extend({ type: z.literal('query'), statement: z.string(), system: z.string() }),
  call.extend({ type: z.literal('http'), method: z.string(), url: z.string() }),
  call.extend({ type: z.literal('pool'), pool: z.string(), poolId: z.coerce.string(), size: orNull(z.number()) }),
  numbered.extend({ type: z.literal('end'), failed: z.boolean().optional() }),
  numbered.extend({ type: z.literal('release'), byCollector: z.boolean().optional() }),
  any.extend({ type: z.literal('heap'), bytes: z.number(), ms: z.number() }),
  any.extend({ type: z.literal('kept'), sites: z.array(frameSchema.extend({ bytes: z.number() })) }),
  any.extend({ type: z.literal('unhooked'), driver: z.string() }),
  any.extend({ type: z.literal('problem'), problem: z.string() }),
  any.extend({ type: z.literal('cut') }),
]);
type Event = z.infer<typeof eventSchema>;
type Kind<Type> = Extract<Event, { type: Type }>;

function remembered<Value>(known: Map<string, Value>, key: string, make: () => Value): Value {
  if (!known.has(key)) known.set(key, make());
  return known.get(key)!;
}

/** Joins each beginning to its end, and each call to its request. */
class Joiner {
  readonly requests = new Map<string, ServedRequest>();
  readonly pools = new Map<string, WatchedPool>();
  readonly collections = new Map<string, Collection[]>();
  readonly censuses = new Map<string, Census[]>();
  readonly notes = { unhooked: new Set<string>(), problems: new Set<string>() };
  readonly strayQueriesMs: number[] = [];
  cutMs: number | null = null;
  private readonly calls = new Map<string, MadeCall | Checkout>();
  private readonly statements = new Map<string, string>();

  add(event: Event): void {
    const { pid, timeMs } = event;
    const key = 'id' in event ? `${pid} ${event.id}` : '';
    switch (event.type) {
      case 'request':
        return void this.requests.set(key, {
          label: event.label && unescape(event.label),
          route: event.route,
          startMs: timeMs,
          endMs: null,
          calls: [],
        });
      case 'query':
      case 'http':
      case 'pool':
        return void this.calls.set(key, this.begin(event));
      case 'end': {
        const [request, made] = [this.requests.get(key), this.calls.get(key)];
        if (request) request.endMs ??= timeMs;
        if (made?.endMs === null) Object.assign(made, { endMs: timeMs, hasFailed: event.failed ?? false });
        return;
      }
      case 'release': {
        const made = this.calls.get(key);
        if (made && 'releasedMs' in made && made.releasedMs === null)
          Object.assign(made, { releasedMs: timeMs, wasCollected: event.byCollector ?? false });
        return;
      }
      case 'heap': {
        const collection = { startMs: timeMs - event.ms, endMs: timeMs, liveBytes: event.bytes };
        return void remembered(this.collections, String(pid), () => []).push(collection);
      }
      case 'kept':
        return void remembered(this.censuses, String(pid), () => []).push({ timeMs, sites: event.sites });
      case 'unhooked':
        return void this.notes.unhooked.add(event.driver);
      case 'problem':
        return void this.notes.problems.add(event.problem);
      case 'cut':
        this.cutMs = Math.min(timeMs, this.cutMs ?? timeMs);
    }
  }

  private begin(event: Kind<'query' | 'http' | 'pool'>): MadeCall {
    const { type: kind, pid, frames, timeMs: startMs } = event;
    const request = this.requests.get(`${pid} ${event.request}`) ?? null;
    const made: MadeCall = { kind, statement: this.describe(event), frames, startMs, endMs: null, hasFailed: false };
    request?.calls.push(made);
    if (!request && kind === 'query') this.strayQueriesMs.push(startMs);
    if (event.type === 'pool') {
      const newPool = () => ({ name: event.pool, size: event.size, checkouts: [] });
      const checkout = Object.assign(made, { request, releasedMs: null, wasCollected: false });
      remembered(this.pools, `${pid} ${event.poolId}`, newPool).checkouts.push(checkout);
    }
    return made;
  }

  private describe(event: Kind<'query' | 'http' | 'pool'>): string {
    if (event.type === 'pool') return event.pool;
    if (event.type === 'http') return stripUrl(event.method, event.url);
    const { system, statement } = event;
    return remembered(this.statements, `${system} ${statement}`, () => stripSql(statement, system));
  }
}

export async function readCallEvents(path: string): Promise<CallEvents> {
  const joiner = new Joiner();
  let wasLastBad = false;
  for await (const line of (await open(path)).readLines()) {
    // Only the last line may be cut off, as it is when a service is killed.
    if (wasLastBad) joiner.notes.problems.add("Some of the probe's records of calls could not be read.");
    const { data: event } = eventSchema.safeParse(parseJson(line));
    wasLastBad = !event;
    if (event) joiner.add(event);
  }
  const { requests, pools, collections, censuses, notes, cutMs, strayQueriesMs } = joiner;
  return {
    requests: [...requests.values()],
    strayQueriesMs,
    pools: [...pools.values()],
    collections: [...collections.values()],
    censuses: [...censuses.values()],
    unhooked: [...notes.unhooked],
    problems: [...notes.problems],
    cutMs,
  };
}
