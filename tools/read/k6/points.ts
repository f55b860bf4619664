import type { Collector } from '../collect/collector.js';
import { addReply, keptName, kindAndMarks, type LabelEntry } from '../collect/labels.js';
import { groupIn } from '../collect/users.js';
import { limits } from '../limits.js';
import { LATEST_MS } from '../time/timestamps.js';
import { BEGINNINGS, isPassedOver, type Metric, type Protocol } from './metrics.js';
import { LEAST_ROUND_TRIP_MS, noteConnection } from './resends.js';
import { callFailureKindOf, callFailureOf, type Context } from './tags.js';

const MISSING = -1;

/** Turns k6's points into samples. The points of one request are adjacent, and have the same time and tags. */
export class Points {
  private context: Context | undefined;
  private protocol: Protocol = 'http';
  private endMs = 0.5;
  private durationMs = MISSING;
  private readonly timings = { blockedMs: MISSING, connectingMs: MISSING, sendingMs: MISSING };
  private failed = MISSING;
  private readonly totals = {
    counted: 0,
    blocked: 0,
    others: 0,
    withBlocked: 0,
    withoutBlocked: 0,
    unjudged: 0,
    calls: 0,
    endedIterations: 0,
    completedIterations: 0,
  };

  constructor(private readonly collector: Collector) {}

  /** The tag that the user groups by. */
  get by(): string | undefined {
    return this.collector.chooser?.by;
  }

  /** Whether the point's time, value and tags are of no use. Such a point is taken by this call. */
  passesOver(metric: Metric): boolean {
    const { role } = metric;
    if (role === 'connecting' || role === 'sending') return this.timings.blockedMs < LEAST_ROUND_TRIP_MS;
    if (role === 'counted') this.totals.counted++;
    else if (role === 'iteration') this.totals.completedIterations++;
    return isPassedOver(metric);
  }

  /** Returns why the point is bad, if it is. */
  take(metric: Metric, timeMs: number, value: number, context: Context): string | undefined {
    const { name, role } = metric;
    if (!(timeMs >= 0 && timeMs < LATEST_MS)) return 'its time is not a timestamp';
    if (!Number.isFinite(value)) return 'its value is not a number';
    if (role === 'connecting' || role === 'sending') {
      if (timeMs === this.endMs) this.timings[role === 'sending' ? 'sendingMs' : 'connectingMs'] = value;
      return undefined;
    }
    if (role === 'iteration-end') {
      if (context.isOfIteration) this.totals.endedIterations++;
      return undefined;
    }
    if (role !== 'duration' && role !== 'blocked' && role !== 'failed' && role !== 'call') {
      this.takeOther(metric, timeMs, value, context);
      return undefined;
    }
    if (value < 0 || value > limits.latencyMs) return `its ${name} of ${value} is impossible`;
    if (role === 'call') return void this.takeCall(metric.protocol, timeMs, value, context);
    const known = role === 'duration' ? this.durationMs : role === 'blocked' ? this.timings.blockedMs : this.failed;
    if (known !== MISSING || timeMs !== this.endMs || context.signature !== this.context?.signature) {
      this.closeRequest();
      this.context = context;
      this.protocol = metric.protocol;
      this.endMs = timeMs;
    }
    if (role === 'duration') this.durationMs = value;
    else if (role === 'blocked') this.timings.blockedMs = value;
    else this.failed = value;
    return undefined;
  }

  end(): void {
    this.closeRequest();
    const { collector, totals } = this;
    collector.observe('counted-requests', Math.max(totals.counted, totals.blocked) + totals.others);
    collector.observe('connect-times', totals.withBlocked);
    collector.observe('without-connect-time', totals.withoutBlocked);
    collector.observe('unjudged', totals.unjudged);
    collector.observe('grpc-calls', totals.calls);
    collector.observe('ended-iterations', totals.endedIterations);
    collector.observe('completed-iterations', totals.completedIterations);
  }

