import { engines } from '../../model/engines.js';
import type { RecordedLabel } from '../../model/recording.js';
import { limits } from '../limits.js';
import { LATEST_MS } from '../time/timestamps.js';
import type { Collector } from './collector.js';
import { failureKindOf } from './failure-kind.js';
import { addReply, keptName, UNNAMED, type BLANK } from './labels.js';
import { groupIn } from './users.js';

/** One request, as any format can tell of it. What a file does not record is left out. */
export interface RequestRecord {
  /** Epoch milliseconds. */
  startMs: number;
  /** All that the client waited, `connectMs` included. */
  latencyMs: number;
  connectMs?: number;
  label: string;
  /** Such as GET. It parts the requests whose label is a URL. */
  method?: string | undefined;
  /** Its value of a tag, for `--by`. */
  tagOf?: (name: string) => string | undefined;
  /** The default is `request`, the only kind that enters the summary. */
  kind?: RecordedLabel['kind'] | typeof BLANK;
  /** A further try or a redirect of a step of flows. */
  isRepeat?: boolean;
  /** Why it failed, such as "HTTP 503"; null for a success. */
  failure: string | null;
  /** Of a failure: whether a whole response came. Where the file does not say, the failure's text decides. */
  answered?: boolean | undefined;
  receivedBytes?: number;
  sentBytes?: number;
  /** The users that its load generator had when it ended. */
  users?: { count: number; host?: string; group?: string; thread?: number };
}

/** Returns why the record is bad, if it is. */
export function addRequest(collector: Collector, request: RequestRecord): string | undefined {
  const { startMs, latencyMs, connectMs, failure, receivedBytes, sentBytes, users } = request;
  if (!(startMs >= 0 && startMs < LATEST_MS)) return 'its time is not a timestamp';
  if (!(latencyMs >= 0 && latencyMs <= limits.latencyMs)) return 'its latency is not a possible duration';
  if (engines[collector.engine].hasWholeMilliseconds && !Number.isInteger(latencyMs))
    return 'its latency is not in whole milliseconds';
  if (connectMs !== undefined) collector.observe('connect-times');
  if (receivedBytes !== undefined) collector.observe('received-bytes');
  if (sentBytes !== undefined) collector.observe('sent-bytes');
  if (users) {
    const group = groupIn(collector.userGroups, users.host ?? '', keptName(users.group ?? ''));
    group.note(startMs + latencyMs, users.count || 0, users.thread ?? 0);
  }
  const by = collector.chooser?.by;
  const { method, isRepeat } = request;
  const traits = { method, isRepeat, tag: by === undefined ? undefined : request.tagOf?.(by) };
  const label = collector.labelFor(keptName(request.label) || UNNAMED, request.kind ?? 'request', traits);
  label.receivedBytes += receivedBytes || 0;
  label.sentBytes += sentBytes || 0;
  if (failure === null && receivedBytes !== undefined && receivedBytes >= 0) addReply(label, receivedBytes);
  const cause =
    failure === null ? 0 : collector.causes.idOf(failure || 'failed', failureKindOf(failure, request.answered));
  collector.add(startMs, latencyMs, Math.min(Math.max(connectMs || 0, 0), latencyMs), label, cause, 0);
  return undefined;
}
