import type { FailureKind, RecordedLabel } from '../../model/recording.js';
import type { Traits } from '../collect/chooser.js';
import { UNNAMED, type CheckEntry, type LabelEntry } from '../collect/labels.js';
import { isObject } from '../json.js';
import type { Protocol } from './metrics.js';

const TAG_NAMES = [
  'name',
  'url',
  'method',
  'status',
  'proto',
  'error',
  'error_code',
  'expected_response',
  'scenario',
  'group',
  'check',
  'instance_id',
  'loadlab_repeat',
] as const;

/** `by` stands for whichever tag the user groups by. */
export type Tags = Partial<Record<(typeof TAG_NAMES)[number] | 'by', string>>;

const USUAL_TAGS = TAG_NAMES.map((name) => ({ key: name, name }));

export function tagsWanted(by: string | undefined): { key: keyof Tags; name: string }[] {
  return by === undefined ? USUAL_TAGS : [...USUAL_TAGS, { key: 'by', name: by }];
}

/** What the tags of a point say. Points with the same tags share one. */
export interface Context {
  name: string;
  kind: RecordedLabel['kind'];
  traits: Traits;
  check: string;
  /** Tells the processes of a k6-operator run apart. */
  instance: string;
  /** Equal for the points of one request. */
  signature: string;
  /** NaN when unknown. */
  status: number;
  hasResponse: boolean;
  hasTimedOut: boolean;
  /** A request of the load over HTTP/1. Over HTTP/2, k6 records a dropped one. */
  mayBeResent: boolean;
  /** Of an iteration as a whole: neither of set-up nor of one request. */
  isOfIteration: boolean;
  /** k6's own judgement, or else the status code's; undefined when the tags hold neither. */
  isExpected: boolean | undefined;
  /** What to call a failure. */
  failure: string;
  failureKind: FailureKind;
  /** Filled in when first needed. */
  label: LabelEntry | undefined;
  checkEntry: CheckEntry | undefined;
  cause: number;
  callCause: number;
}

function kindOf({ scenario = '', group = '' }: Tags): RecordedLabel['kind'] {
  if (scenario === 'monitor') return 'monitor';
  // A script's own group("setup") has the same group tag, but runs in a scenario.
  return /^::(setup|teardown)(::|$)/.test(group) && /^(setup|teardown|)$/.test(scenario) ? 'setup' : 'request';
}

/** NaN when unknown, and 0 when no response came. k6's error codes 1400 to 1599 are statuses plus 1000. */
function statusOf({ status, error, error_code: code }: Tags): number {
  if (status) return Number(status);
  if (code && /^1[45]\d\d$/.test(code)) return Number(code) - 1000;
  return error || code ? 0 : NaN;
}

function failureOf({ error, error_code: code }: Tags, status: number): string {
  if (status >= 400) return `HTTP ${status}`;
  if (status > 0 && !error) return `HTTP ${status}, marked as failed`;
  // Go's errors begin with the request, which would make a cause of each URL.
  if (error) return error.replace(/^[A-Z][a-z]+ "?https?:\/\/\S+: /, '');
  if (code) return `k6 error code ${code}`;
  return status === 0 ? 'no response' : 'failed';
}

const GRPC_STATUSES = (
  'OK CANCELLED UNKNOWN INVALID_ARGUMENT DEADLINE_EXCEEDED NOT_FOUND ALREADY_EXISTS PERMISSION_DENIED ' +
  'RESOURCE_EXHAUSTED FAILED_PRECONDITION ABORTED OUT_OF_RANGE UNIMPLEMENTED INTERNAL UNAVAILABLE DATA_LOSS UNAUTHENTICATED'
).split(' ');

/** Why a gRPC call or a WebSocket handshake failed; null for a success, and undefined when the tags do not tell. */
export function callFailureOf(protocol: Protocol, status: number): string | null | undefined {
  if (protocol === 'grpc') {
    return Number.isNaN(status) ? undefined : status === 0 ? null : `gRPC ${GRPC_STATUSES[status] ?? status}`;
  }
  // A handshake that got no answer has no status.
  return status === 101 ? null : status > 0 ? `HTTP ${status}` : 'no response';
}

/** gRPC's client gives these statuses itself, to a call that got no response. */
export const callFailureKindOf = (failure: string): FailureKind =>
  /^(no response|gRPC (CANCELLED|DEADLINE_EXCEEDED|UNAVAILABLE))$/.test(failure) ? 'unanswered' : 'answered';

export function contextOf(tags: Tags): Context {
  const status = statusOf(tags);
  const name = tags.name || tags.url || UNNAMED;
  const kind = kindOf(tags);
  const judgement = tags.expected_response?.toLowerCase();
  const byStatus = Number.isNaN(status) ? undefined : status >= 200 && status < 400;
  return {
    name,
    kind,
    traits: { method: tags.method, tag: tags.by, isRepeat: Boolean(tags.loadlab_repeat) },
    check: tags.check || 'Unnamed check',
    instance: tags.instance_id ?? '',
    signature: `${kind} ${status} ${name}`,
    status,
    hasResponse: status !== 0,
    hasTimedOut: tags.error_code === '1050' || tags.error === 'request timeout',
    mayBeResent: kind === 'request' && !tags.proto?.startsWith('HTTP/2'),
    isOfIteration: kind !== 'setup' && Boolean(tags.scenario) && name === UNNAMED,
    isExpected: judgement ? judgement === 'true' : byStatus,
    failure: failureOf(tags, status),
    failureKind: status === 0 ? 'unanswered' : status > 0 ? 'answered' : 'unclear',
    label: undefined,
    checkEntry: undefined,
    cause: 0,
    callCause: 0,
  };
}

/** k6 writes text, but a file that went through another tool may hold numbers and booleans. */
export function tagsFrom(json: unknown, by: string | undefined): Tags {
  const tags: Tags = {};
  if (!isObject(json)) return tags;
  for (const { key, name } of tagsWanted(by)) {
    const value = json[name];
    if (['string', 'number', 'boolean'].includes(typeof value)) tags[key] = String(value);
  }
  return tags;
}