  /** A gRPC call or stream, which k6 notes when it ends, or a WebSocket session, which it notes when it begins. */
  private takeCall(protocol: Protocol, timeMs: number, latencyMs: number, context: Context): void {
    const { collector, totals } = this;
    const failure = callFailureOf(protocol, context.status);
    if (failure === undefined) totals.unjudged++;
    const label = this.labelOf(context);
    if (protocol === 'grpc' && !(collector.chooser && kindAndMarks(label.kind).isLeftOut)) totals.calls++;
    const cause = failure ? (context.callCause ||= collector.causes.idOf(failure, callFailureKindOf(failure))) : 0;
    this.noteTimed(protocol, context);
    collector.add(protocol === 'grpc' ? timeMs - latencyMs : timeMs, latencyMs, 0, label, cause, 0);
  }

  /** A sample that is not of k6/http, and so has no point in http_reqs. */
  private noteTimed(protocol: Protocol, context: Context): void {
    this.totals.others++;
    this.noteUntimed(BEGINNINGS[protocol]!, protocol, context, -1);
  }

  /** Streams are set against the calls of their own method, since plain calls have no beginning. */
  private noteUntimed(metric: string, protocol: Protocol, context: Context, change: number): void {
    const { untimed, chooser } = this.collector;
    if (chooser?.choose(keptName(context.name), context.kind, context.traits, metric).isLeftOut) return;
    const isOwn = protocol === 'grpc' && untimed.size < limits.labels;
    const key = isOwn ? `${metric} ${context.name}` : metric;
    untimed.set(key, (untimed.get(key) ?? 0) + change);
  }

  private labelOf(context: Context): LabelEntry {
    return (context.label ??= this.collector.labelFor(keptName(context.name), context.kind, context.traits));
  }

  private takeOther({ name, role, protocol, begins }: Metric, timeMs: number, value: number, context: Context): void {
    const { collector } = this;
    const second = Math.floor(timeMs / 1000);
    if (begins && value > 0) this.noteUntimed(name, protocol, context, 1);
    if (role === 'check') {
      const check = (context.checkEntry ??= collector.checks.entryFor(keptName(context.check)));
      if (value === 0) check.failed++;
      else check.passed++;
    } else if (role === 'step') {
      collector.failedSteps.push({ label: keptName(context.name), cause: context.failure, latencyMs: value, timeMs });
    } else if (role === 'resent') collector.connections.provenMs.push(value);
    else if (role === 'reply-size') addReply(this.labelOf(context), value);
    else if (role === 'most-users') collector.connections.mostUsers = Math.max(collector.connections.mostUsers, value);
    else if (role === 'users') groupIn(collector.userGroups, context.instance, '').note(timeMs, value, 0);
    else if (role === 'custom') collector.metrics.add(name, second, { count: 1, sum: value, min: value, max: value });
    else if (context.kind === 'request') collector.dropped.set(second, (collector.dropped.get(second) ?? 0) + value);
  }

  private closeRequest(): void {
    const { collector, context, durationMs, timings, failed, totals } = this;
    const { blockedMs } = timings;
    const isTimed = context && durationMs !== MISSING && blockedMs !== MISSING;
    const lineage = isTimed ? noteConnection(collector.connections, context, this.endMs, timings) : 0;
    this.durationMs = this.failed = timings.blockedMs = timings.connectingMs = timings.sendingMs = MISSING;
    if (blockedMs !== MISSING) totals.blocked++;
    if (!context || durationMs === MISSING) return;
    if (blockedMs !== MISSING) totals.withBlocked++;
    else if (this.protocol === 'http') totals.withoutBlocked++;
    else this.noteTimed(this.protocol, context);
    const isExpected = failed === MISSING ? context.isExpected : failed === 0;
    if (isExpected === undefined) totals.unjudged++;
    const hasFailed = isExpected === false || !context.hasResponse;
    const cause = hasFailed ? (context.cause ||= collector.causes.idOf(context.failure, context.failureKind)) : 0;
    const label = context.label ?? this.labelOf(context);
    const connectMs = Math.max(blockedMs, 0);
    const latencyMs = durationMs + connectMs;
    collector.add(this.endMs - latencyMs, latencyMs, connectMs, label, cause, lineage);
  }
}
