import { keptName } from '../collect/labels.js';

export type Protocol = 'http' | 'browser' | 'grpc' | 'websocket';

type Role =
  | 'ignored'
  | 'counted'
  | 'duration'
  | 'blocked'
  | 'connecting'
  | 'sending'
  | 'resent'
  | 'reply-size'
  | 'iteration-end'
  | 'iteration'
  | 'most-users'
  | 'failed'
  | 'call'
  | 'users'
  | 'dropped'
  | 'check'
  | 'step'
  | 'custom';

export interface Metric {
  name: string;
  role: Role;
  protocol: Protocol;
  /** Each point begins something that should later be timed: a session, a stream, a request, or an extension's traffic. */
  begins: boolean;
}

const ROLES = new Map<string, Role>([
  ['http_reqs', 'counted'],
  ['http_req_duration', 'duration'],
  ['http_req_blocked', 'blocked'],
  ['http_req_connecting', 'connecting'],
  ['http_req_sending', 'sending'],
  ['http_req_failed', 'failed'],
  ['browser_http_req_duration', 'duration'],
  ['browser_http_req_failed', 'failed'],
  ['grpc_req_duration', 'call'],
  ['ws_connecting', 'call'],
  ['vus', 'users'],
  ['vus_max', 'most-users'],
  // k6 writes the first when any iteration ends, and the second only if it was not abandoned.
  ['data_sent', 'iteration-end'],
  ['iterations', 'iteration'],
  ['dropped_iterations', 'dropped'],
  ['checks', 'check'],
  ['loadlab_step_failed', 'step'],
  ['loadlab_resent', 'resent'],
  ['loadlab_reply_bytes', 'reply-size'],
]);
const IGNORED = /^(http_req_(tls_handshaking|waiting|receiving)|data_received|(iteration|group)_duration)$/;

/** For each protocol, the metric that has one point for all that began. */
export const BEGINNINGS: Partial<Record<Protocol, string>> = {
  browser: 'browser_data_sent',
  grpc: 'grpc_streams',
  websocket: 'ws_sessions',
};
/** Those of the extensions for Kafka, MQTT, server-sent events and DNS. */
const OTHER_TRAFFIC =
  /^(kafka_(reader|writer)_message_count|mqtt_(messages_(sent|received)|(sent|received)_messages_count)|sse_event|dns_lookups)$/;

function protocolOf(name: string): Protocol {
  if (name.startsWith('browser_')) return 'browser';
  return name.startsWith('grpc_') ? 'grpc' : name.startsWith('ws_') ? 'websocket' : 'http';
}

export function metricNamed(name: string): Metric {
  const protocol = protocolOf(name);
  const role = ROLES.get(name) ?? (IGNORED.test(name) ? 'ignored' : 'custom');
  return { name: keptName(name), role, protocol, begins: name === BEGINNINGS[protocol] || OTHER_TRAFFIC.test(name) };
}

export const isPassedOver = ({ role }: Metric): boolean =>
  role === 'ignored' || role === 'counted' || role === 'iteration';
