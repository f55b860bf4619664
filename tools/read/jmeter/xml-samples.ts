import type { RecordedLabel } from '../../model/recording.js';
import type { Collector, Observation } from '../collect/collector.js';
import { keptName } from '../collect/labels.js';
import { groupIn } from '../collect/users.js';
import { wholeNumber } from '../csv/numbers.js';
import { quoted } from '../errors.js';
import { limits } from '../limits.js';
import { LATEST_MS } from '../time/timestamps.js';
import { booleanOf, failureOf, presummed, statusOf, threadOf, TRANSACTION_MESSAGE, UNNAMED } from './samples.js';

interface OpenSample {
  tag: string;
  attributes: Record<string, string | undefined>;
  kind: RecordedLabel['kind'];
  line: number;
  assertion: string | undefined;
}

const OBSERVED_BY_ATTRIBUTE: [string, Observation][] = [
  ['ct', 'connect-times'],
  ['by', 'received-bytes'],
  ['sby', 'sent-bytes'],
];

function countOf(attribute = ''): number {
  return wholeNumber(attribute) || 0;
}

/** Turns nested sample elements into samples. A transaction's children are requests; a request's are sub-results. */
export class XmlSamples {
  private readonly stack: OpenSample[] = [];

  constructor(private readonly collector: Collector) {}

  get firstOpenLine(): number | undefined {
    return this.stack[0]?.line;
  }

  open(tag: string, attributes: OpenSample['attributes']): void {
    const parent = this.stack.at(-1);
    // Where messages are not saved, a transaction is a sample with children and with no data of its own.
    if (parent?.kind === 'request' && parent.tag === 'sample' && !parent.attributes.rm && !parent.attributes.dt) {
      parent.kind = 'transaction';
    }
    const ownKind = attributes.rm?.startsWith(TRANSACTION_MESSAGE) ? 'transaction' : 'request';
    const kind = parent && parent.kind !== 'transaction' ? 'sub-result' : ownKind;
    this.stack.push({ tag, attributes, kind, line: this.collector.line, assertion: undefined });
  }

  noteAssertion(message: string | undefined): void {
    const sample = this.stack.at(-1);
    if (sample) sample.assertion ??= message;
  }

  close(): void {
    const sample = this.stack.pop()!;
    const problem = this.add(sample);
    if (problem !== undefined) this.collector.rejectAt(sample.line, problem);
  }

  abandonOpen(): void {
    for (const { line } of this.stack.splice(0))
      this.collector.rejectAt(line, 'it breaks off where another file begins');
  }

  /** Returns why the sample is bad, if it is. */
  private add({ attributes, kind, line, assertion = '' }: OpenSample): string | undefined {
    const { collector } = this;
    const { ts = '', t = '', s, rc = '', rm = '', lb = '', tn = '', hn = '' } = attributes;
    const [startMs, elapsedMs] = [wholeNumber(ts), wholeNumber(t)];
    if (!(startMs < LATEST_MS)) return `its timestamp ts is ${quoted(ts)}`;
    if (!(elapsedMs <= limits.latencyMs)) return `its elapsed time t is ${quoted(t)}`;
    const status = statusOf(rc);
    const isSuccess = s === undefined ? (status.isSuccess ?? true) : booleanOf(s);
    if (isSuccess === undefined) return `its success s is ${quoted(s ?? '')}`;
    if (kind === 'request' && countOf(attributes.sc) > 1) throw presummed(line, countOf(attributes.sc));
    if (s === undefined && rc === '') collector.observe('unjudged');
    for (const [name, observation] of OBSERVED_BY_ATTRIBUTE) if (name in attributes) collector.observe(observation);

    const thread = threadOf(tn);
    const users = groupIn(collector.userGroups, hn, keptName(thread.group));
    users.note(startMs + elapsedMs, countOf(attributes.na), thread.number);
    const label = collector.labels.entryFor(keptName(lb) || UNNAMED, kind);
    label.receivedBytes += countOf(attributes.by);
    label.sentBytes += countOf(attributes.sby);
    const cause = isSuccess && status.hasResponse ? 0 : collector.causes.idOf(failureOf(status, rm, assertion));
    collector.add(startMs, elapsedMs, Math.min(countOf(attributes.ct), elapsedMs), label, cause, 0);
    return undefined;
  }
}
